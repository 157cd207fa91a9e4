"""From a prompt to tokens, in the model's own chat template."""

from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from ..vocabulary.errors import ModelError
from .native import Weights
from .requests import Prompt

_MESSAGE = "@@MESSAGE@@"


class _Formatter(Jinja2ChatFormatter):
    @staticmethod
    def strftime_now(f: str) -> str:
        # Today's date in the prompt would make a seed give another conversation tomorrow.
        return date(2025, 7, 1).strftime(f)


class Marks(NamedTuple):
    """Where each part of a prompt ends. The tokens up to each are cached."""

    preamble: int
    head: int
    history: int
    aside: int


@dataclass(frozen=True)
class PromptTokens:
    tokens: tuple[int, ...]
    marks: Marks


class Tokenizer:
    def __init__(self, weights: Weights, system: str | None, history_limit: int) -> None:
        self._weights = weights
        self._history_limit = history_limit
        self.size: int = llama_cpp.llama_vocab_n_tokens(weights.vocab)
        self.piece = cache(weights.piece)
        self.plain = lru_cache(2048)(weights.tokenize)
        self._opening, self._closing = self._chat_frame(system)

    def ends(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._weights.vocab, token))

    def prompt(self, prompt: Prompt) -> PromptTokens:
        """Only the template's own text is read for special tokens, so nothing typed can end a message."""
        preamble = self._opening + self.plain(prompt.preamble)
        parts = [preamble, self.plain(prompt.head), self._recent(prompt.history), self.plain(prompt.aside)]
        rest = self.plain(prompt.tail) + self._closing + self.plain(prompt.lead)
        if prompt.recurs:
            parts[-1], rest = parts[-1] + rest[:-1], rest[-1:]
        return PromptTokens((*chain(*parts), *rest), Marks(*accumulate(map(len, parts))))

    def exactly(self, text: bytes) -> list[int]:
        """Tokens that spell these bytes, or none if the tokenizer would add to them."""
        tokens = self.plain(text.decode(errors="ignore"))
        return tokens if b"".join(map(self.piece, tokens)) == text else []

    def _recent(self, history: tuple[str, ...]) -> list[int]:
        """The lines that fit. Old lines go many at a time, because each cut means reading the rest again."""
        lines = [self._clipped(self.plain(line)) for line in history]
        first = total = 0
        for last, line in enumerate(lines):
            total += len(line)
            if total > self._history_limit:
                while total > self._history_limit // 3 and first < last:
                    total -= len(lines[first])
                    first += 1
        return [token for line in lines[first:] for token in line]

    def _clipped(self, line: list[int]) -> list[int]:
        half = self._history_limit // 4
        return line if len(line) <= 2 * half else line[:half] + line[-half:]

    def _chat_frame(self, system: str | None) -> tuple[list[int], list[int]]:
        """The tokens that the template puts before and after a user's message, with thinking off."""
        weights = self._weights
        template = llama_cpp.llama_model_chat_template(weights.model, None)
        if not template:
            raise ModelError(f"{weights.path} has no chat template. Use a chat or instruct model.")
        bos, eos = llama_cpp.llama_vocab_bos(weights.vocab), llama_cpp.llama_vocab_eos(weights.vocab)
        bos_text, eos_text = (weights.piece(t, special=True).decode() if t >= 0 else "" for t in (bos, eos))
        messages = [{"role": "system", "content": system}] if system else []
        messages.append({"role": "user", "content": _MESSAGE})
        try:
            formatter = _Formatter(template.decode(), eos_token=eos_text, bos_token=bos_text)
            before, after = formatter(messages=messages, enable_thinking=False).prompt.split(_MESSAGE)  # type: ignore[arg-type]
        except Exception as error:
            raise ModelError(f"The chat template of {weights.path} can't be used: {error}") from error
        opening = weights.tokenize(before, special=True)
        if llama_cpp.llama_vocab_get_add_bos(weights.vocab) and opening[:1] != [bos]:
            opening.insert(0, bos)
        return opening, weights.tokenize(after, special=True)
