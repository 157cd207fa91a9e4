"""What the scheduler is asked to run."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from ..vocabulary.costs import Cost, current_cost
from .cache import Tokens
from .guessing import Guess
from .tokenizer import Marks

# Given the logits after the tokens so far, the tokens to read next. None ends the job.
Continuation = Callable[[np.ndarray], list[int] | None]


@dataclass(eq=False)
class Job:
    """Tokens to read. Without a continuation they are a prefix, which is cached for others."""

    tokens: Tokens
    marks: Marks
    continuation: Continuation | None = None
    growth: int = 0
    # What the continuation is likely to give next.
    guesses: Callable[[], Iterable[Guess]] = tuple
    cost: Cost = field(default_factory=current_cost)
    done: asyncio.Future[None] = field(default_factory=asyncio.Future)
    unread: list[int] = field(default_factory=list)
    paid_for: int = 0

    @property
    def shareable(self) -> Tokens:
        # A job needs the logits of its last token, and the cache holds none.
        return self.tokens[:-1] if self.continuation else self.tokens

    @property
    def place(self) -> tuple[Tokens, int, bool]:
        """Jobs at the same place would get the same logits."""
        return self.tokens, len(self.unread), bool(self.continuation)
