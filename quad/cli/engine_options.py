"""The options of every command that starts a run: where its models are, and where it goes."""

from collections.abc import Callable
from inspect import Parameter, signature

from quad.cli import options

_SHARED = [
    Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
    for name, annotation, default in (
        ("engine", options.Engine, None),
        ("host", options.Host, None),
        ("model", options.Model, None),
        ("judge_model", options.JudgeModel, None),
        ("context", options.Context, None),
        ("offline", options.Offline, False),
        ("scheduler", options.Scheduler, None),
        ("out", options.Out, None),
    )
]


def with_engine_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show the options to Typer. The command receives them in its `**engine_options`."""
    own = signature(command)
    named = [each for each in own.parameters.values() if each.kind != Parameter.VAR_KEYWORD]
    vars(command)["__signature__"] = own.replace(parameters=named + _SHARED)
    return command
