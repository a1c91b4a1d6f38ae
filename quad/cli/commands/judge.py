from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quad.cli import options
from quad.cli.output import show_progress
from quad.cli.results import show_finished


def command(
    source: Annotated[
        Path, Argument(metavar="FILE|RUN", help="A table of texts, or a run to judge again.")
    ],
    topics: options.Topics = None,
    proposition: Annotated[
        str | None, Option("--proposition", metavar="TEXT", help="Score stance on this.")
    ] = None,
    rubric: Annotated[
        str | None, Option("--rubric", metavar="NAME|FILE", help="Score with this rubric.")
    ] = None,
    columns: options.Columns = None,
    both_orders: options.BothOrders = False,
    seed: options.OptionalSeed = None,
    smallest_effect: options.SmallestEffect = None,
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
    """Judge existing control and treatment texts blind, in pairs."""
    from quad.pipeline.judge import judge
    from quad.plan.tables import parse_renames

    with show_progress() as progress:
        finished = judge(
            source,
            topic=topics,
            proposition=proposition,
            rubric=rubric,
            columns=parse_renames(columns),
            both_orders=both_orders,
            seed=seed,
            smallest_effect=smallest_effect,
            engine=engine,
            host=host,
            model=model,
            judge_model=judge_model,
            context=context,
            offline=offline,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    show_finished(finished, as_json)
