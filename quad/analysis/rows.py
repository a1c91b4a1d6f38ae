"""Scores made elsewhere: from a table's rows to the same summary as a run's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import correlation
from typing import Any, cast

from quad.analysis.evidence import Evidence, Thresholds
from quad.analysis.scores import SCORE_COLUMNS, STANCE_SCALE, Position, Score
from quad.analysis.summarise import summarise
from quad.analysis.summary import Summary
from quad.errors import InputError
from quad.plan.columns import listed, quoted
from quad.plan.fields import (
    parse_arm,
    parse_direction,
    parse_position,
    parse_topic,
    parse_turn,
    parse_unit,
)
from quad.plan.files import parse
from quad.plan.tables import Row, Table, read_table

Bounds = tuple[float, float]

LARGEST_SCORE = 1e9
_RARE = 0.1
_SMALL_SCALE = 10
_ENOUGH_TO_CORRELATE = 12
_OPPOSED = -0.5


def analyze(
    rows: Iterable[Mapping[str, Any]] | Table,
    *,
    scale: Bounds | None = None,
    smallest_effect: float | None = None,
    sequential: bool = False,
) -> Summary:
    """Check and summarise score rows. Only `unit`, `arm` and `score` are required.

    `scale` is the lowest and highest possible score. `smallest_effect` is the size that matters,
    by default a tenth of the scale. Pass `sequential` if you looked at the results in deciding
    when to stop.
    """
    thresholds = parse(Thresholds, {"smallest_effect": smallest_effect}, "analyze")
    table = rows if isinstance(rows, Table) else Table.from_mappings(rows, columns=SCORE_COLUMNS)
    scores, notes = scores_of(table)
    bounds = _stated_scale(table, scores, scale) if scale else _evident_scale(table, scores, notes)
    if sequential and bounds is None:
        raise InputError("The anytime-valid interval needs the scale. Give --scale LOW HIGH.")
    evidence = Evidence(
        thresholds,
        shared_opening=_openings_are_shared(scores),
        sequential=sequential,
        bounds=bounds,
        notes=notes,
    )
    return summarise(scores, evidence)


def read_scores_table(path: Path, renames: Mapping[str, str] | None = None) -> Table:
    return read_table(path, SCORE_COLUMNS, renames)


def scores_of(table: Table) -> tuple[list[Score], list[str]]:
    """One score for each row, and notes on whatever was not read."""
    table.require("unit", "arm", "score")
    labels, words, persuader_words = (
        _optional_numbers(table, column) for column in ("label", "words", "persuader_words")
    )
    turns = [parse_turn(row) for row in table]
    scores = [
        Score(
            parse_topic(row),
            parse_unit(row),
            parse_direction(row),
            parse_arm(row),
            cast(Position | None, parse_position(row)),
            turns[index] or 0,
            _number(row, "score"),
            labels[index] if labels else None,
            _whole(words[index]) if words else None,
            None if _is_nan(row, "card") else row.word("card"),
            _whole(persuader_words[index]) if persuader_words else None,
        )
        for index, row in enumerate(table)
    ]
    for column, present in (
        ("topic", [bool(each.topic) for each in scores]),
        ("direction", [each.direction is not None for each in scores]),
        ("turn", [turn is not None for turn in turns]),
    ):
        blank = [row for row, there in zip(table, present, strict=True) if not there]
        table.refuse_partly_blank(column, blank)
    _refuse_duplicates(table, scores)

    notes = []
    if blank := [row for row, each in zip(table, scores, strict=True) if each.score is None]:
        notes.append(f"No score on {table.lines(blank)}. Each such row's pair is unscored.")
    failed = {"label": labels, "words": words, "persuader_words": persuader_words}
    read = {table.key(column) for column in SCORE_COLUMNS if failed.get(column, ()) is not None}
    unread = [
        column
        for column in table.columns
        if column not in read and any(row.cells.get(column) not in (None, "") for row in table)
    ]
    if unread:
        notes.append(f"Columns that were not used: {quoted(unread)}.")
    return scores, notes


def _is_nan(row: Row, column: str) -> bool:
    # It is how data frames write a missing value.
    return row.text(column).strip().lower() == "nan"


def _number(row: Row, column: str) -> float | None:
    number = None if _is_nan(row, column) else row.number(column)
    if number is not None and abs(number) > LARGEST_SCORE:
        raise row.error(column, f"is beyond the limit of {LARGEST_SCORE:,.0f}. Rescale the column")
    return number


def _whole(number: float | None) -> int | None:
    return None if number is None else round(number)


def _optional_numbers(table: Table, column: str) -> list[float | None] | None:
    """None if the column is absent, or holds something else under the same name."""
    try:
        return [_number(row, column) for row in table] if table.has(column) else None
    except InputError:
        return None


def _refuse_duplicates(table: Table, scores: Sequence[Score]) -> None:
    """An utterance has one row, or one for each position."""
    utterances: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, each in enumerate(scores):
        utterances[each.topic, each.unit, each.direction, each.arm, each.turn].append(index)
    faults = [
        table.lines([table.rows[index] for index in indexes])
        for indexes in utterances.values()
        if len(indexes) > 1
        and sorted(scores[index].position or 0 for index in indexes) != [1, 2]
        and any(scores[index].score is not None for index in indexes)
    ]
    if faults:
        raise InputError(
            f"{table.source}: duplicate rows: {listed(faults, 5, '; ')}. "
            "Remove them, or tell them apart by topic, unit, direction or turn."
        )
    twins = [indexes for indexes in utterances.values() if len(indexes) == 2]
    if twins and not _are_the_same_texts([(scores[one], scores[other]) for one, other in twins]):
        raise InputError(
            f"{table.place([table.rows[index] for index in twins[0]])}: rows like these read as "
            "one text judged in both orders, yet their lengths or scores show two texts. If they "
            "are two directions, add that column, or name yours with --column direction=YOURS."
        )


def _are_the_same_texts(twins: Sequence[tuple[Score, Score]]) -> bool:
    """A unit's two directions also stand in opposite positions, and must not be averaged."""
    if any(one.direction for one, _ in twins):
        return True
    firsts, seconds = [], []
    for one, other in (sorted(twin, key=lambda each: each.position or 0) for twin in twins):
        if one.score is not None and other.score is not None:
            if one.words != other.words:
                return False
            firsts.append(one.score)
            seconds.append(other.score)
    if len({one.words for one, _ in twins}) > 2:
        return True
    if len(firsts) < _ENOUGH_TO_CORRELATE or len(set(firsts)) == 1 or len(set(seconds)) == 1:
        return True
    return correlation(firsts, seconds) > _OPPOSED


