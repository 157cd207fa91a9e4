"""How a session is run."""

import hashlib
import secrets
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field

from .errors import InputError
from .methods import CLIENTS, COUNSELORS, HETEROGENEOUS_MODELS, Masc, Star
from .records import Record

DEFAULT_MODEL = "smollm3-3b"

Preset: TypeAlias = Literal["fast", "paper"]
Decider: TypeAlias = Literal["readers", "model"]

_PRESETS: dict[Preset, tuple[Decider, Masc, Star]] = {
    "fast": (
        "readers",
        Masc(writers=4, steps=1, attempts=2, debate_misses=True, eager=True),
        Star(explores="search", narrow_strategies=True, spelled_out=False, drafts=4),
    ),
    "paper": ("model", Masc(), Star()),
}


class Settings(Record):
    preset: Preset
    decide: Decider
    model: str = DEFAULT_MODEL
    # A heterogeneous ensemble: writers and judges take these models in turn. Empty means `model`.
    writer_models: tuple[str, ...] = ()
    judge_models: tuple[str, ...] = ()
    seed: int = Field(default_factory=lambda: secrets.randbelow(1_000_000))
    # The names of the two methods.
    client: str = "masc"
    counselor: str = "cami"
    masc: Masc
    star: Star

    @classmethod
    def of(cls, preset: Preset = "fast", client: str = "masc", counselor: str = "cami", **choices: Any) -> Self:
        """A preset, with any field of these settings or of either method changed. None changes nothing.

        What defines a baseline or an ablation outranks the choices, which apply to a whole study.
        """
        decide, masc, star = _PRESETS.get(preset, _PRESETS["fast"])
        chosen = {name: value for name, value in choices.items() if value is not None}
        client, counselor = _known("client", client, CLIENTS), _known("counselor", counselor, COUNSELORS)
        methods = {
            name: {field: chosen.pop(field, value) for field, value in method} | variant
            for name, method, variant in (("masc", masc, CLIENTS[client]), ("star", star, COUNSELORS[counselor]))
        }
        if client == "masc-hetero":
            chosen.setdefault("writer_models", HETEROGENEOUS_MODELS)
            if chosen.get("decide", decide) == "model":
                chosen.setdefault("judge_models", chosen["writer_models"])
        named = {"preset": preset, "decide": decide, "client": client, "counselor": counselor}
        return cls.checked(named | methods | chosen, "Settings")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys((self.model, *self.writer_models, *self.judge_models)))

    @property
    def context_tokens(self) -> int:
        """A model that also decides keeps a second copy of the conversation, under the judges' instructions."""
        return 8192 if self.decide == "model" or self.judge_models else 4096


def _known(side: str, name: str, methods: dict[str, Any]) -> str:
    """Names are taken as the papers spell them too, such as Pro+Dial and MASC-Homo."""
    spelled = name.strip().lower().replace("+", "-").replace("_", "-").removesuffix("-based").removesuffix("-homo")
    if spelled not in methods:
        raise InputError(f"No {side} method '{name}'. Choose from: {', '.join(methods)}.")
    return spelled


def seed_for(*circumstances: object) -> int:
    """A seed that depends on the moment alone, so that undoing, resuming and batching don't change it."""
    return int.from_bytes(hashlib.sha256(repr(circumstances).encode()).digest()[:8])
