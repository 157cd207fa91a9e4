"""What an evaluator makes of one session, whichever kind of evaluator it is."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Literal, Protocol

from ..coding.volleys import ClientVolley, Volley
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Action, Talk
from ..vocabulary.profiles import BigFive, Profile
from ..vocabulary.records import Record
from ..vocabulary.topics import TopicPath

TRAITS = tuple(BigFive.model_fields)
EXPERIENCE = ("Outcome", "Alliance", "Depth", "Smoothness", "Positivity", "Arousal")

Part = Literal["persona", "motivation", "beliefs", "plans"]


class Stance(StrEnum):
    AGREES = "agrees"
    CONTRADICTS = "contradicts"
    NEITHER = "neither"


class Finding(Record):
    """How one of the client's turns stands to a part of the profile."""

    turn: int
    part: Part
    stance: Stance


class Reading(Record):
    volleys: tuple[Volley, ...]
    # The fine topic of each of the counselor's turns that has one, by its place in the dialogue.
    topics: dict[int, TopicPath]
    big_five: BigFive
    receptivity: float
    experience: dict[str, float]
    repeats: int
    # These two need a profile.
    findings: tuple[Finding, ...] = ()
    is_about_behavior: bool | None = None

    @property
    def client(self) -> list[ClientVolley]:
        return [volley for volley in self.volleys if isinstance(volley, ClientVolley)]

    def keeps_to(self, part: Part) -> bool | None:
        """Whether the session bears this part of the profile out. None if it never came up."""
        stances = {finding.stance for finding in self.findings if finding.part == part}
        # A person may outgrow a belief or change a plan, but a fact stays a fact.
        is_contradicted = part == "persona" and Stance.CONTRADICTS in stances
        return Stance.AGREES in stances and not is_contradicted if stances else None


class Evaluator(Protocol):
    def read(self, dialogue: Dialogue, profile: Profile | None) -> Reading: ...


def claims(volleys: tuple[Volley, ...], profile: Profile) -> Iterator[tuple[int, Part, tuple[str, ...]]]:
    """Each client turn, with each part of the profile that a turn of its kind should keep to."""
    for turn, volley in enumerate(volleys):
        if isinstance(volley, ClientVolley) and len(volley.text.split()) > 2:
            due: dict[Part, tuple[bool, tuple[str, ...]]] = {
                "persona": (True, profile.persona),
                "motivation": (volley.action is Action.ACKNOWLEDGE, (profile.motivation.text,)),
                "beliefs": (volley.talk is Talk.SUSTAIN, profile.beliefs),
                "plans": (volley.action is Action.PLAN, profile.plans),
            }
            yield from ((turn, part, statements) for part, (is_due, statements) in due.items() if is_due and statements)
