"""The sequences in llama.cpp's cache: forking them, keeping prefixes, and making room.

Sequences are copied and deleted whole, because hybrid and recurrent models can't drop a suffix. Only a wrong guess
is taken back, and those models make none.
"""

from dataclasses import dataclass, field
from typing import Any

import llama_cpp

from .tokenizer import Marks

Tokens = tuple[int, ...]

_NO_MARKS = Marks(0, 0, 0, 0)


@dataclass(eq=False)
class Cells:
    """A run of cache cells, shared by the sequences forked from the one that reserved it."""

    count: int


@dataclass(eq=False)
class Sequence:
    id: int
    length: int = 0
    cells: set[Cells] = field(default_factory=set)
    # Of the prompt that a kept sequence is a prefix of.
    marks: Marks = _NO_MARKS


class Cache:
    def __init__(self, memory: Any, cells: int, sequences: int) -> None:
        self._memory = memory
        self._cells = cells
        self._free_ids = list(range(sequences))
        self._live: list[Sequence] = []
        # In order of last use.
        self._prefixes: dict[Tokens, Sequence] = {}

    def longest(self, tokens: Tokens) -> Tokens:
        """The longest cached prefix of these tokens."""
        found = [prefix for prefix in self._prefixes if tokens[: len(prefix)] == prefix]
        for prefix in sorted(found, key=len):
            self._prefixes[prefix] = self._prefixes.pop(prefix)
        return max(found, key=len, default=())

    def fork(self, prefix: Tokens, growth: int) -> Sequence | None:
        """A copy of a cached prefix with room to grow, or None if running sequences leave no room."""
        while not self._free_ids or self._cells_in_use() + growth > self._cells:
            oldest = next((other for other in self._prefixes if other != prefix), None)
            if oldest is None:
                return None
            self.release(self._prefixes.pop(oldest))
        sequence = Sequence(self._free_ids.pop(0))
        if prefix:
            parent = self._prefixes[prefix]
            llama_cpp.llama_memory_seq_cp(self._memory, parent.id, sequence.id, -1, -1)
            sequence.length, sequence.cells = parent.length, set(parent.cells)
        sequence.cells.add(Cells(growth))
        self._live.append(sequence)
        return sequence

    def extend(self, sequences: list[Sequence], count: int) -> None:
        """The first of these equal sequences has read more tokens, and the others take a share in its cells."""
        first, *others = sequences
        first.length += count
        for other in others:
            llama_cpp.llama_memory_seq_rm(self._memory, other.id, -1, -1)
            llama_cpp.llama_memory_seq_cp(self._memory, first.id, other.id, -1, -1)
            other.length, other.cells = first.length, other.cells | first.cells

    def rewind(self, sequence: Sequence, count: int) -> None:
        if count:
            sequence.length -= count
            llama_cpp.llama_memory_seq_rm(self._memory, sequence.id, sequence.length, -1)

    def keep(self, tokens: Tokens, sequence: Sequence, marks: Marks) -> None:
        """Keep a finished sequence for others to fork."""
        if marks.head < len(tokens) == marks.history:
            self._move_on(tokens, marks.head)
        if tokens in self._prefixes:
            self.release(self._prefixes.pop(tokens))
        sequence.marks = marks
        self._prefixes[tokens] = sequence

    def _move_on(self, tokens: Tokens, head: int) -> None:
        """A conversation has grown. What it no longer needs would only lengthen every attention pass."""
        earlier = sorted((prefix for prefix in self._prefixes if tokens[: len(prefix)] == prefix), key=len)
        directions = [
            prefix
            for prefix, kept in self._prefixes.items()
            if len(prefix) > kept.marks.history >= head and kept.marks.history < len(tokens) and prefix not in earlier
            if prefix[: kept.marks.history] == tokens[: kept.marks.history]
        ]
        # Its last two lengths stay, for an undo.
        for prefix in directions + [prefix for prefix in earlier if len(prefix) > head][:-2]:
            self.release(self._prefixes.pop(prefix))

    def drop_forks(self, wanted: list[Tokens]) -> None:
        """Free the prefixes that one stage's calls happened to share, unless the next stage's start with them."""
        for prefix, sequence in list(self._prefixes.items()):
            if len(prefix) not in sequence.marks and not any(tokens[: len(prefix)] == prefix for tokens in wanted):
                self.release(self._prefixes.pop(prefix))

    def clear(self) -> None:
        while self._prefixes:
            self.release(self._prefixes.popitem()[1])

    def release(self, sequence: Sequence) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence.id, -1, -1)
        self._live.remove(sequence)
        self._free_ids = sorted([*self._free_ids, sequence.id])

    def _cells_in_use(self) -> int:
        return sum(cells.count for cells in {cells for sequence in self._live for cells in sequence.cells})
