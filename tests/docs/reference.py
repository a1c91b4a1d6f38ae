"""Writes docs/commands.md from each command's --help."""

from pathlib import Path

from typer.testing import CliRunner

from quad.cli.app import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"


def reference():
    sections = ["# Commands\n\nThis page is generated from `--help`.\n"]
    for words in [[], *([command.name] for command in app.registered_commands)]:
        shown = CliRunner().invoke(app, [*words, "--help"], prog_name="quad", terminal_width=100)
        sections.append(f"## {' '.join(['quad', *words])}\n\n```text\n{shown.output}```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
