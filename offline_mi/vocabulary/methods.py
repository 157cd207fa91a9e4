"""The client's and the counselor's method. Every baseline and ablation of the papers is a few settings of these."""

from typing import Any, Literal, TypeAlias

from pydantic import Field, model_validator

from .records import Record

# What the writers are told of the client, besides the behavior. Secrets are the motivation and the plans.
Briefing: TypeAlias = Literal["persona", "traits", "secrets", "actions", "reference"]


class Masc(Record):
    """The client's method. The defaults are the paper's."""

    writers: int = Field(3, ge=1, le=8)
    steps: int = Field(5, ge=1, le=10)
    # Without judges, the first writer's draft is said.
    judges: int = Field(3, ge=0, le=9)
    agreement: float = Field(2 / 3, ge=0, le=1)
    attempts: int = Field(3, ge=1, le=10)
    memory: int = Field(2, ge=0, le=4)
    # Whether a retry debates the last attempt's drafts, in place of starting afresh.
    debate_misses: bool = False
    # Whether one writer drafts before the rest do, the first good draft is said, and only a bad miss is retried.
    eager: bool = False
    # Whether the earlier steps' drafts are voted on too, for the record. It changes no reply.
    vote_every_step: bool = False
    briefing: tuple[Briefing, ...] = ("persona", "traits")
    # What sets each turn's state. With "nothing" the writers get no direction, and the turn is labelled afterwards.
    guided_by: Literal["rules", "schedule", "nothing"] = "rules"
    emotions: bool = True
    hints: bool = True


class Star(Record):
    """The counselor's method. The defaults are the paper's."""

    # "replay" says a real counselor's turns. "shared" also shows the client the real client's, in place of its own.
    speaks_by: Literal["strategies", "prompt", "rules", "replay", "shared"] = "strategies"
    infers_state: bool = True
    explores: Literal["walk", "search", "nothing"] = "walk"
    # Whether the model chooses only among the strategies that fit the moment.
    narrow_strategies: bool = False
    # Whether every call spells out the state and the topic's description.
    spelled_out: bool = True
    # Drafts written at once, shared among the strategies, whose best are joined for the candidate with both.
    # Zero writes one for each strategy and one for both.
    drafts: int = Field(0, ge=0, le=8)

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_sessions(cls, fields: Any) -> Any:
        """The first saved sessions had `moves_per_turn`, and one switch for all that sets `fast` apart."""
        if not isinstance(fields, dict) or "moves_per_turn" not in fields:
            return fields
        fast = {"explores": "search", "spelled_out": False} if fields.get("narrow_strategies") else {}
        return {name: value for name, value in fields.items() if name != "moves_per_turn"} | fast

    @property
    def replays(self) -> bool:
        return self.speaks_by in ("replay", "shared")


_ONE_DRAFT: dict[str, Any] = {"writers": 1, "steps": 1, "judges": 0, "memory": 0, "emotions": False}
_PROMPTED = _ONE_DRAFT | {"guided_by": "nothing", "hints": False}
_FORGETFUL = {"memory": 0, "debate_misses": False}

CLIENTS: dict[str, dict[str, Any]] = {
    "base": _PROMPTED | {"briefing": ()},
    "example": _PROMPTED | {"briefing": ("reference",)},
    "profile": _PROMPTED | {"briefing": ("persona", "secrets")},
    "proact": _PROMPTED | {"briefing": ("persona", "secrets", "actions")},
    "pro-dial": _PROMPTED | {"briefing": ("persona", "secrets", "actions", "reference")},
    "csf": _ONE_DRAFT | {"briefing": ("persona",), "hints": False},
    "schedule-st": _ONE_DRAFT | {"briefing": ("persona",), "hints": False, "guided_by": "schedule"},
    "cami": _ONE_DRAFT | {"briefing": ("persona",)},
    "masc": {},
    "masc-hetero": {},
    "masc-no-debate": {"writers": 1, "steps": 1, "debate_misses": False},
    "masc-no-voting": _FORGETFUL | {"judges": 0},
    "masc-no-memory": _FORGETFUL,
}
HETEROGENEOUS_MODELS = ("smollm3-3b", "smollm2-1.7b", "smollm2-360m")

_WITHOUT_STAR: dict[str, Any] = {"infers_state": False, "explores": "nothing"}

COUNSELORS: dict[str, dict[str, Any]] = {
    "base": _WITHOUT_STAR | {"speaks_by": "prompt"},
    "diir": _WITHOUT_STAR | {"speaks_by": "rules"},
    "cos": _WITHOUT_STAR,
    "cami-te": {"explores": "nothing"},
    "cami": {},
    "replay": _WITHOUT_STAR | {"speaks_by": "replay"},
    "shared": _WITHOUT_STAR | {"speaks_by": "shared"},
}
