"""A summary as plain text."""

import textwrap

from quad.analysis.summary import Summary
from quad.report import sections
from quad.report.grid import Grid

_WIDTH = 100


def summary_text(summary: Summary) -> str:
    lead, *reasons = sections.verdict(summary)
    verdict = [wrapped(f"{summary.effect.status.upper()}. {lead}")]
    verdict += [wrapped(reason, "  - ") for reason in reasons]
    grids = [
        sections.primary(summary),
        sections.by_topic(summary),
        sections.arms(summary),
        sections.order(summary),
    ]
    blocks = [
        "\n".join([*verdict, f"{sections.size(summary)}."]),
        _checks(summary),
        *(aligned(grid) for grid in grids if grid and grid.rows),
        "\n".join(wrapped(note, "Note: ") for note in summary.notes),
        f"{sections.SIMULATION}\nSeal: {sections.seal(summary)}",
    ]
    return "\n\n".join(filter(None, blocks))


def wrapped(text: str, lead: str = "") -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _checks(summary: Summary) -> str:
    lines = ["Checks"]
    for check in summary.checks:
        outcome = sections.outcome(check).replace("failed", "FAILED")
        remedy = sections.remedy(check)
        said = check.detail
        if remedy and remedy not in summary.effect.sentence:
            said += f" {remedy}"
        lines.append(wrapped(said, f"  {check.name:<14}{outcome:<10}"))
    return "\n".join(lines)


def aligned(grid: Grid) -> str:
    title = grid.title + " (unreliable)" * grid.unreliable
    rows = [[title, *grid.header[1:]]]
    rows += [["  " + " ".join(name.split()), *cells] for name, *cells in grid.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
