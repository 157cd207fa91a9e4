"""How a session is run, and what a clinic configures."""

import hashlib
import secrets
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field

from .locations import home
from .records import Line, Record, read_fields

DEFAULT_MODEL = "smollm3-3b"

Preset: TypeAlias = Literal["fast", "paper"]
Decider: TypeAlias = Literal["readers", "model"]


class Masc(Record):
    """The client's method. The defaults are the paper's."""

    writers: int = Field(3, ge=1, le=8)
    steps: int = Field(5, ge=1, le=10)
    judges: int = Field(3, ge=1, le=9)
    agreement: float = Field(2 / 3, ge=0, le=1)
    attempts: int = Field(3, ge=1, le=10)
    memory: int = Field(2, ge=0, le=4)
    # Whether a retry debates the last attempt's drafts, in place of starting afresh.
    debate_misses: bool = False


class Star(Record):
    """The counselor's method. The defaults are the paper's."""

    # Whether the model chooses only among the strategies that fit the moment.
    narrow_strategies: bool = False
    # Drafts written at once, shared among the strategies, whose best are joined for the candidate with both.
    # Zero writes one for each strategy and one for both.
    drafts: int = Field(0, ge=0, le=8)
    # How far the walk may back out of the wrong part of the topic tree in one turn.
    moves_per_turn: int = Field(1, ge=1, le=4)


_PRESETS: dict[Preset, tuple[Decider, Masc, Star]] = {
    "fast": (
        "readers",
        Masc(writers=4, steps=1, attempts=2, debate_misses=True),
        Star(narrow_strategies=True, drafts=4, moves_per_turn=3),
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
    masc: Masc
    star: Star

    @classmethod
    def of(cls, preset: Preset = "fast", **choices: Any) -> Self:
        """A preset, with any field of these settings or of either method changed. None changes nothing."""
        decide, masc, star = _PRESETS.get(preset, _PRESETS["fast"])
        chosen = {name: value for name, value in choices.items() if value is not None}
        methods = {
            name: {field: chosen.pop(field, value) for field, value in method}
            for name, method in (("masc", masc), ("star", star))
        }
        return cls.checked({"preset": preset, "decide": decide} | methods | chosen, "Settings")

    @property
    def context_tokens(self) -> int:
        """A model that also decides keeps a second copy of the conversation, under the judges' instructions."""
        return 8192 if self.decide == "model" or self.judge_models else 4096


def seed_for(*circumstances: object) -> int:
    """A seed that depends on the moment alone, so that undoing, resuming and batching don't change it."""
    return int.from_bytes(hashlib.sha256(repr(circumstances).encode()).digest()[:8])


class Clinic(Record):
    """`settings.toml` in the home folder."""

    format: Literal[1] = 1
    crisis_line: Line = Field(
        "988 in the US and Canada (call or text), or a line near you at findahelpline.com", min_length=1
    )
    emergency_number: Line = Field("your local emergency number", min_length=1)
    # If given, the counselor takes only these behaviors.
    behaviors: tuple[Line, ...] = ()

    @classmethod
    def load(cls) -> Self:
        path = home() / "settings.toml"
        return cls.checked(read_fields(path), path) if path.exists() else cls()
