"""Who a simulated client is."""

import difflib
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from .dialogue import Turn
from .labels import State
from .records import Line, Record
from .topics import default_tree

# The writer reads the profile on every turn, so it has to fit the context beside the conversation.
MAX_PROFILE_CHARACTERS = 5000

Statement = Annotated[Line, Field(min_length=1, max_length=500)]
Level = Annotated[Literal["high", "low"], BeforeValidator(lambda level: str(level).strip().lower())]
AnyCaseState = Annotated[State, BeforeValidator(lambda state: str(state).strip().capitalize())]


class Motivation(Record):
    topic: tuple[str, ...]
    text: Statement

    @field_validator("topic", mode="before")
    @classmethod
    def _find_in_tree(cls, topic: Any) -> tuple[str, ...]:
        """Accept a fine topic's path or its name alone, in any letter case."""
        names = [str(name).strip().lower() for name in (topic if isinstance(topic, list | tuple) else [topic])]
        leaves = default_tree().leaves()
        for leaf in leaves:
            if names in ([name.lower() for name in leaf.path], [leaf.name.lower()]):
                return leaf.path
        by_name = {leaf.name.lower(): leaf for leaf in leaves}
        close = difflib.get_close_matches("".join(names[-1:]), by_name, n=1)
        hint = f"Did you mean {by_name[close[0]]}?" if close else "Run `offline-mi topics list`."
        raise ValueError(f"{topic!r} is not a fine topic of the tree. {hint}")


class BigFive(Record):
    openness: Level
    conscientiousness: Level
    extraversion: Level
    agreeableness: Level
    neuroticism: Level


class Profile(Record):
    format: Literal[1] = 1
    credit: Line = ""
    id: str = Field(pattern=r"^\w[\w.-]{0,63}$")
    name: Line = Field(default="Client", min_length=1, max_length=40)
    age: int | None = Field(default=None, ge=1, le=120)
    behavior: Statement
    goal: Statement
    referral: Line = ""
    receptivity: int = Field(ge=1, le=5)
    initial_state: AnyCaseState = State.PRECONTEMPLATION
    final_state: AnyCaseState = State.PREPARATION
    persona: tuple[Statement, ...]
    beliefs: tuple[Statement, ...] = ()
    excuses: tuple[Statement, ...] = ()
    # What the client lets on about the motivation before it is earned, from the vaguest to the plainest.
    hints: tuple[Statement, ...] = Field((), max_length=3)
    plans: tuple[Statement, ...] = ()
    voice: Line = ""
    style: tuple[Statement, ...] = ()
    suicidal_talk: bool = False
    motivation: Motivation
    big_five: BigFive | None = None
    # A real session with this client, which some baselines and measures need.
    reference: tuple[Turn, ...] = Field((), max_length=2000)

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.final_state.stage < self.initial_state.stage:
            raise ValueError("final_state comes before initial_state")
        size = len(
            "".join((*self.persona, *self.beliefs, *self.excuses, *self.hints, *self.plans, *self.style, self.voice))
        )
        if size > MAX_PROFILE_CHARACTERS:
            raise ValueError(f"the profile has {size:,} characters; the limit is {MAX_PROFILE_CHARACTERS:,}")
        return self
