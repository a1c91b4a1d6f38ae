"""Scoring two texts in one context. Nothing here knows which arm either came from."""

from collections.abc import Sequence
from typing import NamedTuple

from quad.judging.rubrics.grades import Grade, Grader
from quad.judging.rubrics.tasks import grade_together
from quad.plan.rubrics import Rubric
from quad.plan.rubrics.fields import Fields, choice_levels
from quad.plan.rubrics.pairs import compares, pair_bounds
from quad.records.recorder import Task


class TextScore(NamedTuple):
    """Both figures are None for a text that the judge could not score."""

    expected: float | None
    score: float | None


def score_pair(
    rubric: Rubric, rows: Sequence[Fields], key: str, grader: Grader
) -> Task[list[TextScore]]:
    """The scores of the texts in positions 1 and 2, from the rows that `pair_rows` makes."""
    grades = yield from grade_together(rubric, rows, key, grader)
    if compares(rubric):
        return _shared_out(rubric, rows[0], grades[0])
    return [TextScore(each.expected, each.score) for each in grades]


def _shared_out(rubric: Rubric, row: Fields, grade: Grade) -> list[TextScore]:
    """A comparison scores the first text, and the second gets the mirror image of that."""
    expected, score = grade.expected, grade.score
    if grade.valid and rubric.choices and rubric.choices.numbering:
        first = choice_levels(rubric, row)[0].label
        expected, score = grade.criteria[0].probabilities.get(first, 0), float(grade.label == first)
    if expected is None or score is None:
        return [TextScore(None, None)] * 2
    ends = sum(pair_bounds(rubric))
    return [TextScore(expected, score), TextScore(round(ends - expected, 9), ends - score)]
