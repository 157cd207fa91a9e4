"""What callers ask of a language model. They await answers and never drive the engine."""

from dataclasses import dataclass
from typing import Protocol

from .grammar import Grammar


@dataclass(frozen=True)
class Prompt:
    """One message to the model, stable text first, so that no token is read twice.

    Its order is `preamble`, `head`, `history`, `aside`, `tail`. The preamble is the same in every session, the head
    in every turn, and the aside in every call of one turn. The oldest lines of a history too long are left out.
    `lead` is put in the model's mouth as the start of its answer.
    """

    head: str
    history: tuple[str, ...] = ()
    tail: str = ""
    lead: str = ""
    preamble: str = ""
    aside: str = ""
    # Whether this very prompt may be asked again in this turn, and so is cached whole.
    recurs: bool = False


@dataclass(frozen=True)
class Sampling:
    seed: int
    temperature: float = 0.8
    top_p: float = 0.9
    # After `enough` tokens, stop as soon as the grammar allows. At `limit`, fall back to where it last did.
    enough: int = 400
    limit: int = 400
    # Lines whose openings and longer phrases are not to be repeated.
    avoid: tuple[str, ...] = ()
    # Words not to use.
    stale_words: tuple[str, ...] = ()
    # How the text must start. Unlike a prompt's lead it is part of the text, and the grammar must allow it.
    opening: str = ""
    # Lines that the text is likely to copy from. They make it quicker to write, and no likelier to copy.
    likely: tuple[str, ...] = ()


class LanguageModel(Protocol):
    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        """A text that the grammar accepts, or an empty one if none was finished within the limit."""

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        """The probability of each text that a finite grammar accepts."""

    async def preload(self, prompt: Prompt) -> None:
        """Read the prompt's head and history ahead of need."""
