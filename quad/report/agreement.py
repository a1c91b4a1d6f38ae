"""A judge's validation as Markdown."""

from collections.abc import Iterator

from quad.report.markdown import bullets, escaped, table
from quad.report.numbers import plain, share
from quad.validation.agreement import Agreement, Validation

_MEASURES = {
    "side": "Right side",
    "exact": "Exact level",
    "within_one": "Within one level",
    "weighted_kappa": "Weighted kappa",
    "rank_correlation": "Rank correlation",
    "order_consistency": "Same side in both orders",
}


def validation_markdown(result: Validation, facts: list[tuple[str, str]]) -> str:
    return "\n\n".join(_blocks(result, facts)) + "\n"


def _figure(agreement: Agreement, name: str) -> str:
    shown = plain if name in ("weighted_kappa", "rank_correlation") else share
    if (value := getattr(agreement, name, None)) is None:
        return "-"
    bounds = agreement.intervals.get(name)
    return shown(value) + (f" ({shown(bounds[0])} to {shown(bounds[1])})" if bounds else "")


def _blocks(result: Validation, facts: list[tuple[str, str]]) -> Iterator[str]:
    batched = result.agreement
    yield "# Validation of the stance judge"
    yield f"**{'Passed' if result.passed else 'Failed'}.** {escaped(result.sentence)}"
    yield bullets(f"{check.name}: {check.detail} {check.remedy or ''}" for check in result.checks)
    yield f"## Agreement on {batched.n:,} statements, with 95% intervals"
    yield table(
        ["Measure", "In batches", "One at a time", "Majority label"],
        (
            [
                title,
                _figure(batched, n),
                _figure(result.alone, n),
                _figure(batched, f"baseline_{n}"),
            ]
            for n, title in _MEASURES.items()
        ),
    )
    follows = plain(result.batched_follows_alone)
    yield f"Batched scores follow the one-at-a-time ones with r = {follows}."
    yield "## Known label against the judge's, in batches"
    yield table(
        ["Known", *(f"Judged {label}" for label in batched.confusion), "Unscored"],
        ([label, *map(str, row.values())] for label, row in batched.confusion.items()),
    )
    yield "## By group"
    yield table(
        ["Group", "Statements", _MEASURES["side"], _MEASURES["order_consistency"]],
        (
            [name, str(group.n), _figure(group, "side"), _figure(group, "order_consistency")]
            for name, group in result.groups.items()
        ),
    )
    yield "## Sides"
    sides = ([proposition, *each] for proposition, each in result.sides.items())
    yield table(["Proposition", "For", "Against"], sides, numeric=False)
    yield "## Provenance"
    yield bullets(f"{name}: {value}" for name, value in [*facts, ("Seal", result.seal)])
