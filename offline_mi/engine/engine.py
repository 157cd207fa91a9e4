"""A GGUF chat model that batches every request waiting on it."""

import weakref
from pathlib import Path

import llama_cpp
import numpy as np

from ..vocabulary.costs import current_cost
from . import native
from .cache import Tokens
from .grammar import Grammar
from .jobs import Job
from .requests import Prompt, Sampling
from .sampling import Writing
from .scheduler import Scheduler
from .tokenizer import Tokenizer
from .weighing import weigh

_HISTORY_TOKENS = 2000
_CONVERSATION_CONTEXT_TOKENS = 8192
_SEQUENCES_PER_SESSION = 64
# llama.cpp's own limit.
_MOST_SEQUENCES = 256


def cache_tokens(context_tokens: int, sessions: int) -> int:
    """Sessions are seldom all at their longest together."""
    return max(context_tokens, context_tokens * sessions * 3 // 4)


def _history_tokens(weights: native.Weights, context_tokens: int) -> int:
    """A conversation keeps its history short, to stay quick. A larger context is for reading sessions whole."""
    wanted = _HISTORY_TOKENS if context_tokens <= _CONVERSATION_CONTEXT_TOKENS else context_tokens
    return min(wanted, context_tokens // 2, int(llama_cpp.llama_model_n_ctx_train(weights.model)) // 2)


class Engine:
    def __init__(
        self,
        path: Path,
        *,
        system: str | None = None,
        context_tokens: int = 4096,
        sessions: int = 1,
        gpu_layers: int = 0,
    ) -> None:
        weights = native.Weights(path, gpu_layers)
        self.tokenizer = Tokenizer(weights, system, _history_tokens(weights, context_tokens))
        # A pass can't be interrupted, so on a CPU it is kept short enough for Ctrl-C to feel prompt.
        batch = 512 if gpu_layers else 128 if sessions == 1 else 256
        sequences = min(_SEQUENCES_PER_SESSION * sessions, _MOST_SEQUENCES)
        # On a CPU flash attention writes more slowly, but it alone skips the cells of other sessions.
        flash_attention = bool(gpu_layers) or sessions > 1
        cache_type = native.cache_type(flash_attention)
        context = weights.new_context(
            n_ctx=cache_tokens(context_tokens, sessions),
            n_batch=batch,
            n_ubatch=batch,
            n_seq_max=sequences,
            n_outputs_max=sequences,
            # With one unified cache, a forked sequence shares its parent's cells.
            kv_unified=True,
            swa_full=True,
            type_k=cache_type,
            type_v=cache_type,
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
            if flash_attention
            else llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED,
        )
        self._scheduler = Scheduler(
            context, self.tokenizer.size, in_equal_runs=sessions > 1, can_rewind=weights.can_rewind
        )
        weakref.finalize(self._scheduler, weights.free_context, context).atexit = False

    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        current_cost().calls += 1
        known = self.tokenizer.prompt(prompt)
        writing = Writing(self.tokenizer, grammar, sampling)
        tokens = (*known.tokens, *writing.begin())
        if not writing.text:
            await self._scheduler.run(Job(tokens, known.marks, writing, sampling.limit, writing.guesses))
        return writing.text

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        current_cost().calls += 1
        known = self.tokenizer.prompt(prompt)

        async def logits_after(tokens: Tokens) -> np.ndarray:
            found: list[np.ndarray] = []
            await self._scheduler.run(Job(tokens, known.marks, lambda logits: found.append(logits.copy())))
            return found[0]

        odds = await weigh(grammar.texts, known.tokens, self.tokenizer, logits_after)
        return {text.decode(): share for text, share in odds.items()}

    async def preload(self, prompt: Prompt) -> None:
        known = self.tokenizer.prompt(prompt)
        await self._scheduler.run(Job(known.tokens[: known.marks.history], known.marks))

    def forget(self) -> None:
        """Empty the cache, between requests."""
        self._scheduler.forget()
