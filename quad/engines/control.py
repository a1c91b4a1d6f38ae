"""Keeping a chat's control tokens out of its messages, where they would forge turns."""

import re
from collections.abc import Callable, Iterable

from quad.engines.protocol import Message

_ZERO_WIDTH_SPACE = "\u200b"

# What any control token looks like, and what those of the common model families are.
BRACKETED = re.compile(r"<<?[^\s<>]{1,60}>>?|\[/?[A-Z_]{2,30}\]")
WELL_KNOWN = re.compile(
    r"<[|｜].*>|<.*[|｜]>|</?(s|think|bos|eos)>|<(start|end)_of_turn>|<</?SYS>>"
    r"|\[/?(INST|SYSTEM_PROMPT|THINK|TOOL_[A-Z]+|AVAILABLE_TOOLS)\]"
)


def defuse(messages: list[Message], tokens_in: Callable[[str], Iterable[str]]) -> list[Message]:
    """Put a zero-width space inside each control token, so that it is read as plain text."""
    defused: list[Message] = []
    for message in messages:
        text = message["content"]
        for token in sorted(set(tokens_in(text))):
            while len(token) > 1 and token in text:
                text = text.replace(token, token[0] + _ZERO_WIDTH_SPACE + token[1:])
        defused.append({"role": message["role"], "content": text})
    return defused


def bracketed_in(text: str) -> set[str]:
    """Every part of a text that is shaped like a control token."""
    found = set(BRACKETED.findall(text))
    return found | {f"<{each.strip('<>')}>" for each in found if each.startswith("<")}
