"""Proposing additions to a topic tree, as in CAMI's Table 15."""

from contextlib import suppress

from pydantic import ValidationError

from ..engine.grammar import json_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..readers.schemas import NewTopic
from ..vocabulary.prompts import render
from ..vocabulary.settings import seed_for
from ..vocabulary.topics import Topic, TopicTree

_TRIES_FOR_EACH = 3


async def propose_topics(model: LanguageModel, tree: TopicTree, parent: Topic, count: int, seed: int) -> list[Topic]:
    """Up to `count` topics to go under a parent, none with a name that the tree has."""
    proposed: list[Topic] = []
    for attempt in range(count * _TRIES_FOR_EACH):
        ask = render("counselor/new_topic", parent=parent.name, known=[*tree.children(parent.path), *proposed][-12:])
        sampling = Sampling(seed_for(seed, attempt), temperature=1.0, limit=120)
        if answer := await model.write(Prompt(ask), json_grammar("new_topic"), sampling):
            new = NewTopic.model_validate_json(answer)
            if new.name.lower() not in {topic.name.lower() for topic in (*tree.topic, *proposed)}:
                # A grammar can bound the number of words, but not cheaply their length.
                with suppress(ValidationError):
                    proposed.append(Topic(path=(*parent.path, new.name), about=new.about, description=new.description))
        if len(proposed) == count:
            break
    return proposed
