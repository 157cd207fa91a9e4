"""Guessing a text's next tokens from lines that it may copy. A guess saves passes, and never decides a token."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_START = -1
_SUREST = 0.93


class Guess(NamedTuple):
    token: int
    # That this guess and all before it are right.
    chance: float


def guesses(written: Sequence[int], lines: Sequence[Sequence[int]]) -> Iterator[Guess]:
    """What follows in the lines where they match the end of the text best. A longer match is surer to go on."""
    text, chance = [_START, *written], 1.0
    places = [(line, at) for line in ([_START, *line] for line in lines) for at in range(1, len(line))]
    while matches := [(length, line[at]) for line, at in places if (length := _shared_end(text, line, at))]:
        longest = max(matches)[0]
        following = Counter(token for length, token in matches if length == longest)
        token, count = following.most_common(1)[0]
        chance *= min(longest / (longest + 0.7), _SUREST) * count / following.total()
        yield Guess(token, chance)
        text.append(token)


def _shared_end(text: list[int], line: list[int], end: int) -> int:
    length = 0
    while length < min(len(text), end) and text[-1 - length] == line[end - 1 - length]:
        length += 1
    return length
