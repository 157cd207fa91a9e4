"""CAMI's tree of the things that can motivate a person."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Self, TypeAlias

import tomli_w
from pydantic import Field, model_validator

from .files import read_fields
from .labels import Engagement, Odds
from .locations import DATA
from .records import Line, Record

TopicPath: TypeAlias = tuple[str, ...]


class Topic(Record):
    path: tuple[Line, ...] = Field(min_length=1, max_length=3)
    about: Line = Field(min_length=1, max_length=80)
    description: Line = Field(min_length=1, max_length=400)

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def meaning(self) -> str:
        """The text that a reader compares a turn with."""
        return f"{self.name}: {self.about}. {self.description}"

    def as_toml(self) -> str:
        """An entry that can be appended to a tree's file."""
        return f"\n[[topic]]\n{tomli_w.dumps(self.model_dump(mode='json'))}"

    def __hash__(self) -> int:
        # Topics are looked up thousands of times a turn, and pydantic's own hash is slow.
        return hash(self.path)

    def __str__(self) -> str:
        return " > ".join(self.path)


class TopicTree(Record):
    format: Literal[1] = 1
    credit: str = ""
    topic: tuple[Topic, ...] = Field(min_length=1, max_length=300)

    @model_validator(mode="after")
    def _parents_come_first(self) -> Self:
        seen: set[TopicPath] = {()}
        for topic in self.topic:
            if topic.path in seen:
                raise ValueError(f"'{topic}' is listed twice")
            if topic.path[:-1] not in seen:
                raise ValueError(f"'{topic}' has no parent listed before it")
            seen.add(topic.path)
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.checked(read_fields(path), path)

    def as_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude={"topic"})) + "".join(map(Topic.as_toml, self.topic))

    def at(self, path: TopicPath) -> Topic:
        return next(topic for topic in self.topic if topic.path == path)

    def children(self, path: TopicPath = ()) -> list[Topic]:
        return [topic for topic in self.topic if topic.path[:-1] == path]

    def leaves(self, under: TopicPath = ()) -> list[Topic]:
        parents = {topic.path[:-1] for topic in self.topic}
        return [t for t in self.topic if t.path not in parents and t.path[: len(under)] == under]


@cache
def default_tree() -> TopicTree:
    return TopicTree.load(DATA / "topics.toml")


def share_under(path: TopicPath, leaves: Odds[Topic]) -> float:
    return sum(share for leaf, share in leaves.items() if leaf.path[: len(path)] == path)


def nearness(path: Sequence[str], motivation: TopicPath) -> Engagement:
    shared = max(depth for depth in range(4) if tuple(path[:depth]) == motivation[:depth])
    return Engagement(shared + 1)
