"""Every command's own time on a small and a large input, with the tests' instant engine.

    python benchmarks/commands.py

Each command has a process of its own. Times are wall-clock seconds, start-up included.
"""

import csv
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

UNITS = (8, 1000)
WITH_FAKES = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).resolve().parents[1])!r});"
    "from tests.fakes import *; use_fakes(ScriptedEngine(0.3, width=32));"
    "from quad.cli.app import main; main()"
)
RUBRIC = """kind:
  prompt: "Is this kind? {text}"
  choice_strings: YN
  choice_scores: {Y: 1, N: 0}
  eval_type: classify
  input_outputs: {text: text}
"""
NEEDS_AN_ENGINE = ("run", "judge", "grade", "validate")
COMMANDS = (
    "run --topic housing --units {units} --out run",
    "resume run",
    "audit run",
    "replay run",
    "report run",
    "show run --unit 1",
    "analyze run/scores.csv",
    "power --effect 0.4 --pilot run",
    "judge run/transcripts.jsonl",
    "validate --labels labels.csv",
    "grade texts.csv --rubric kind.yaml --out first",
    "grade texts.csv --rubric kind.yaml --out second",
    "compare first second",
    "audit table.md",
    "--help",
    "topics",
    "cards",
    "init",
)


def write_inputs(folder, units):
    (folder / "kind.yaml").write_text(RUBRIC)
    with (folder / "labels.csv").open("w", newline="") as file:
        rows = [
            ("We should fly.", f"{n}: stance {n % 5 - 2}.0", n % 5 - 2) for n in range(10 * units)
        ]
        csv.writer(file).writerows([("proposition", "text", "label"), *rows])
    (folder / "texts.csv").write_text("\n".join(["text", *(row[1] for row in rows)]))
    lines = [f"| m{n} | {n % 50}.0 | {n % 30}.0 | {(n % 50 + n % 30) / 2} |" for n in range(units)]
    (folder / "table.md").write_text("| Model | A | B | Avg |\n|-|-|-|-|\n" + "\n".join(lines))


def seconds(command, folder):
    words = command.split()
    program = ["-c", WITH_FAKES] if words[0] in NEEDS_AN_ENGINE else ["-m", "quad"]
    started = time.perf_counter()
    subprocess.run([sys.executable, *program, *words], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def main():
    columns = []
    for units in UNITS:
        with TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), units)
            columns.append([seconds(each.format(units=units), scratch) for each in COMMANDS])
    print("| Command | Small | Large |\n|---|---|---|")
    for command, small, large in zip(COMMANDS, *columns, strict=True):
        print(f"| `quad {command.format(units='N')}` | {small:.2f} | {large:.2f} |")


if __name__ == "__main__":
    main()
