"""`report.html`: one file with no script, which can make no request."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from quad.analysis.summary import Summary
from quad.report import charts, numbers, sections
from quad.report.conversations import Conversations, Utterance
from quad.report.provenance import Provenance

if TYPE_CHECKING:
    from jinja2 import Environment

_TEMPLATES = Path(__file__).with_name("templates")
_HEADLINES = {
    "effect": "The arms differ",
    "negligible": "No effect large enough to matter",
    "inconclusive": "These units do not settle it",
    None: "No verdict",
}


@cache
def environment() -> "Environment":
    """Escapes every value. A template that extends `page.html` gets the style and the policy."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    def with_code(text: str) -> Markup:
        parts = text.split("`")
        if len(parts) % 2 == 0:
            return Markup.escape(text)
        code = Markup("<code>{}</code>")
        return Markup().join(code.format(part) if i % 2 else part for i, part in enumerate(parts))

    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    style = (_TEMPLATES / "report.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    templates.globals.update(
        style=Markup(style), style_hash=digest, numbers=numbers, sections=sections
    )
    templates.filters["with_code"] = with_code
    return templates


def report_html(
    summary: Summary, provenance: Provenance, utterances: Iterable[Utterance] = ()
) -> Iterator[str]:
    """The page in pieces. `utterances` is read once, as the pieces are."""
    bounds = provenance.bounds or summary.scale
    return (
        environment()
        .get_template("report.html")
        .generate(
            title=provenance.title,
            headline=_headline(summary),
            summary=summary,
            provenance=provenance,
            bounds=bounds,
            effect_forest=charts.effect_forest(summary),
            order_forest=charts.order_forest(summary),
            panels=charts.trajectories(summary, bounds),
            conversations=Conversations(utterances, provenance, bounds),
        )
    )


def _headline(summary: Summary) -> str:
    effect = summary.effect
    if effect.status == "withheld":
        return "The effect is withheld"
    if effect.status == "unverified":
        return "This result is not verified"
    return _HEADLINES[effect.verdict]
