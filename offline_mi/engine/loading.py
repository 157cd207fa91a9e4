"""From a model's name to a running engine."""

from pathlib import Path
from weakref import WeakValueDictionary

from .catalogue import CatalogueModel, find_model
from .requests import LanguageModel

# Sessions that are open together share one engine, and so its memory and its batches.
_engines: WeakValueDictionary[tuple[Path, int], LanguageModel] = WeakValueDictionary()


def load_model(name: str, context_tokens: int) -> LanguageModel:
    """The engine for a catalogue name or a path. A catalogue model is pulled if it is not here yet."""
    from .engine import Engine

    model = find_model(name)
    path, system = (model.path, model.system) if isinstance(model, CatalogueModel) else (model, None)
    if isinstance(model, CatalogueModel) and not path.exists():
        from .pull import pull

        pull(model)
    key = path.resolve(), context_tokens
    engine = _engines.get(key) or Engine(path, system=system, context_tokens=context_tokens)
    _engines[key] = engine
    return engine
