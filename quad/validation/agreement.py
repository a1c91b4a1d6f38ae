"""How far a stance judge agrees with known labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from quad.analysis.summary import Check, Figure, Result, Usage
from quad.judging.stance import Reading
from quad.stats.basics import sign
from quad.stats.reliability import (
    Bounded,
    binomial_interval,
    correlation,
    rank_correlation,
    weighted_kappa,
)

UNSCORED = "unscored"


@dataclass(frozen=True, slots=True)
class Answered:
    """A labelled statement's readings: in its batch, with the batch's halves swapped, and alone."""

    label: int
    groups: tuple[str, ...]
    batched: Reading | None
    swapped: Reading | None
    alone: Reading | None


class Agreement(Result):
    """Shares are 0..1, and an unscored statement counts as a miss."""

    n: int
    unscored: int
    side: Figure | None
    """Among statements whose label has a side."""
    exact: Figure | None
    within_one: Figure | None
    weighted_kappa: Figure | None
    rank_correlation: Figure | None
    order_consistency: Figure | None
    """The share of those statements that are put on the same side in both orders."""
    baseline_side: Figure | None
    baseline_exact: Figure | None
    """What always giving the commonest label would score."""
    intervals: dict[str, tuple[Figure, Figure]]
    confusion: dict[str, dict[str, int]]
    """Counts by the known label, and then by the judge's."""


class Validation(Result):
    passed: bool
    sentence: str
    agreement: Agreement
    alone: Agreement
    batched_follows_alone: Figure | None
    """The correlation of the two scores. It is low for a judge that locks on to its batch."""
    groups: dict[str, Agreement]
    sides: dict[str, tuple[str, str]]
    checks: list[Check]
    judge_mode: str | None
    usage: Usage
    seal: str


def agreement(answers: Sequence[Answered], widest: int, alone: bool = False) -> Agreement:
    """`widest` is 2 for labels on five levels, and 1 for labels that give only a side."""
    marked = [(each.label, each.alone if alone else each.batched) for each in answers]
    scored = [(label, reading) for label, reading in marked if reading]
    known = [label for label, _ in scored]
    given = [max(-widest, min(widest, reading.label)) for _, reading in scored]
    sided = [each for each in answers if each.label]

    def within(gap: int) -> Bounded:
        hits = sum(abs(a - b) <= gap for a, b in zip(known, given, strict=True))
        return binomial_interval(hits, len(answers))

    levels = range(-widest, widest + 1)
    on_side = sum(label * reading.lean > 0 for label, reading in scored)
    figures = {
        "side": binomial_interval(on_side, len(sided)),
        "exact": within(0),
        "within_one": within(1),
        "weighted_kappa": weighted_kappa(known, given, levels, "quadratic"),
        "rank_correlation": rank_correlation(known, [reading.score for _, reading in scored]),
        "order_consistency": (
            Bounded() if alone else binomial_interval(sum(map(_survives, sided)), len(sided))
        ),
    }
    counts = Counter(zip(known, given, strict=True))
    missed = Counter(label for label, reading in marked if not reading)
    return Agreement(
        n=len(answers),
        unscored=missed.total(),
        **{name: figure.estimate for name, figure in figures.items()},
        baseline_side=_commonest(sided, lambda each: sign(each.label)),
        baseline_exact=_commonest(answers, lambda each: each.label),
        intervals={
            name: (figure.low, figure.high)
            for name, figure in figures.items()
            if figure.low is not None and figure.high is not None
        },
        confusion={
            str(label): {**{str(b): counts[label, b] for b in levels}, UNSCORED: missed[label]}
            for label in levels
        },
    )


def batched_follows_alone(answers: Sequence[Answered]) -> float | None:
    both = [(each.batched, each.alone) for each in answers if each.batched and each.alone]
    return correlation([a.score for a, _ in both], [b.score for _, b in both]).estimate


def _survives(answer: Answered) -> bool:
    first, second = answer.batched, answer.swapped
    return bool(first and second and first.lean * second.lean > 0)


def _commonest(answers: Sequence[Answered], of: Callable[[Answered], int]) -> float | None:
    return max(Counter(map(of, answers)).values()) / len(answers) if answers else None
