"""Short ways to ask an engine something."""

from quad.engines.protocol import Choose, Generate, Question
from tests.servers import MODEL


def user(text):
    return [{"role": "user", "content": text}]


def speech(text="Speak.", model=MODEL, max_tokens=20, temperature=0.7, seed=1, stop=()):
    return Generate(model, user(text), max_tokens, temperature, seed, stop)


def choice(*label_sets, model=MODEL, temperature=0, seed=1):
    questions = [Question(f" Question {n}?", tuple(each)) for n, each in enumerate(label_sets)]
    return Choose(model, user("Context."), questions, temperature, seed)


def ask(engine, request):
    [(_, reply)] = engine.answer([request], [""])
    return reply
