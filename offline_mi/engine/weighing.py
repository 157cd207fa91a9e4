"""The probability of each of a few texts, from as few passes as tell them apart."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from itertools import islice

import numpy as np

from ..vocabulary.labels import normalized
from .cache import Tokens
from .sampling import descending
from .tokenizer import Tokenizer

# A token that starts several texts gets a pass of its own if it is this likely. Otherwise they split it.
_WORTH_A_PASS = 0.05
_TOKENS_SEARCHED = 2000


async def weigh(
    texts: list[bytes], tokens: Tokens, tokenizer: Tokenizer, logits_after: Callable[[Tokens], Awaitable[np.ndarray]]
) -> dict[bytes, float]:
    async def among(tokens: Tokens, rests: list[bytes], mass: float) -> dict[bytes, float]:
        if len(rests) == 1 or mass < _WORTH_A_PASS:
            return dict.fromkeys(rests, mass / len(rests))
        forced = tokenizer.exactly(os.path.commonprefix(rests) or b"")
        # A final space belongs to the next word's token.
        while forced and tokenizer.piece(forced[-1]).endswith(b" "):
            forced = forced[:-1]
        skipped = b"".join(map(tokenizer.piece, forced))
        rests, tokens = [rest.removeprefix(skipped) for rest in rests], (*tokens, *forced)
        shares = _first_tokens(await logits_after(tokens), rests, tokenizer)
        pieces = [tokenizer.piece(token) for token in shares]
        branches = await asyncio.gather(
            *(
                among((*tokens, token), [r.removeprefix(piece) for r in rests if r.startswith(piece)], mass * share)
                for (token, share), piece in zip(shares.items(), pieces, strict=True)
            )
        )
        odds = {skipped + rest: 0.0 for rest in rests}
        for piece, branch in zip(pieces, branches, strict=True):
            for rest, share in branch.items():
                odds[skipped + piece + rest] += share
        return odds

    return await among(tokens, texts, 1.0)


def _first_tokens(logits: np.ndarray, texts: list[bytes], tokenizer: Tokenizer) -> dict[int, float]:
    """The tokens that can start one of the texts, with probabilities that sum to one."""
    starts = {text[:length] for text in texts for length in range(1, len(text) + 1)}
    order = descending(logits)
    allowed = [token for token in islice(order, _TOKENS_SEARCHED) if tokenizer.piece(token) in starts]
    allowed = allowed or [next(token for token in order if tokenizer.piece(token) in starts)]
    return normalized({token: float(np.exp(logits[token] - logits[allowed[0]])) for token in allowed})
