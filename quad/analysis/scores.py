"""One judged utterance: the row that every analysis starts from."""

from dataclasses import dataclass, fields
from typing import Literal

from quad.plan.arms import Arm, Direction

Position = Literal[1, 2]

STANCE_SCALE = (-2.0, 2.0)


@dataclass(slots=True)
class Score:
    """A row of `scores.csv`. Judged in both orders, an utterance has one row for each position.

    A pair is (topic, unit, direction). Its last turn is the closing, and turn 0 is its opening
    if there are later turns. A `score` of None means unscored, and drops the whole pair.
    """

    topic: str
    unit: str
    direction: Direction | None
    arm: Arm
    position: Position | None
    turn: int
    score: float | None
    label: float | None = None
    """The judge's most likely label; `score` is the expected value over all labels."""
    words: int | None = None
    card: str | None = None
    """The card behind the persuader's turn that this utterance answers."""
    persuader_words: int | None = None
    """The length of that turn."""


SCORE_COLUMNS = tuple(field.name for field in fields(Score))
