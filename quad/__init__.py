"""Paired-judge A/B experiments on LLM conversations."""

from importlib import import_module
from typing import TYPE_CHECKING

from quad._version import __version__
from quad.errors import EngineError, InputError, QuadError, SetupError

if TYPE_CHECKING:
    from quad.analysis.analyze import analyze
    from quad.analysis.summary import Summary
    from quad.integrity.paths import audit
    from quad.pipeline.compare import compare
    from quad.pipeline.grade import grade
    from quad.pipeline.judge import judge
    from quad.pipeline.options import Finished
    from quad.pipeline.replay import replay
    from quad.pipeline.run import resume, run
    from quad.plan.experiment import Arm, Conversation, Experiment

__all__ = [
    "Arm",
    "Conversation",
    "EngineError",
    "Experiment",
    "Finished",
    "InputError",
    "QuadError",
    "SetupError",
    "Summary",
    "__version__",
    "analyze",
    "audit",
    "compare",
    "grade",
    "judge",
    "replay",
    "resume",
    "run",
]

# Imported on first use, so that `import quad` and `quad --help` are instant.
_HOMES = {
    "Arm": "plan.experiment",
    "Conversation": "plan.experiment",
    "Experiment": "plan.experiment",
    "Finished": "pipeline.options",
    "Summary": "analysis.summary",
    "analyze": "analysis.analyze",
    "audit": "integrity.paths",
    "compare": "pipeline.compare",
    "grade": "pipeline.grade",
    "judge": "pipeline.judge",
    "replay": "pipeline.replay",
    "resume": "pipeline.run",
    "run": "pipeline.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'quad' has no attribute {name!r}")
    return getattr(import_module(f"quad.{_HOMES[name]}"), name)
