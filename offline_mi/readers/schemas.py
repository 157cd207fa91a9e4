"""The shape of every decision that a language model gives. `python -m offline_mi.readers.schemas` writes them out."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, create_model

from ..vocabulary.labels import Action, Behavior, Code, Conduct, Emotion, Move, State, Strategy, Talk
from ..vocabulary.locations import BUNDLED


class TopicProbabilities(BaseModel):
    # outlines ignores a number's minimum and maximum, so the values are listed.
    percent: dict[str, Literal[0, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100]]


class Strategies(BaseModel):
    first: Strategy
    second: Strategy


class NewTopic(BaseModel):
    name: Annotated[str, Field(pattern=r"^[A-Z][A-Za-z]+( [A-Za-z]+){0,2}$")]
    about: Annotated[str, Field(pattern=r"^[a-z]+( [a-z]+){0,9}$")]
    description: Annotated[str, Field(pattern=r"^[A-Z][a-z]*(,? [A-Za-z'-]+){4,30}\.$")]


class InducedRule(BaseModel):
    when: Annotated[str, Field(pattern=r"^the client(,? [a-z'-]+){2,20}$")]
    then: Annotated[str, Field(pattern=r"^[a-z]+(,? [a-z'-]+){2,24}$")]


_Sentence = Annotated[str, Field(pattern=r"^You[a-z']* [A-Za-z0-9 ,'$%-]+\.$")]


class ProfileDraft(BaseModel):
    name: Annotated[str, Field(pattern=r"^[A-Z][a-z]+$")]
    age: Annotated[str, Field(pattern=r"^([1-9][0-9])?$")]
    # Under the name "behavior" a model writes "smokes a pack a day", which doesn't follow "your".
    habit_as_one_noun: Annotated[str, Field(pattern=r"^[a-z]+( [a-z]+){0,2}$")]
    goal: Annotated[str, Field(pattern=r"^[a-z]+( [a-z]+){0,5}$")]
    persona: Annotated[list[_Sentence], Field(min_length=3, max_length=6)]
    motivation: _Sentence
    beliefs: Annotated[list[_Sentence], Field(min_length=1, max_length=2)]
    plans: Annotated[list[_Sentence], Field(min_length=1, max_length=2)]
    voice: _Sentence
    receptivity: Literal[1, 2, 3, 4, 5]


def _one_field(name: str, kind: object) -> type[BaseModel]:
    return create_model(name.title().replace("_", ""), **{name: (kind, ...)})  # type: ignore[call-overload, no-any-return]


_LABELS = (State, Action, Emotion, Talk, Behavior, Code, Conduct, Move)
SCHEMAS: dict[str, type[BaseModel]] = {
    **{labels.__name__.lower(): _one_field(labels.__name__.lower(), labels) for labels in _LABELS},
    "topic": _one_field("topic", str),
    "best": _one_field("best", str),
    "answer": _one_field("answer", Literal["yes", "no"]),
    "topic_probabilities": TopicProbabilities,
    "strategies": Strategies,
    "new_topic": NewTopic,
    "rule": InducedRule,
    "profile": ProfileDraft,
}


def schema_file(name: str) -> str:
    return json.dumps(SCHEMAS[name].model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    for name in SCHEMAS:
        (BUNDLED / "grammars" / f"{name}.json").write_text(schema_file(name), encoding="utf-8")
