"""The sequences in llama.cpp's cache: forking them, keeping prefixes, and making room.

Sequences are copied and deleted whole, because hybrid and recurrent models can't drop a suffix.
"""

from dataclasses import dataclass, field
from typing import Any

import llama_cpp

Tokens = tuple[int, ...]


@dataclass(eq=False)
class Cells:
    """A run of cache cells, shared by the sequences forked from the one that reserved it."""

    count: int


@dataclass(eq=False)
class Sequence:
    id: int
    length: int = 0
    cells: list[Cells] = field(default_factory=list)
    stable: bool = False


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
            sequence.length, sequence.cells = parent.length, list(parent.cells)
        sequence.cells.append(Cells(growth))
        self._live.append(sequence)
        return sequence

    def keep(self, tokens: Tokens, sequence: Sequence, *, stable: bool) -> None:
        """Keep a finished sequence for others to fork."""
        if stable:
            # The conversation has moved on. Its old directions would only lengthen every attention pass.
            parent = self.longest(tokens[:-1])
            for old in [p for p, s in self._prefixes.items() if not s.stable and p[: len(parent)] == parent]:
                self.release(self._prefixes.pop(old))
            # Of its earlier lengths, only the head and the last two (for an undo) will be asked for again.
            for old in sorted((p for p in self._prefixes if tokens[: len(p)] == p), key=len)[1:-2]:
                self.release(self._prefixes.pop(old))
        if tokens in self._prefixes:
            self.release(self._prefixes.pop(tokens))
        sequence.stable = stable
        self._prefixes[tokens] = sequence

    def release(self, sequence: Sequence) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence.id, -1, -1)
        self._live.remove(sequence)
        self._free_ids = sorted([*self._free_ids, sequence.id])

    def _cells_in_use(self) -> int:
        return sum(cells.count for cells in {cells for sequence in self._live for cells in sequence.cells})
