"""What a session consists of: a header, and its exchanges."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..vocabulary.dialogue import Turn, client_says, counselor_says
from ..vocabulary.labels import Code
from ..vocabulary.profiles import Profile
from ..vocabulary.records import Line, Record
from ..vocabulary.rules import RuleBook
from ..vocabulary.settings import Settings
from ..vocabulary.topics import TopicTree

FORMAT = 2
MAX_TURNS = 50

Role = Literal["counselor", "client", "observer"]
Learner = Annotated[Line, Field(max_length=80), AfterValidator(lambda name: name or None)]


@cache
def this_version() -> str:
    return version("offline-mi")


def new_id() -> str:
    return f"{datetime.now():%Y%m%d}-{secrets.token_hex(3)}"


class Terms(Record):
    """What all the sessions of a study share."""

    seed: int = 0
    max_turns: int = Field(MAX_TURNS, ge=2, le=2000)
    until: Literal["motivated", "plan"] = "plan"
    # The settings before any method changes them, with checksums in place of the models' names.
    settings: dict[str, JsonValue]


class Header(Record):
    format: int = FORMAT
    version: str = Field(default_factory=this_version)
    id: str = Field(default_factory=new_id)
    started: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    # The part that the person plays.
    role: Role
    learner: Learner | None = None
    # In a test, feedback and hints are held until the debrief.
    is_test: bool = False
    # The first of the sessions that this one is a copy of, if it was made by going back.
    branched_from: str | None = None
    settings: Settings
    profile: Profile | None = None
    behavior: Line | None = Field(None, max_length=300)
    goal: Line | None = Field(None, max_length=300)
    tree: TopicTree | None = None
    rules: RuleBook | None = None
    terms: Terms | None = None
    # The SHA-256 of each model's file, in a study.
    checksums: dict[str, str] = Field(default_factory=dict)

    @property
    def family(self) -> str:
        return self.branched_from or self.id

    def belongs_to(self, learner: str | None) -> bool:
        return (self.learner or "").casefold() == " ".join((learner or "").split()).casefold()


class Exchange(Record):
    """What the person said, if anything, and the program's turns after it."""

    said: str | None = None
    # The codes of a trainee's message, kept so that their progress needs no session read again.
    codes: tuple[Code, ...] | None = None
    counselor: CounselorTurn | None = None
    client: ClientTurn | None = None

    @property
    def turns(self) -> list[Turn]:
        turns = [] if self.said is None else [(client_says if self.counselor else counselor_says)(self.said)]
        turns += [counselor_says(self.counselor.text)] if self.counselor else []
        return turns + ([client_says(self.client.text, self.client.state)] if self.client else [])


def dialogue_of(exchanges: Iterable[Exchange]) -> list[Turn]:
    return [turn for exchange in exchanges for turn in exchange.turns]
