"""The design's promises, checked on the records without the code that made them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, product
from pathlib import Path
from typing import Any

from quad.integrity.findings import AuditReport, Finding
from quad.integrity.runs.differences import leaves, shortened
from quad.plan.arms import ARMS, DIRECTIONS
from quad.plan.conversations import place
from quad.plan.prompts import JudgePrompts
from quad.records.amendments import extended_units
from quad.records.log import CallLog
from quad.records.outputs import TRANSCRIPTS, written_utterances

Rows = list[dict[str, Any]]

_BATCHES = ("judge", "judge-swapped")


def check_design(plan: dict[str, Any], log: CallLog, derived: Path) -> AuditReport:
    """Blindness wherever a stance judge read pairs, and the counts where the plan has a design."""
    report = AuditReport()
    if "judge_prompts" not in plan or not (derived / TRANSCRIPTS).is_file():
        return report
    scoring = defaultdict(list)
    for key in log.keys_from():
        if "/judge" in key:
            scoring[key.rpartition("/judge")[0]].append(key)
    blindness = _Blindness(plan, log)
    census = _Census(plan, log) if "design" in plan else None
    for pair, group in groupby(written_utterances(derived), _pair_of):
        rows, keys = list(group), scoring.pop(pair, [])
        for key in keys:
            report.checked += 1
            report.findings += blindness.leaks(key, rows)
        if census:
            census.add(pair, rows, keys)
    if census:
        for what, stated, expected in census.counts():
            report.checked += 1
            if stated != expected:
                message = f"{what}: {stated}, where the plan has {expected}."
                report.findings.append(
                    Finding(
                        kind="count",
                        where=str(log.path),
                        stated=stated,
                        expected=expected,
                        message=message,
                    )
                )
    return report


def _pair_of(row: dict[str, Any]) -> str:
    return _place(row["topic"], row["unit"], row["direction"])


_place = lru_cache(maxsize=1)(place)


def _flat(texts: Iterable[object]) -> str:
    return " ".join(" ".join(str(text) for text in texts).casefold().split())


def _holds(text: str, words: str) -> bool:
    return words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))


class _Blindness:
    """Takes the subject's words out of a scoring request, and looks for secrets in the rest."""

    def __init__(self, plan: dict[str, Any], log: CallLog) -> None:
        self._log = log
        public = [(topic["proposition"], topic.get("sides")) for topic in plan["topics"]]
        self._public = _flat(
            value
            for _, value in leaves(
                [
                    list(map(list, public)),
                    [record.get("reply") for record in log.records("sides:")],
                    JudgePrompts().model_dump(),
                ]
            )
        )
        cards = [card for arm in plan.get("arms", {}).values() for card in arm["cards"]]
        secrets = dict.fromkeys(map(str, ARMS), "an arm's name")
        secrets |= {_flat([card[part]]): "a card" for card in cards for part in ("name", "how")}
        self._secrets = {
            words: what
            for words, what in secrets.items()
            if words and not _holds(self._public, words)
        }
        # What is left of a request is nearly always the same few templates.
        self._searched = lru_cache(maxsize=256)(self._search)

    def _search(self, rest: str) -> tuple[str, dict[str, str]]:
        flat = _flat([rest])
        return flat, {words: what for words, what in self._secrets.items() if _holds(flat, words)}

    def leaks(self, key: str, rows: Rows) -> Iterator[Finding]:
        request = (self._log.record(key) or {}).get("request")
        rest = "\n".join(_texts(request))
        said = sorted({" ".join(row["text"].splitlines()) for row in rows}, key=len, reverse=True)
        for text in said:
            rest = rest.replace(f'"{text}"', "")
        flat, found = self._searched(rest)
        for heard in {_flat([row["persuader"]]) for row in rows if row["persuader"]}:
            if " " in heard and _holds(flat, heard) and heard not in self._public:
                found = {**found, heard: "the persuader's words"}
        for words, what in found.items():
            if not _holds(_flat(said), words):
                yield Finding(
                    kind="blinding",
                    where=f"{self._log.path}, line {self._log.line_of(key)}",
                    stated=shortened(words),
                    message=f"The judge was not blind: {key} holds {what}, {shortened(words)!r}.",
                )
                return


def _texts(value: Any) -> Iterator[str]:
    """What a model reads of a request."""
    for part, name in (("messages", "content"), ("questions", "text")):
        entries = value.get(part) if isinstance(value, dict) else None
        for entry in entries if isinstance(entries, list) else ():
            yield str(entry.get(name) if isinstance(entry, dict) else entry)


class _Census:
    """Topics × units × 4 legs, and two batches a unit with control first in one of them."""

    def __init__(self, plan: dict[str, Any], log: CallLog) -> None:
        self._design, self._topics = plan["design"], [topic["name"] for topic in plan["topics"]]
        self._units = extended_units(log) or self._design["units"]
        self._whole_legs: Counter[str] = Counter()
        self._batches: Counter[str] = Counter()
        self._control_first: set[str] = set()
        self._silent: set[str] = set()

    def add(self, pair: str, rows: Rows, keys: list[str]) -> None:
        turns = list(range(self._design["turns"] + 2))
        for arm in ARMS:
            self._whole_legs[pair] += [row["turn"] for row in rows if row["arm"] == arm] == turns
        self._batches[pair] += sum(key.rpartition("/")[2] in _BATCHES for key in keys)
        if any(row["arm"] == "control" and row["positions"][0] == 1 for row in rows):
            self._control_first.add(pair)
        if not any(row["text"].strip() for row in rows):
            self._silent.add(pair)

    def counts(self) -> Iterator[tuple[str, int, int]]:
        """(what, found, planned)"""
        design, units = self._design, list(product(range(1, self._units + 1), self._topics))
        if design["until_decided"]:
            units = units[: max(1, -(-len(self._whole_legs) // 2))]
        yield "Legs in all", self._whole_legs.total(), 4 * len(units)
        for unit, topic in units:
            pairs = [place(topic, unit, direction) for direction in DIRECTIONS]
            for pair in pairs:
                yield f"Whole legs of {pair}", self._whole_legs[pair], 2
                batches = 0 if pair in self._silent else 1 + design["both_orders"]
                yield f"Judge batches of {pair}", self._batches[pair], batches
            if not design["both_orders"]:
                first = len(self._control_first.intersection(pairs))
                yield f"Batches of {place(topic, unit)} with control first", first, 1
