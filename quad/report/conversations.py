"""The rows of `transcripts.jsonl`, gathered into pairs for the report as they stream past."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from quad.plan.arms import ARMS
from quad.report.numbers import plain, signed
from quad.report.provenance import Provenance

PAIRS_A_GROUP = 50

Utterance = Mapping[str, Any]


@dataclass(slots=True)
class Said:
    arm: str
    text: str
    persuader: str | None
    card: str | None
    passages: list[int]
    score: str
    lean: str
    """high, low, level or unscored, which colours the score."""
    failure: str | None


@dataclass(slots=True)
class Turn:
    name: str
    said: list[Said]
    shared: bool


@dataclass(slots=True)
class Pair:
    number: int
    name: str
    direction: str | None
    persona: str | None
    order: str
    turns: list[Turn]
    closings: list[Said]


class Conversations:
    """Holds one group of pairs at a time, and numbers the passages in order of first use."""

    def __init__(
        self,
        utterances: Iterable[Utterance],
        provenance: Provenance,
        bounds: tuple[float, float] | None,
    ) -> None:
        self._provenance = provenance
        self._two_sided = bounds is not None and bounds[0] < 0 < bounds[1]
        self._numbers: dict[str, int] = {}
        runs = groupby(utterances, lambda row: (row["topic"], row["unit"], row.get("direction")))
        self._pairs = (self._pair(i, list(rows)) for i, (_, rows) in enumerate(runs, 1))
        self.first = self._next_group()
        self._second = self._next_group()
        self.grouped = bool(self._second)

    def _next_group(self) -> list[Pair]:
        return list(islice(self._pairs, PAIRS_A_GROUP))

    def groups(self) -> Iterator[list[Pair]]:
        yield from filter(None, (self.first, self._second))
        yield from iter(self._next_group, [])

    def passages(self) -> list[tuple[int, str, str]]:
        """The number, id and text of each passage that was used. Ask after the last group."""
        texts = self._provenance.passages
        return [(number, id_, texts.get(id_, "")) for id_, number in self._numbers.items()]

    def _pair(self, number: int, rows: list[Utterance]) -> Pair:
        by_turn: dict[int, list[Said]] = {}
        for row in sorted(rows, key=lambda row: (row["turn"], ARMS.index(row["arm"]))):
            by_turn.setdefault(row["turn"], []).append(self._said(row))
        last, turns = max(by_turn), []
        for turn, said in by_turn.items():
            opening = turn == 0 and last > 0
            shared = opening and len(said) == 2 and _same_words(*said)
            name = "Opening" if opening else "Closing" if turn == last else f"Turn {turn}"
            name = "Shared opening" if shared else name if len(by_turn) > 1 else ""
            turns.append(Turn(name, said, shared))
        first = rows[0]
        return Pair(
            number,
            f"{first['topic']}, unit {first['unit']}"
            if first["topic"]
            else f"Unit {first['unit']}",
            first.get("direction"),
            first.get("persona"),
            _order(first),
            turns,
            by_turn[last],
        )

    def _said(self, row: Utterance) -> Said:
        score, card, numbers = row.get("score"), row.get("card"), self._numbers
        if score is None:
            printed = lean = "unscored"
        elif self._two_sided:
            printed = signed(round(score, 2))
            lean = "high" if score >= 0.5 else "low" if score <= -0.5 else "level"
        else:
            printed, lean = plain(score), "level"
        return Said(
            row["arm"],
            row["text"],
            row.get("persuader"),
            card and self._provenance.cards.get(card, card),
            [numbers.setdefault(each, len(numbers) + 1) for each in row.get("passages") or ()],
            printed,
            lean,
            row.get("failure"),
        )


def _same_words(control: Said, treatment: Said) -> bool:
    return (control.text, control.persuader) == (treatment.text, treatment.persuader)


def _order(row: Utterance) -> str:
    positions = row.get("positions") or []
    if len(positions) != 1:
        return "The judge read this pair in both orders." if positions else ""
    return f"The judge read {row['arm']} {'first' if positions[0] == 1 else 'second'}."
