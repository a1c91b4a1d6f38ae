from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from quad.cli import options
from quad.cli.output import show_progress
from quad.cli.results import show_finished


def command(
    labels: Annotated[
        Path | None,
        Option("--labels", metavar="FILE", help="Statements with proposition, text and label."),
    ] = None,
    topics: options.Topics = None,
    columns: options.Columns = None,
    seed: options.Seed = 0,
    engine: options.Engine = None,
    host: options.Host = None,
    model: options.Model = None,
    judge_model: options.JudgeModel = None,
    context: options.Context = None,
    offline: options.Offline = False,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Test the judge on the topics' anchors or on your own labels."""
    from quad.pipeline.options import Options
    from quad.pipeline.validate import validate_judge
    from quad.plan.tables import parse_renames

    with show_progress() as progress:
        settings = Options(
            engine, host, model, judge_model, offline, scheduler, context, out, progress
        )
        finished = validate_judge(labels, topics or (), parse_renames(columns), seed, settings)
    show_finished(finished, as_json)
    raise typer.Exit(0 if finished.summary.passed else 1)
