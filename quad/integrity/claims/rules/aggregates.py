"""An average, pooled or total column against its members. Rows are columns of the transpose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from quad.integrity.claims import formulas, vocabulary
from quad.integrity.claims.checks import Check, Doubts, Formula, Reading, best, first_fit, upheld
from quad.integrity.claims.document import Document, Label, Table
from quad.integrity.claims.figures import COUNT, Figure
from quad.integrity.claims.vocabulary import says

_SEARCHED = 16
"""Odd subsets of members are tried only up to this many members or aggregates."""
_NEARBY = 200
_DESIGN = re.compile(rf"({COUNT}) [a-z]+ (?:×|\*) {COUNT}|(?:×|\*) ({COUNT}) [a-z]")
_PARTIAL = frozenset({"top", "selected", "excerpt", "largest", "subset", "omitted", "including"})
_UNEVEN = frozenset({"weighted", "micro", "normalized", "normalised", "harmonic"})


def check_aggregates(document: Document, doubts: Doubts) -> Iterator[Check]:
    balanced = {
        int(phrase.one(match[0] if match[1] is None else match[1]).value)
        for phrase in [*document.sentences, *document.asides]
        for match in _DESIGN.finditer(phrase.shape)
    }
    for table in document.tables:
        for view in table.views:
            targets = [c for c in view.filled if view.columns[c].aggregate]
            weights = [r for r in range(len(view.rows)) if _is_weight(view, r)][:4]
            for target in targets:
                aggregate = _Aggregate(view, target, weights, balanced, len(targets) > _SEARCHED)
                yield from aggregate.checks(doubts)


@dataclass
class _Aggregate:
    table: Table
    target: int
    weights: list[int]
    """The lines that count what the others measure."""
    balanced: set[int]
    """The factors of a design such as "3 topics × 5 units": that many groups are equal in size."""
    crowded: bool

    @cached_property
    def label(self) -> Label:
        return self.table.columns[self.target]

    @cached_property
    def sense(self) -> vocabulary.Sense | None:
        return vocabulary.sense(self.label.aggregate or "")

    @cached_property
    def lines(self) -> list[int]:
        return [
            r
            for r, row in enumerate(self.table.rows)
            if self._figure(r, self.target)
            and not (self.table.turned and vocabulary.names_spread(row.last))
        ]

    def checks(self, doubts: Doubts) -> Iterator[Check]:
        if not self.lines or says(self.label.text, frozenset({"micro", "harmonic"})):
            return
        likely, odd = self._member_sets()
        members, tested = self._best(likely)
        named = bool(tested) and self._is_named(members, tested)
        fits = sum(check.passed for check in tested.values())
        if fits < len(self.lines) > 1:
            rival, retested = self._best(odd)
            if sum(check.is_telling for check in retested.values()) > max(fits, 1):
                members, tested, named = rival, retested, False
        sure = [check for r, check in tested.items() if self._is_sure(members, r, check)]
        unsure = [check for r, check in tested.items() if not self._is_sure(members, r, check)]
        reading = Reading.NAMED if named else Reading.GUESSED
        if named and self._is_balanced(members):
            reading = Reading.STATED
        found = self._upheld(sure, reading, members)
        if upheld(unsure, Reading.GUESSED):
            found += unsure
        elif named:
            # Whatever the weights were, a pooled figure lies among its members.
            among = [
                Check("average", c.stated, c.operands, formulas.BETWEEN, c.subject) for c in unsure
            ]
            found += among if upheld(among, Reading.NAMED) and (found or self.table.turned) else []
        if named and not found:
            doubts.add(next(iter(tested.values())).stated, self.label.text)
        yield from found

    def _best(self, sets: list[tuple[int, ...]]) -> tuple[Sequence[int], dict[int, Check]]:
        chosen = best((partial(self._check, members) for members in sets), self.lines)
        if chosen is None:
            return (), {}
        checks = {r: check for r in self.lines if (check := self._check(sets[chosen], r))}
        return sets[chosen], checks

    def _upheld(self, checks: list[Check], reading: Reading, members: Sequence[int]) -> list[Check]:
        if upheld(checks, reading):
            return checks
        # Exact counts leave no doubt about the weights, so one line that fits is enough.
        exact = all(c.formula in (formulas.EXACT_SUM, formulas.WEIGHTED) for c in checks)
        fits = sum(check.passed for check in checks)
        return checks if exact and reading is Reading.NAMED and 2 * fits >= len(checks) else []

    def _figure(self, line: int, column: int) -> Figure | None:
        cell = self.table.cells[line][column]
        return cell.main or cell.count if self.sense != "mean" else cell.value

    def _member_sets(self) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]]]:
        """The columns this one may sum up: as the layout suggests, then any other run of them."""
        columns, target = self.table.columns, self.target
        reach = _NEARBY if self.crowded else len(columns)
        near = range(max(0, target - reach), min(len(columns), target + reach))
        usable = [c for c in near if c != target and self._is_comparable(c)]
        plain = [c for c in usable if not self._is_peer(c)]
        peers = [c for c in usable if self._is_peer(c)]
        start = max((c for c in peers if c < target), default=-1)
        stop = min((c for c in peers if c > target), default=len(columns))
        before = [c for c in plain if start < c < target]
        after = [c for c in plain if target < c < stop]
        own = {
            key
            for part, key in zip(self.label.parts, self.label.keys, strict=True)
            if not vocabulary.sense(part)
        }
        kin = [c for c in plain if own and own <= set(columns[c].keys)]
        qualifiers = set(vocabulary.words(self.label.text)) - vocabulary.AGGREGATES
        alike = [c for c in plain if qualifiers & set(vocabulary.words(columns[c].text))]
        section = [c for c in plain if columns[c].section == self.label.section]
        likely = [kin] if len(kin) > 1 else [section, before, after, plain, peers, alike]
        odd = [before, after, plain] if len(kin) > 1 else []
        odd.append([*peers, *(c for c in plain if c > start)])
        if not self.crowded:
            shared = Counter(columns[c].last for c in plain).most_common(4)
            likely += [[c for c in plain if columns[c].last == last] for last, _ in shared]
            if len(plain) <= 2 * _SEARCHED:
                odd += [[c for c in plain if c != left_out] for left_out in plain]
                odd += [plain[i:] for i in range(len(plain))]
                odd += [plain[:i] for i in range(len(plain))]
            if len(plain) <= _SEARCHED // 2:
                odd += [plain[i:j] for j in range(len(plain)) for i in range(j)]
        first = list(dict.fromkeys(tuple(each) for each in likely if len(each) > 1))
        rest = dict.fromkeys(tuple(each) for each in odd if len(each) > 1)
        return first, [each for each in rest if each not in first]

    def _is_peer(self, column: int) -> bool:
        """Another aggregate. Beside a plain "Total", "Mean time" is a member like any other."""
        label = self.table.columns[column].aggregate
        return label is not None and (
            vocabulary.is_plain_aggregate(label) or vocabulary.sense(label) == self.sense
        )

    def _is_comparable(self, column: int) -> bool:
        label = self.table.columns[column]
        sample = self.lines[:: max(1, len(self.lines) // 8)]
        pairs = [(self._figure(r, column), self._figure(r, self.target)) for r in sample]
        if not any(own and stated and own.unit in (stated.unit, "") for own, stated in pairs):
            return False
        if vocabulary.names_spread(label.last) and not self.table.turned:
            return False
        if vocabulary.words(label.last) in _SUMMARY_ROWS:
            return False
        if self.table.turned and not self.table.loose:
            return not vocabulary.is_plain_change(label.last)
        if self.sense == "mean" and vocabulary.names_count(label.last):
            return not all(own.is_count for own, _ in pairs if own)
        setting = vocabulary.is_setting(label.last)
        return not setting and vocabulary.names_change(label.last) == vocabulary.names_change(
            self.label.last
        )

    def _check(self, members: Sequence[int], line: int) -> Check | None:
        stated = self._figure(line, self.target)
        values = [figure for c in members if (figure := self._figure(line, c))]
        if not stated or len(values) < len(members):
            return None
        if len({figure.unit for figure in [stated, *values]} - {""}) > 1:
            return None
        name = self.table.name(line, self.target)
        check = first_fit(
            Check("total" if formula in _SUMS else "average", stated, operands, formula, name)
            for formula, operands in self._formulas(members, line, stated, values)
        )
        metric = self.table.rows[line].last if self.table.turned else ""
        # F1 over all the data is no average of the groups' F1.
        if self.sense != "mean" and "weighted" not in self.label.text.lower():
            return None if says(metric, vocabulary.NONLINEAR) else check
        return check

    def _formulas(
        self, members: Sequence[int], line: int, stated: Figure, values: list[Figure]
    ) -> list[tuple[Formula, list[Figure]]]:
        """Every acceptable way to get the figure; the first is the one to report."""
        metric = self.table.rows[line].text
        counts = all(each.is_count for each in [stated, *values]) and not (
            says(f"{metric} {self.label.text}", vocabulary.UNITS | vocabulary.RATES)
            or says(self.table.caption, _ROUNDED)
        )
        summed = [(formulas.EXACT_SUM if counts else formulas.SUM, values)]
        mean = [(formulas.MEAN, values)]
        weighted = [(formulas.WEIGHTED, values + sizes) for sizes in self._sizes(members, line)]
        if says(self.label.text, frozenset({"geometric", "geo"})):
            return [(formulas.GEOMETRIC, values)]
        if self.sense == "mean":
            if line in self.weights:
                return summed + mean if stated.value > max(f.value for f in values) else mean
            return mean if says(self.label.text, _EVEN) else mean + weighted
        if line in self.weights:
            return summed
        if "weighted" in vocabulary.words(self.label.text):
            return weighted or mean
        largest = max(abs(each.value) for each in values)
        rate = stated.is_percent or says(metric, vocabulary.RATES | vocabulary.MEAN)
        added = abs(sum(each.value for each in values))
        if abs(stated.value) > (largest + added) / 2 or (
            not rate and (counts or not self.table.turned) and self.sense == "total"
        ):
            return summed + weighted + (mean if not counts else [])
        return weighted + mean + summed

    def _sizes(self, members: Sequence[int], line: int) -> Iterator[list[Figure]]:
        cells, columns = self.table.cells, self.table.columns
        for sizes in (
            [cells[line][c].whole for c in members],
            [columns[c].size for c in members],
            *([cells[r][c].main for c in members] for r in self.weights if r != line),
        ):
            known = [size for size in sizes if size and size.is_count]
            if len(known) == len(members) and any(size.value for size in known):
                yield known

    def _is_balanced(self, members: Sequence[int]) -> bool:
        return self.table.turned and len(members) in self.balanced and self.sense != "total"

    def _is_sure(self, members: Sequence[int], line: int, check: Check) -> bool:
        """False where the figure may be a mean with weights that the table does not give."""
        if check.formula is not formulas.MEAN or any(self._sizes(members, line)):
            return True
        if says(f"{self.label.text} {self.table.caption}", _UNEVEN):
            return says(self.label.text, _EVEN)
        return self.sense == "mean" or self._is_balanced(members)

    def _is_named(self, members: Sequence[int], tested: dict[int, Check]) -> bool:
        """Whether the label and the layout leave little doubt that these are the members."""
        table = self.table
        labels = [table.columns[c].text for c in members]
        partition = vocabulary.is_partition(labels)
        if not vocabulary.is_plain_aggregate(self.label.aggregate or "") and not partition:
            return table.turned and not table.loose and self.sense == "pooled"
        if len(tested) > 1:
            return True
        (check,) = tested.values()
        if says(table.caption, _PARTIAL):
            return False
        if table.turned and not table.loose:
            return True
        values = check.operands[: len(members)]
        uniform = len({(each.unit, each.decimals == 0) for each in values}) == 1
        close = abs(check.stated.value - check.allowed.middle) <= abs(check.allowed.middle) / 3
        last = self.target > members[-1] or self.sense == "mean"
        return uniform and (partition or (close and last and len(members) > 2))


_SUMS = (formulas.SUM, formulas.EXACT_SUM)
_EVEN = frozenset({"macro", "unweighted"})
_ROUNDED = frozenset({"rounded", "rounding", "thousands", "millions", "billions", "%", "percent"})
_SUMMARY_ROWS = {(word,) for word in ("sd", "std", "se", "median", "min", "max", "stdev")}


def _is_weight(table: Table, line: int) -> bool:
    return (
        vocabulary.names_count(table.rows[line].last)
        and not table.loose
        and all(cell.main.is_count for cell in table.cells[line] if cell.main)
    )
