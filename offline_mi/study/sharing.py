"""Sessions that put the very same request to a model get one answer.

An ablation asks what the full method asks until they first differ. Sharing those answers saves the work, and keeps
the rounding of different batches out of the comparison.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

from ..engine.grammar import Grammar
from ..engine.requests import LanguageModel, Prompt, Sampling

Answer = TypeVar("Answer")

# Enough for one profile's sessions under every method.
_REMEMBERED = 20_000


class SharedModel:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._answers: dict[Hashable, Any] = {}
        self._under_way: dict[Hashable, asyncio.Event] = {}

    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        return await self._once(self._model.write, prompt, grammar, sampling)

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        return await self._once(self._model.weigh, prompt, grammar)

    async def preload(self, prompt: Prompt) -> None:
        await self._model.preload(prompt)

    async def _once(self, ask: Callable[..., Awaitable[Answer]], *request: Hashable) -> Answer:
        # Whoever asked first may be cancelled, and then the next one asks.
        while request in self._under_way:
            await self._under_way[request].wait()
        if request not in self._answers:
            self._under_way[request] = asyncio.Event()
            try:
                self._answers[request] = await ask(*request)
            finally:
                self._under_way.pop(request).set()
            if len(self._answers) > _REMEMBERED:
                del self._answers[next(iter(self._answers))]
        answer: Answer = self._answers[request]
        return answer
