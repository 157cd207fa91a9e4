"""From a model's name to a running engine."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from ..vocabulary.errors import ModelError
from .catalogue import CatalogueModel, find_model
from .gguf_file import check_gguf
from .grammar import Grammar
from .requests import Prompt, Sampling

if TYPE_CHECKING:
    from .engine import Engine
    from .placement import Placement

_loader = ThreadPoolExecutor(1, "loading")


class LoadingModel:
    """An engine that loads in the background, so that a person can start to type. Requests wait for it."""

    def __init__(self, path: Path, system: str | None, context_tokens: int, sessions: int) -> None:
        from .engine import Engine, cache_tokens
        from .placement import place

        check_gguf(path)
        promised = sum(other.placement.memory_bytes for other in _models.values() if not other._loading.done())
        self.placement: Placement = place(path, cache_tokens(context_tokens, sessions), promised)
        self._loading: Future[Engine] = _loader.submit(
            Engine,
            path,
            system=system,
            context_tokens=context_tokens,
            sessions=sessions,
            gpu_layers=self.placement.gpu_layers,
        )

    async def engine(self) -> "Engine":
        if not self._loading.done():
            await asyncio.shield(asyncio.wrap_future(self._loading))
        return self._loading.result()

    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        return await (await self.engine()).write(prompt, grammar, sampling)

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        return await (await self.engine()).weigh(prompt, grammar)

    async def preload(self, prompt: Prompt) -> None:
        await (await self.engine()).preload(prompt)


# Sessions that are open together share one engine, and so its memory and its batches.
_models: WeakValueDictionary[tuple[Path, int, int], LoadingModel] = WeakValueDictionary()
_opening = threading.Lock()


def model_file(name: str) -> Path:
    """The file for a catalogue name or a path. A catalogue model is pulled if it is not here yet."""
    model = find_model(name)
    if not isinstance(model, CatalogueModel):
        return model
    if not model.path.exists():
        from .pull import pull

        pull(model)
    return model.path


def load_model(name: str, context_tokens: int, sessions: int = 1) -> LoadingModel:
    """A chat model, with room for this many sessions at once."""
    model = find_model(name)
    if isinstance(model, CatalogueModel) and not model.chats:
        raise ModelError(f"{model.name} is part of the evaluator, and can't write. Run `offline-mi models list`.")
    path, system = model_file(name), model.system if isinstance(model, CatalogueModel) else None
    key = path.resolve(), context_tokens, sessions
    with _opening:
        loading = _models[key] = _models.get(key) or LoadingModel(path, system, context_tokens, sessions)
    return loading


def devices_in_use() -> list[str]:
    return sorted({model.placement.device for model in _models.values()})
