"""One chat model answering requests: batched writing, and reading labels' probabilities."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers

from quad.engines.embedded import labels
from quad.engines.embedded.attention import Writing
from quad.engines.embedded.chat import ChatTokenizer
from quad.engines.embedded.network import FAMILIES, Network
from quad.engines.protocol import TOP_K, TOP_P, Choices, Choose, Failure, Generate, Text
from quad.engines.sampling import draw, first_stop
from quad.errors import SetupError


@dataclass
class _Draft:
    index: int
    request: Generate
    prompt: list[int]
    random: random.Random
    prefilled: int = 0
    tokens: list[int] = field(default_factory=list)


class ChatModel:
    def __init__(self, name: str, folder: Path, context: int, exact: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(folder)
            self._chat = ChatTokenizer(folder)
            if config.model_type not in FAMILIES or not self._chat.has_template:
                raise SetupError(
                    f"{name}: the embedded engine runs chat models of the families "
                    f"{', '.join(FAMILIES)}. Use --engine ollama for others."
                )
            self._network = Network(folder, exact)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise SetupError(f"{name} could not be loaded: {cause} Download it again.") from error
        self.precision = self._network.precision
        window = getattr(config, "sliding_window", None) or context
        self.context: int = min(context, config.max_position_embeddings, window)
        ends = config.eos_token_id
        self._ends = {self._chat.end_token, *(ends if isinstance(ends, list) else [ends])}

    def _too_long(self, tokens: int) -> Failure:
        return Failure("too_long", f"It needs {tokens} tokens, and the context is {self.context}.")

    def choose(self, request: Choose) -> Choices | Failure:
        prompts = [
            self._chat.encode(self._chat.render(request.prompt(question)))
            for question in request.questions
        ]
        spellings = [self._chat.spellings(question.labels) for question in request.questions]
        places = [(i, fork) for i, each in enumerate(spellings) for fork in labels.forks(each)]
        readings = [prompts[i] + list(fork) for i, fork in places]
        if (needed := max(map(len, readings)) + 1) > self.context:
            return self._too_long(needed)
        ends, new = self._network.read(readings)
        rows = dict(zip(places, self._network.logits_after(ends).double().softmax(-1), strict=True))
        draws = random.Random(request.seed)
        picks, probabilities = [], []
        for i, question in enumerate(request.questions):

            def chance(fork: labels.Tokens, token: int, i: int = i) -> float:
                return float(rows[i, fork][token])

            weights = labels.weights(spellings[i], chance)
            if not 0 < (total := sum(weights.values())) < math.inf:
                return Failure("unusable", "The model gave no probability to any label.")
            shares = [weights[label] / total for label in question.labels]
            picks.append(question.labels[draw(shares, request.temperature, draws)])
            rounded = (round(share, 6) for share in shares)
            probabilities.append(dict(zip(question.labels, rounded, strict=True)))
        return Choices(picks, probabilities, "probabilities", sum(map(len, prompts)), sum(new))

    def generate(self, requests: dict[int, Generate]) -> Iterator[tuple[int, Text | Failure]]:
        batch: list[_Draft] = []
        widest = 0
        for index, request in requests.items():
            prompt = self._chat.encode(self._chat.render(request.messages))
            if (needed := len(prompt) + request.max_tokens) > self.context:
                yield index, self._too_long(needed)
                continue
            if batch and max(widest, needed) * (len(batch) + 1) > self._network.writing_tokens:
                yield from self._write(batch)
                batch, widest = [], 0
            batch.append(_Draft(index, request, prompt, random.Random(request.seed)))
            widest = max(widest, needed)
        if batch:
            yield from self._write(batch)

    def _write(self, drafts: list[_Draft]) -> Iterator[tuple[int, Text | Failure]]:
        ends, new = self._network.read([draft.prompt for draft in drafts])
        for draft, count in zip(drafts, new, strict=True):
            draft.prefilled = count
        writing = Writing(ends, max(draft.request.max_tokens for draft in drafts))
        logits = self._network.logits_after(ends)
        while True:
            best = logits.topk(TOP_K)
            for row in reversed(range(len(drafts))):
                draft = drafts[row]
                if reply := self._extend(draft, best.values[row], best.indices[row]):
                    yield draft.index, reply
                    writing.drop(row)
                    drafts[row] = drafts[-1]
                    drafts.pop()
            if not drafts:
                return
            logits = self._network.write(writing, [draft.tokens[-1] for draft in drafts])

    def _extend(self, draft: _Draft, logits: Any, tokens: Any) -> Text | Failure | None:
        """Add a token to the draft, and return its reply if that finishes it."""
        request = draft.request
        if not torch.isfinite(logits[0]):
            return Failure("unusable", "The model's output was not a number.")
        shares = logits.double().softmax(-1).tolist()
        token = int(tokens[draw(shares, request.temperature, draft.random, TOP_P)])
        if not (ended := token in self._ends):
            draft.tokens.append(token)
        text = self._chat.decode(draft.tokens)
        if (end := first_stop(text, request.stop)) is not None:
            text, ended = text[:end], True
        if not ended and len(draft.tokens) < request.max_tokens:
            return None
        return Text(text, len(draft.tokens), len(draft.prompt), not ended, draft.prefilled)
