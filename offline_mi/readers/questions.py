"""The decisions that the client and the counselor ask for, and the interface they ask through."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, Protocol, TypeVar

from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Action, Behavior, Code, Conduct, Emotion, Move, Odds, Speaker, State, Talk
from ..vocabulary.topics import Topic, TopicTree

Label = TypeVar("Label", bound=StrEnum)


@dataclass(frozen=True)
class Question(Generic[Label]):
    """A question about a conversation's last turn, with one of a set of labels as its answer."""

    name: str
    labels: type[Label]

    @property
    def field(self) -> str:
        return self.labels.__name__.lower()


STATE = Question("state", State)
ACTION = Question("action", Action)
EMOTION = Question("emotion", Emotion)
TALK = Question("talk", Talk)
BEHAVIOR = Question("behavior", Behavior)
CODE = Question("code", Code)
CONDUCT = Question("conduct", Conduct)
NEXT_ACTION = Question("next_action", Action)
NEXT_EMOTION = Question("next_emotion", Emotion)


class Judge(Protocol):
    async def read(
        self, question: Question[Label], dialogue: Dialogue, among: Sequence[Label] | None = None
    ) -> Odds[Label]:
        """The probability of each label, or of each of those named."""


class Reader(Judge, Protocol):
    async def topics(
        self, dialogue: Dialogue, speaker: Speaker, tree: TopicTree, among: Sequence[Topic]
    ) -> Odds[Topic]:
        """How far a speaker's recent words are about each topic. What is missing from 1 is about none of them."""

    async def speaks_to(self, dialogue: Dialogue, statement: str, besides: str | None = None) -> float:
        """The probability that the last turn speaks to a motivation, belief or plan, and not only to `besides`."""

    async def move(
        self, dialogue: Dialogue, tree: TopicTree, path: Sequence[Topic], among: Sequence[Move]
    ) -> Odds[Move]:
        """Where to go from the last topic of the path, given how the client took it."""

    async def rank(self, dialogue: Dialogue, candidates: Sequence[str]) -> Sequence[float]:
        """How good each candidate is as the counselor's next turn. The scores sum to 1."""

    async def preload(self, dialogue: Dialogue) -> None:
        """Read the conversation so far, ahead of the next question."""
