"""Writing one text under a grammar, token by token."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..vocabulary.costs import current_cost
from .grammar import Grammar
from .guessing import Guess, guesses
from .requests import Sampling
from .tokenizer import Tokenizer

_TOP_K = 24
_OPENING_WORDS = 3
_PHRASE_WORDS = 5
_REPEAT_PENALTY = 12.0
# Tokens this far below the best allowed one would never be drawn, so the search stops there.
_NEGLIGIBLE = 8.0


def descending(logits: np.ndarray) -> Iterator[int]:
    """Token ids, likeliest first. The whole vocabulary is sorted only if the likely ones run out."""
    likely = logits > logits.max() - 12
    for part in (likely, None):
        ids = np.flatnonzero(~likely if part is None else part)
        yield from ids[np.argsort(-logits[ids], kind="stable")].tolist()


class Writing:
    def __init__(self, tokenizer: Tokenizer, grammar: Grammar, sampling: Sampling) -> None:
        self._tokenizer = tokenizer
        self._grammar = grammar
        self._sampling = sampling
        self._random = np.random.default_rng(sampling.seed)
        self._cost = current_cost()
        self._state = grammar.start
        self._bytes = b""
        self._tokens: list[int] = []
        self._accepted = 0
        self._repeats = _continuations(sampling.avoid)
        self._stale = {word.lower().encode() for word in sampling.stale_words}
        self._likely = [tokenizer.plain(f" {line}") for line in sampling.likely]

    @property
    def text(self) -> str:
        return self._bytes[: self._accepted].decode().strip()

    def begin(self) -> list[int]:
        """The tokens that the text must start with."""
        opening = self._tokenizer.exactly(self._sampling.opening.encode())
        for token in opening:
            self._take(token)
        return [*opening, *self._skip_forced()]

    def guesses(self) -> Iterator[Guess]:
        return islice(guesses(self._tokens, self._likely), max(self._sampling.limit - len(self._tokens), 0))

    def _skip_forced(self) -> list[int]:
        """Take what the grammar leaves no choice in. It is read in one batch, not written token by token."""
        forced, _ = self._grammar.forced(self._state)
        tokens = self._tokenizer.exactly(forced) if len(forced) > 1 else []
        for token in tokens:
            self._take(token)
        return tokens

    def __call__(self, logits: np.ndarray) -> list[int] | None:
        token = self._draw(logits)
        self._cost.tokens_written += 1
        if self._tokenizer.ends(token):
            return None
        self._take(token)
        forced = self._skip_forced()
        has_enough = len(self._tokens) >= self._sampling.enough and self._grammar.accepts(self._state)
        if has_enough or len(self._tokens) >= self._sampling.limit or not self._grammar.next_bytes(self._state):
            return None
        self._cost.tokens_read += len(forced)
        return [token, *forced]

    def _take(self, token: int) -> None:
        piece = self._tokenizer.piece(token)
        state = self._grammar.after(self._state, piece)
        assert state is not None
        self._state, self._bytes = state, self._bytes + piece
        self._tokens.append(token)
        if self._grammar.accepts(state):
            self._accepted = len(self._bytes)

    def _allows(self, token: int) -> bool:
        if self._tokenizer.ends(token):
            return self._grammar.accepts(self._state)
        piece = self._tokenizer.piece(token)
        return bool(piece) and self._grammar.after(self._state, piece) is not None

    def _draw(self, logits: np.ndarray) -> int:
        said = tuple(self._bytes.lower().split())
        repeats = self._repeats.get(said[1 - _PHRASE_WORDS :], ())
        scores: dict[int, float] = {}
        best = -np.inf
        for token in descending(logits):
            if len(scores) == _TOP_K or logits[token] < best - _NEGLIGIBLE:
                break
            if self._allows(token):
                piece = self._tokenizer.piece(token).lower()
                is_repeat = piece.strip() in self._stale or (
                    len(piece) > 1 and any(word.startswith(piece) for word in repeats)
                )
                scores[token] = float(logits[token]) - _REPEAT_PENALTY * is_repeat
                best = max(best, scores[token])
        tokens = sorted(scores, key=scores.__getitem__, reverse=True)
        if not self._sampling.temperature:
            return tokens[0]
        weights = np.exp((np.array([scores[token] for token in tokens]) - best) / self._sampling.temperature)
        totals = np.cumsum(weights)
        nucleus = totals[np.searchsorted(totals, self._sampling.top_p * totals[-1])]
        return tokens[int(np.searchsorted(totals, self._random.random() * nucleus))]


def _continuations(lines: tuple[str, ...]) -> dict[tuple[bytes, ...], set[bytes]]:
    """For the words so far, the next words that would repeat a line's opening or one of its phrases."""
    following = defaultdict(set)
    for line in lines:
        said = line.encode().lower().split()
        spans = [(0, _OPENING_WORDS), *((start, start + _PHRASE_WORDS) for start in range(len(said)))]
        for start, end in spans:
            if end <= len(said):
                following[tuple(said[start : end - 1])].add(b" " + said[end - 1])
    return following
