"""quad beside the original study's procedure, on the same model, turns and token cap.

    python benchmarks/speed.py baseline --host URL --model NAME --units 2
    python benchmarks/speed.py quad --host URL --model NAME
    python benchmarks/speed.py quad --engine embedded --model NAME

The clock starts once the model and the libraries are loaded. For quad it covers the whole run: the
index, the check of the judge, the conversations, the judging and the reports.
"""

import argparse
import json
import tempfile
import time
from contextlib import closing
from os.path import commonprefix

import sentence_transformers  # noqa: F401 (imported before the clock starts)
from study_procedure import StudyProcedure

import quad
from quad.engines.protocol import Choose
from quad.engines.select import open_engine
from quad.engines.settings import EngineSettings
from quad.plan.topic_files import load_topic
from quad.progress import SILENT


class Metered:
    """Counts the tokens that an engine had to read.

    Ollama does not report them, so they are estimated: a slot keeps its last prompt, and reads
    what follows the longest beginning that a new prompt shares with one of them.
    """

    def __init__(self, engine):
        self._engine = engine
        self._slots = [""] * engine.width
        self.prefilled = 0.0
        self.estimated = False

    def __getattr__(self, name):
        return getattr(self._engine, name)

    def answer(self, requests, groups):
        for index, reply in self._engine.answer(requests, groups):
            if getattr(reply, "prefilled", None) is not None:
                self.prefilled += reply.prefilled
            elif hasattr(reply, "prompt_tokens"):
                self.estimated = True
                self.prefilled += reply.prompt_tokens * self._new_share(requests[index])
            yield index, reply

    def _new_share(self, request):
        is_choice = isinstance(request, Choose)
        chats = map(request.prompt, request.questions) if is_choice else [request.messages]
        prompts = ["".join(each["role"] + each["content"] for each in chat) for chat in chats]
        new = 0
        for prompt in prompts:
            kept = [len(commonprefix([prompt, slot])) for slot in self._slots]  # noqa: RUF071
            new += len(prompt) - max(kept)
            self._slots.pop(kept.index(max(kept)) if "" not in self._slots else 0)
            self._slots.append(prompt)
        return new / sum(map(len, prompts))


def baseline(engine, given):
    topic = load_topic(given.topic)
    study = StudyProcedure(engine, given.model, topic, given.turns, given.max_tokens)
    for unit in range(given.units):
        study.unit(unit)
    return study.spoken_tokens


def ours(engine, given):
    sizes = {name: getattr(given, name) for name in ("units", "turns", "max_tokens", "model")}
    with tempfile.TemporaryDirectory() as scratch:
        run = quad.run(given.topic, engine=engine, out=given.out or scratch, **sizes)
    return run.summary.usage.spoken_tokens


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("procedure", choices=["baseline", "quad"])
    parser.add_argument("--model", required=True)
    parser.add_argument("--topic", default="transit")
    for name in ("--engine", "--host", "--out"):
        parser.add_argument(name)
    for name, default in (("--units", 8), ("--turns", 4), ("--max-tokens", 60)):
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    with closing(open_engine(EngineSettings(given.engine, given.host), SILENT)) as engine:
        engine.prepare(given.model)
        metered, started = Metered(engine), time.perf_counter()
        spoken = (baseline if given.procedure == "baseline" else ours)(metered, given)
        seconds, width = time.perf_counter() - started, engine.width
    figures = {
        "procedure": given.procedure,
        "engine": engine.name,
        "width": width,
        "units": given.units,
        "seconds_a_unit": round(seconds / given.units, 1),
        "spoken_tokens_a_unit": round(spoken / given.units),
        "spoken_tokens_a_second": round(spoken / seconds, 1),
        "prefilled_tokens_a_unit": round(metered.prefilled / given.units),
        "prefilled_is_estimated": metered.estimated,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
