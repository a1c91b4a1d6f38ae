"""A tree of the prompts read so far, so that a shared beginning is computed once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False, slots=True)
class Segment:
    """A run of tokens after its parent's. `keys_values` and `hidden` are None until computed.

    `keys_values` has the shape (layer, key or value, head, token, size).
    """

    tokens: list[int]
    start: int
    parent: "Segment | None"
    children: dict[int, "Segment"] = field(default_factory=dict)
    keys_values: Any = None
    hidden: Any = None
    last_used: int = 0

    def path(self) -> list["Segment"]:
        """From the first token to this segment's last."""
        path, segment = [], self
        while segment.parent is not None:
            path.append(segment)
            segment = segment.parent
        return path[::-1]

    def split(self, length: int) -> "Segment":
        """Give the first `length` tokens to a new parent, and return it."""
        assert self.parent is not None
        head = Segment(self.tokens[:length], self.start, self.parent, {self.tokens[length]: self})
        head.last_used = self.last_used
        if self.hidden is not None:
            # Copies, so that evicting one half frees its memory.
            head.keys_values = self.keys_values[..., :length, :].clone()
            self.keys_values = self.keys_values[..., length:, :].clone()
            head.hidden, self.hidden = self.hidden[:length], self.hidden[length:]
        self.parent.children[head.tokens[0]] = head
        self.tokens, self.start, self.parent = self.tokens[length:], self.start + length, head
        return head


class PrefixTree:
    def __init__(self, longest_segment: int) -> None:
        self._root = Segment([], 0, None)
        self._longest_segment = longest_segment
        self._clock = 0

    def add(self, prompts: list[list[int]]) -> list[tuple[Segment, int]]:
        """For each prompt, the segment that ends it and how many of its tokens are new."""
        self._clock += 1
        return [self._add(prompt) for prompt in prompts]

    def _add(self, prompt: list[int]) -> tuple[Segment, int]:
        segment, done, new = self._root, 0, 0
        while done < len(prompt):
            child = segment.children.get(prompt[done])
            if child is None:
                child = Segment(prompt[done : done + self._longest_segment], done, segment)
                segment.children[prompt[done]] = child
                new += len(child.tokens)
            elif (ahead := prompt[done : done + len(child.tokens)]) != child.tokens:
                differing = (i for i, token in enumerate(ahead) if token != child.tokens[i])
                child = child.split(next(differing, len(ahead)))
            segment, done = child, done + len(child.tokens)
            segment.last_used = self._clock
        return segment, new

    def _segments(self) -> Iterator[Segment]:
        stack = list(self._root.children.values())
        while stack:
            segment = stack.pop()
            yield segment
            stack.extend(segment.children.values())

    def uncomputed(self) -> list[Segment]:
        """Parents come before their children."""
        return [segment for segment in self._segments() if segment.hidden is None]

    def evict(self, tokens: int) -> None:
        """Drop the stalest segments until `tokens` remain, but none that the last `add` used."""
        segments = sorted(self._segments(), key=lambda each: (each.last_used, -each.start))
        held = sum(len(segment.tokens) for segment in segments)
        for segment in segments:
            if held <= tokens or segment.last_used == self._clock:
                return
            assert segment.parent is not None
            del segment.parent.children[segment.tokens[0]]
            held -= len(segment.tokens)
