"""Attention over the prefix tree, plugged into transformers' own layers.

Tokens of many prompts pass through the model side by side, as one row with no padding. Only
attention needs to know which token belongs to which prompt.
"""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from quad.engines.embedded.prefixes import Segment

IMPLEMENTATION = "quad_tree"


class Reading:
    """One pass over new segments. Each attends to its ancestors and to its own past."""

    def __init__(self, segments: list[Segment], layers: int) -> None:
        self._paths = [segment.path() for segment in segments]
        self._lengths = [len(segment.tokens) for segment in segments]
        self._layers = layers
        self._masks: list[Any] = []

    def __call__(self, layer: int, queries: Any, fresh: Any, scale: float) -> Any:
        parts = fresh.split(self._lengths, dim=2)
        if not self._masks:
            for path, part in zip(self._paths, parts, strict=True):
                segment, length = path[-1], part.shape[2]
                segment.keys_values = part.new_empty(self._layers, *part.shape)
                blocked = part.new_full((length, segment.start + length), -torch.inf)
                self._masks.append(blocked.triu_(segment.start + 1))
        attended = []
        for path, part, asked, mask in zip(
            self._paths, parts, queries.split(self._lengths, dim=1), self._masks, strict=True
        ):
            path[-1].keys_values[layer] = part
            keys, values = torch.cat([each.keys_values[layer] for each in path], dim=2)[:, None]
            attended.append(
                scaled_dot_product_attention(
                    asked[None], keys, values, mask, scale=scale, enable_gqa=True
                )[0].transpose(0, 1)
            )
        return torch.cat(attended)


class Writing:
    """Many replies growing a token at a time, each in its own row of one buffer."""

    def __init__(self, ends: list[Segment], room: int) -> None:
        self.positions = [end.start + len(end.tokens) for end in ends]
        self._column = max(self.positions)
        sample = ends[0].keys_values
        layers, _, heads, _, size = sample.shape
        self._buffer = sample.new_zeros(layers, 2, len(ends), heads, self._column + room, size)
        self._mask = sample.new_zeros(len(ends), 1, 1, self._column + room)
        for row, end in enumerate(ends):
            self._mask[row, ..., self.positions[row] : self._column] = -torch.inf
            for segment in end.path():
                span = slice(segment.start, segment.start + len(segment.tokens))
                self._buffer[:, :, row, :, span] = segment.keys_values

    def __call__(self, layer: int, queries: Any, fresh: Any, scale: float) -> Any:
        rows, seen = len(self.positions), self._column + 1
        held = self._buffer[layer, :, :rows, :, :seen]
        held[..., -1, :] = fresh.transpose(1, 2)
        # Query heads that share a key head go in as one short sequence, so keys are read once.
        grouped = queries.transpose(0, 1).reshape(rows, held.shape[2], -1, held.shape[-1])
        attended = scaled_dot_product_attention(
            grouped, held[0], held[1], self._mask[:rows, ..., :seen], scale=scale
        )
        return attended.reshape(rows, -1, held.shape[-1])

    def advance(self) -> None:
        self._column += 1
        self.positions = [position + 1 for position in self.positions]

    def drop(self, row: int) -> None:
        """The last row takes the place of this one."""
        last = len(self.positions) - 1
        if row != last:
            self._buffer[:, :, row] = self._buffer[:, :, last]
            self._mask[row] = self._mask[last]
            self.positions[row] = self.positions[last]
        self.positions.pop()


def _attend(
    module: Any, query: Any, key: Any, value: Any, _mask: Any, **options: Any
) -> tuple[Any, None]:
    step: Reading | Writing = options["quad_step"]
    return step(module.layer_idx, query[0], torch.cat([key, value]), options["scaling"])[None], None


AttentionInterface.register(IMPLEMENTATION, _attend)
