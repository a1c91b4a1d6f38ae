"""Holding the figures of an older run's prose against today's, whatever the words around them."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator

from quad.integrity.runs.differences import NUMBER, Difference, as_printed, hunks

WORDED_FIELDS = ("failure", "note")
"""The fields of a row that hold quad's own words. Every other is data, and must be equal."""

_FIGURE = re.compile(rf"(?<![\w.]){NUMBER.pattern}(?!\w|\.\d)")
_MARKUP = re.compile(r"<style.*?</style>|<[^>]*>", re.DOTALL)


def is_prose(*values: object) -> bool:
    return all(isinstance(value, str) and " " in value for value in values)


def _values(text: str) -> list[float]:
    return [float(figure.replace(",", "")) for figure in _FIGURE.findall(text)]


def _outline(line: str) -> str:
    return " ".join(_FIGURE.sub("#", line).split())


def _fits(figure: str, value: float) -> bool:
    """Whether `value` may be printed as `figure`."""
    step = 10.0 ** -len(figure.partition(".")[2])
    return abs(float(figure.replace(",", "")) - value) <= step / 2 + 1e-9


class Figures:
    """In unchanged words a figure must be equal. In others it must be one that the run has."""

    def __init__(self, summary: str) -> None:
        values = _values(summary)
        self._known = {*values, *(100 * value for value in values if 0 <= value <= 1)}

    def in_sentence(self, place: str, stated: str, expected: str) -> Iterator[Difference]:
        return self._in_line(place, stated, [expected], set(_values(expected)))

    def in_page(self, stated: str, expected: str, is_html: bool) -> Iterator[Difference]:
        ours, theirs = (_visible(text) if is_html else text for text in (stated, expected))
        lines, derived = ours.split("\n"), theirs.split("\n")
        for here, there in hunks(lines, derived):
            alike = defaultdict(list)
            for line in derived[there.start : there.stop]:
                alike[_outline(line)].append(line)
            nearby = set(_values("\n".join(derived[there.start : there.stop])))
            for index in here:
                line = lines[index]
                yield from self._in_line(f"line {index + 1}", line, alike[_outline(line)], nearby)

    def _in_line(
        self, place: str, line: str, rivals: list[str], nearby: set[float]
    ) -> Iterator[Difference]:
        figures, outline = _FIGURE.findall(line), _outline(line)
        misfits = []
        for rival in rivals:
            if _outline(rival) == outline:
                pairs = zip(figures, _values(rival), strict=True)
                if not (
                    wrong := [(said, value) for said, value in pairs if not _fits(said, value)]
                ):
                    return
                misfits.append(wrong)
        if misfits:
            for figure, value in min(misfits, key=len):
                yield Difference(place, as_printed(figure), value)
            return
        for figure in figures:
            if _values(figure)[0] in nearby:
                continue
            if not any(_fits(figure, value) for value in nearby | self._known):
                problem = f"{figure} is not among the figures that this run gives."
                yield Difference(place, as_printed(figure), None, problem)


def _visible(page: str) -> str:
    """The page's text, on the lines where it stands."""
    return html.unescape(_MARKUP.sub(lambda tag: " " + "\n" * tag[0].count("\n"), page))
