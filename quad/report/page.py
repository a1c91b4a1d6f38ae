"""A page of sentences and tables, laid out as plain text, Markdown or HTML."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from quad.report import markdown, terminal
from quad.report.grid import Grid
from quad.report.html import environment


@dataclass(frozen=True)
class Page:
    title: str
    lead: list[str]
    grids: list[Grid]
    facts: list[tuple[str, str]] = field(default_factory=list)

    def text(self) -> str:
        blocks = ["\n".join(map(terminal.wrapped, self.lead))]
        for grid in self.grids:
            blocks.append("\n".join([terminal.aligned(grid), *map(terminal.wrapped, grid.notes)]))
        blocks += [f"{name}: {value}" for name, value in self.facts if name == "Seal"]
        return "\n\n".join(blocks)

    def markdown(self) -> str:
        blocks = [f"# {markdown.escaped(self.title)}", *map(markdown.escaped, self.lead)]
        for grid in self.grids:
            blocks += markdown.grid_blocks(grid)
        blocks += ["## Provenance", markdown.bullets(f"{name}: {x}" for name, x in self.facts)]
        return "\n\n".join(blocks) + "\n"

    def html(self) -> Iterator[str]:
        return environment().get_template("grids.html").generate(title=self.title, page=self)
