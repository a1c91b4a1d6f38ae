"""The probabilities of labels, from the probabilities of tokens."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

Tokens = tuple[int, ...]


def forks(spellings: Mapping[Tokens, str], before: Tokens = ()) -> Iterator[Tokens]:
    """The beginnings of a reply after which its label is still open, as "1" is before "10"."""
    if len(set(spellings.values())) > 1 or not before:
        yield before
        for token, rest in _by_first_token(spellings).items():
            yield from forks(rest, (*before, token))


def weights(
    spellings: Mapping[Tokens, str], chance: Callable[[Tokens, int], float], before: Tokens = ()
) -> dict[str, float]:
    """Each label's probability over its spellings, given `chance(fork, next token)`."""
    if len(labels := set(spellings.values())) == 1 and before:
        return {labels.pop(): 1.0}
    found: defaultdict[str, float] = defaultdict(float)
    remainder = 1.0
    for token, rest in _by_first_token(spellings).items():
        remainder -= (step := chance(before, token))
        for label, weight in weights(rest, chance, (*before, token)).items():
            found[label] += step * weight
    if () in spellings:
        found[spellings[()]] += max(remainder, 0.0)
    return found


def _by_first_token(spellings: Mapping[Tokens, str]) -> dict[int, dict[Tokens, str]]:
    groups: defaultdict[int, dict[Tokens, str]] = defaultdict(dict)
    for tokens, label in spellings.items():
        if tokens:
            groups[tokens[0]][tokens[1:]] = label
    return groups
