"""A GGUF chat model that batches every request waiting on it."""

import weakref
from pathlib import Path

import llama_cpp
import numpy as np

from ..vocabulary.costs import current_cost
from . import native
from .cache import Tokens
from .grammar import Grammar
from .requests import Prompt, Sampling
from .sampling import Writing
from .scheduler import MAX_SEQUENCES, Job, Scheduler
from .tokenizer import Tokenizer
from .weighing import weigh

HISTORY_TOKENS = 2000
# The longest run of tokens that a grammar can force after the limit is reached.
_FORCED_SLACK = 16


class Engine:
    def __init__(self, path: Path, *, system: str | None = None, context_tokens: int = 4096) -> None:
        self.on_gpu = native.has_gpu()
        weights = native.Weights(path, gpu_layers=-1 if self.on_gpu else 0)
        history = min(HISTORY_TOKENS, context_tokens // 2, llama_cpp.llama_model_n_ctx_train(weights.model) // 2)
        self.tokenizer = Tokenizer(weights, system, history)
        # A pass can't be interrupted, so on a CPU it is kept short enough for Ctrl-C to feel prompt.
        batch = 512 if self.on_gpu else 128
        context = weights.new_context(
            n_ctx=context_tokens,
            n_batch=batch,
            n_ubatch=batch,
            n_seq_max=MAX_SEQUENCES,
            n_outputs_max=MAX_SEQUENCES,
            # With one unified cache, a forked sequence shares its parent's cells.
            kv_unified=True,
            swa_full=True,
            # On a CPU it reads a tenth faster, but writes up to a third slower late in a session.
            flash_attn_type=llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
            if self.on_gpu
            else llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED,
        )
        self._scheduler = Scheduler(context, self.tokenizer.size)
        weakref.finalize(self._scheduler, weights.free_context, context).atexit = False

    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        current_cost().calls += 1
        known = self.tokenizer.prompt(prompt)
        writing = Writing(self.tokenizer, grammar, sampling)
        tokens = (*known.tokens, *writing.begin())
        if not writing.text:
            await self._scheduler.run(Job(tokens, known.stable, writing, sampling.limit + _FORCED_SLACK))
        return writing.text

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        current_cost().calls += 1
        known = self.tokenizer.prompt(prompt)

        async def logits_after(tokens: Tokens) -> np.ndarray:
            found: list[np.ndarray] = []
            await self._scheduler.run(Job(tokens, known.stable, lambda logits: found.append(logits.copy())))
            return found[0]

        odds = await weigh(grammar.texts, known.tokens, self.tokenizer, logits_after)
        return {text.decode(): share for text, share in odds.items()}

    async def preload(self, prompt: Prompt) -> None:
        known = self.tokenizer.prompt(prompt)
        await self._scheduler.run(Job(known.tokens[: known.stable[-1]], known.stable))
