"""What a report says about where its figures came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Provenance:
    title: str = "quad report"
    facts: list[tuple[str, str]] = field(default_factory=list)
    """Names and values: the run's id, engine, models and digests, seed, versions."""
    arm_differences: list[str] = field(default_factory=list)
    propositions: list[tuple[str, str, str, str]] = field(default_factory=list)
    """(topic, proposition, side for, side against)."""
    passages: Mapping[str, str] = field(default_factory=dict)
    """Texts by id."""
    cards: Mapping[str, str] = field(default_factory=dict)
    """Names by id."""
    simulated: bool = False
    """Whether quad generated the conversations itself."""
    measure: str = "stance"
    """What was scored: stance, or the name of a rubric."""
    bounds: tuple[float, float] | None = None
    """The lowest and highest possible score."""
