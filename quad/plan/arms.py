"""The names of an experiment's arms and starting sides."""

from typing import Literal

Arm = Literal["control", "treatment"]
Direction = Literal["against", "for"]
ARMS: tuple[Arm, Arm] = ("control", "treatment")
DIRECTIONS: tuple[Direction, Direction] = ("against", "for")