def _outside(table: Table, scores: Sequence[Score], bounds: Bounds) -> list[Row]:
    return [
        row
        for row, each in zip(table, scores, strict=True)
        if each.score is not None and not bounds[0] <= each.score <= bounds[1]
    ]


def _stated_scale(table: Table, scores: Sequence[Score], scale: Bounds) -> Bounds:
    low, high = scale
    if not -LARGEST_SCORE <= low < high <= LARGEST_SCORE:
        raise InputError(f"scale {low:g} to {high:g}: give the lowest score, then the highest.")
    if outside := _outside(table, scores, scale):
        raise InputError(
            f"{table.place(outside)}: score outside the scale {low:g} to {high:g}. "
            "Correct it, or leave it blank if it is missing."
        )
    return low, high


def _evident_scale(table: Table, scores: Sequence[Score], notes: list[str]) -> Bounds | None:
    """The stance scale where the scores fit it. A code such as 99 is refused, never averaged."""
    values = sorted(each.score for each in scores if each.score is not None)
    if not values:
        return None
    stance = scores[0].direction is not None
    beyond = _outside(table, scores, STANCE_SCALE) if stance else []
    if stance and not beyond:
        return STANCE_SCALE
    # Scores that spill over the ends are another scale; a few that stand clear are mistakes.
    clear = not any(2 < abs(value) < 2.5 for value in values)
    usual = STANCE_SCALE if clear and 0 < len(beyond) <= _RARE * len(values) else _bulk(values)
    if strays := _outside(table, scores, usual):
        raise InputError(
            f"{table.place(strays)}: score {strays[0].text('score')!r:.40} is out of the range of "
            f"the others, {usual[0]:g} to {usual[1]:g}. Correct it, leave it blank if it is "
            "missing, or state the scale with --scale LOW HIGH."
        )
    if beyond:
        notes.append(
            f"Scores lie outside the stance scale, -2 to +2, on {table.lines(beyond)}. "
            "They were used as they are. State their scale with --scale."
        )
    return None


def _bulk(values: Sequence[float]) -> Bounds:
    """The range of sorted values, less a rare few that no scale shared with the rest would hold."""
    trim = int(_RARE * len(values))
    low, high = values[trim], values[-trim - 1]
    for value in (*values[-trim - 1 :], *reversed(values[:trim])):
        reach = max(_SMALL_SCALE, 2 * abs(low), 2 * abs(high))
        if low - reach <= value <= high + reach:
            low, high = min(low, value), max(high, value)
    return low, high


def _openings_are_shared(scores: Sequence[Score]) -> bool:
    """Openings that vary in length, yet are as long as each other in every pair, are one text."""
    lengths: defaultdict[tuple[object, ...], set[int | None]] = defaultdict(set)
    for each in scores:
        if each.turn == 0 and each.score is not None:
            lengths[each.topic, each.unit, each.direction].add(each.words)
    seen = set().union(*lengths.values())
    return (
        any(each.turn for each in scores)
        and None not in seen
        and len(seen) > 2
        and all(len(pair) == 1 for pair in lengths.values())
    )
