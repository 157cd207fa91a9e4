"""The files in `grammars/`, compiled by outlines.

outlines builds each automaton over single bytes, not over a model's tokens. That takes milliseconds, serves
every model, and lets the sampler check only the likeliest tokens in place of masking the whole vocabulary.
"""

import json
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

from outlines_core import Index, Vocabulary

from ..vocabulary.locations import BUNDLED

_END = 0
_BYTES = Vocabulary(256, {bytes([byte]): [byte] for byte in range(256)})


class Grammar:
    def __init__(self, name: str, pattern: str) -> None:
        self.name = name
        self.pattern = pattern
        # outlines never leaves a state that matches, which would end all speech at its first full stop.
        self._index = Index(f"(?:{pattern})\\x00", _BYTES)
        self.start: int = self._index.get_initial_state()

    def after(self, state: int, text: bytes) -> int | None:
        """The state that a text leads to, or None if the grammar forbids it."""
        for byte in text:
            state = self._index.get_next_state(state, byte)
            if state is None or byte == _END:
                return None
        return state

    def accepts(self, state: int) -> bool:
        return self._index.get_next_state(state, _END) is not None

    def next_bytes(self, state: int) -> list[int]:
        return sorted(byte for byte in self._index.get_allowed_tokens(state) or () if byte != _END)

    def forced(self, state: int) -> tuple[bytes, int]:
        """The bytes that must come next, and the state after them."""
        text = bytearray()
        while not self.accepts(state) and len(choices := self.next_bytes(state)) == 1:
            text.append(choices[0])
            state = self._index.get_next_state(state, choices[0])
        return bytes(text), state

    @cached_property
    def texts(self) -> list[bytes]:
        """Every text of a finite grammar."""
        found, pending = [], [(b"", self.start)]
        while pending:
            text, state = pending.pop()
            if self.accepts(state):
                found.append(text)
            pending += [(text + bytes([b]), self._index.get_next_state(state, b)) for b in self.next_bytes(state)]
        return sorted(found)


@cache
def speech_grammar(name: str) -> Grammar:
    return Grammar(name, _source(f"{name}.regex"))


def json_grammar(name: str, **only: Sequence[str]) -> Grammar:
    """The grammar of a JSON schema, with the named fields narrowed to some labels (for a mapping, some keys)."""
    schema: dict[str, Any] = json.loads(_source(f"{name}.json"))
    for field, labels in only.items():
        values = schema["properties"][field].get("additionalProperties")
        keyed = {"type": "object", "required": labels, "properties": dict.fromkeys(labels, values)}
        schema["properties"][field] = keyed if values else {"type": "string", "enum": labels}
    return _compiled(name, json.dumps(schema))


@lru_cache(128)
def _compiled(name: str, schema: str) -> Grammar:
    from outlines.types import JsonSchema
    from outlines.types.dsl import to_regex

    return Grammar(name, to_regex(JsonSchema(schema, whitespace_pattern="")))


@cache
def _source(file: str) -> str:
    return (BUNDLED / "grammars" / file).read_text(encoding="utf-8")
