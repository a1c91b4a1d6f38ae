"""A summary as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from quad.analysis.summary import Summary
from quad.report import sections
from quad.report.grid import Grid
from quad.report.provenance import Provenance

_MARKUP = re.compile(r"[\\*\[\]|~$]|<(?! )|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?= )")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_COMMAND = re.compile(r"(`(?:quad |--)[\w =./-]+`)")


def escaped(text: str) -> str:
    """One line in which users' text stays text. Only quad's own commands are set as code."""
    parts = _COMMAND.split(_CONTROLS.sub(" ", text).strip())
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part).replace("`", "\\`") for part in parts[::2]]
    return "".join(parts)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = True) -> str:
    rule = ["---", *["---:" if numeric else "---"] * (len(header) - 1)]
    lines = [map(escaped, header), rule, *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {escaped(item)}" for item in items)


def summary_markdown(summary: Summary, provenance: Provenance) -> str:
    return "\n\n".join(filter(None, _blocks(summary, provenance))) + "\n"


def _blocks(summary: Summary, provenance: Provenance) -> Iterator[str]:
    yield f"# {escaped(provenance.title)}"
    lead, *reasons = sections.verdict(summary)
    yield f"**{summary.effect.status.capitalize()}.** {escaped(lead)}"
    yield bullets(reasons)
    yield f"{sections.size(summary)}. {sections.SIMULATION}"
    yield bullets(summary.notes)
    yield from grid_blocks(sections.primary(summary))
    yield "## Checks"
    checks = [
        [each.name, sections.outcome(each), f"{each.detail} {sections.remedy(each) or ''}"]
        for each in summary.checks
    ]
    yield table(["Check", "Outcome", "Detail"], checks, numeric=False)
    for grid in (
        sections.by_topic(summary),
        sections.arms(summary),
        sections.order(summary),
        *sections.secondary(summary, provenance),
        sections.lengths(summary),
    ):
        yield from grid_blocks(grid)
    if provenance.arm_differences:
        yield "## How the arms differ"
        yield bullets(provenance.arm_differences)
    if provenance.propositions:
        yield "## Propositions"
        header = ["Topic", "Proposition", "For", "Against"]
        yield table(header, provenance.propositions, numeric=False)
    yield "## Provenance"
    facts = [*sections.facts(summary, provenance), ("Seal", sections.seal(summary))]
    yield bullets(f"{name}: {value}" for name, value in facts)
    yield "## What this does not show"
    yield bullets(sections.limits(summary, provenance))


def grid_blocks(grid: Grid | None) -> Iterator[str]:
    if grid is None:
        return
    yield f"## {grid.title}"
    if grid.unreliable:
        yield f"**{sections.UNRELIABLE}**"
    if grid.rows:
        yield table(grid.header, grid.rows)
    yield from map(escaped, grid.notes)
