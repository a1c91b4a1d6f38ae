"""Drawing a token or a label, and ending a text, alike on every engine."""

import random
from collections.abc import Iterable


def draw(shares: list[float], temperature: float, draws: random.Random, top_p: float = 1) -> int:
    """The index of a share. With `top_p` below 1, the shares must be in falling order."""
    largest = max(shares)
    if temperature == 0:
        return shares.index(largest)
    weights = [(share / largest) ** (1 / temperature) for share in shares]
    point = draws.random() * top_p * sum(weights)
    for index, weight in enumerate(weights):
        if (point := point - weight) < 0:
            return index
    return shares.index(largest)


def first_stop(text: str, stops: Iterable[str]) -> int | None:
    return min((text.index(stop) for stop in stops if stop in text), default=None)
