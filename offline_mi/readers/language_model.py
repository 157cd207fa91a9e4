"""A language model as the reader, as in the papers. Every answer is JSON under a grammar."""

import random
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from ..engine.grammar import json_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..vocabulary.dialogue import Dialogue, script
from ..vocabulary.labels import Move, Odds, Speaker, normalized
from ..vocabulary.prompts import phrases, render
from ..vocabulary.topics import Topic, TopicTree
from .questions import ACTION, CONDUCT, EMOTION, STATE, Label, Question
from .schemas import SCHEMAS, TopicProbabilities

_NO_TOPIC = "None"
_VOTED_ON: tuple[Question[Any], ...] = (STATE, ACTION, EMOTION)
ASKED_BY_A_CLIENT = (*_VOTED_ON, CONDUCT)


def _names(topics: Sequence[Topic]) -> list[str]:
    return list(dict.fromkeys(topic.name for topic in topics))


class ModelReader:
    """Readers with different `wording` put each question in other words, with the labels in another order.

    The labels of the `frequent` questions, and the `topics`, come before the conversation, and stay cached.
    """

    def __init__(
        self,
        model: LanguageModel,
        wording: int = 0,
        frequent: Sequence[Question[Any]] = _VOTED_ON,
        topics: Sequence[Topic] = (),
    ) -> None:
        self._model = model
        self._wording = wording
        self._defined = {question.field: phrases("labels")[question.field] for question in frequent}
        self._listed = list(topics)
        self._head = render(
            "reader/head", definitions=self._defined, topics=[*_names(topics), _NO_TOPIC] if topics else []
        )

    async def read(
        self, question: Question[Label], dialogue: Dialogue, among: Sequence[Label] | None = None
    ) -> Odds[Label]:
        labels = self._ordered(among or list(question.labels))
        ask = render(
            "reader/label",
            question=self._worded(question),
            labels=labels,
            definitions=None if question.field in self._defined else phrases("labels")[question.field],
        )
        odds = await self._weigh(self._prompt(dialogue, ask), question.field, sorted(labels))
        return {label: odds[label] for label in labels}

    async def topics(
        self, dialogue: Dialogue, speaker: Speaker, tree: TopicTree, among: Sequence[Topic]
    ) -> Odds[Topic]:
        names = _names(among)
        if list(among) == tree.children():
            ask = render("reader/topic_probabilities", speaker=speaker, topics=among)
            grammar = json_grammar("topic_probabilities", percent=names)
            answer = await self._model.write(self._prompt(dialogue, ask), grammar, Sampling(0, temperature=0))
            odds: Odds[str] = normalized(TopicProbabilities.model_validate_json(answer).percent)
        else:
            ask = render(
                "reader/topic", speaker=speaker, names=[] if list(among) == self._listed else [*names, _NO_TOPIC]
            )
            odds = await self._weigh(self._prompt(dialogue, ask), "topic", [*names, _NO_TOPIC])
        return {topic: odds[topic.name] for topic in among}

    async def speaks_to(self, dialogue: Dialogue, statement: str, besides: str | None = None) -> float:
        ask = render("reader/speaks_to", speaker=dialogue[-1].speaker, statement=statement)
        return (await self._weigh(self._prompt(dialogue, ask), "answer", ["yes", "no"]))["yes"]

    async def move(
        self, dialogue: Dialogue, tree: TopicTree, path: Sequence[Topic], among: Sequence[Move]
    ) -> Odds[Move]:
        ask = render("reader/move", path=path, moves=among, definitions=phrases("labels")["move"])
        odds = await self._weigh(self._prompt(dialogue, ask), "move", among)
        return {move: odds[move] for move in among}

    async def rank(self, dialogue: Dialogue, candidates: Sequence[str]) -> Sequence[float]:
        lettered = dict(zip(ascii_uppercase, candidates, strict=False))
        odds = await self._weigh(
            self._prompt(dialogue, render("reader/rank", candidates=lettered)), "best", list(lettered)
        )
        return [odds[letter] for letter in lettered]

    async def choose(self, dialogue: Dialogue, question: str, options: Sequence[str]) -> Odds[str]:
        ask = render("reader/choose", question=question, options=options)
        return await self._weigh(self._prompt(dialogue, ask), "best", options)

    async def preload(self, dialogue: Dialogue) -> None:
        await self._model.preload(Prompt("", script(dialogue), preamble=self._head))

    def _ordered(self, labels: Sequence[Label]) -> list[Label]:
        return random.Random(self._wording).sample(labels, len(labels)) if self._wording else list(labels)

    def _worded(self, question: Question[Any]) -> str:
        wordings: list[str] = phrases("questions")[question.name]
        return wordings[self._wording % len(wordings)]

    def _prompt(self, dialogue: Dialogue, ask: str) -> Prompt:
        # A client's last turn may be one draft of several, which must not be cached as history.
        settled = len(dialogue) - (dialogue[-1].speaker is Speaker.CLIENT)
        lines = script(dialogue)
        return Prompt("", lines[:settled], "".join(lines[settled:]) + ask, preamble=self._head)

    async def _weigh(self, prompt: Prompt, field: str, labels: Sequence[str]) -> dict[str, float]:
        odds = await self._model.weigh(prompt, json_grammar(field, **{field: labels}))
        return {getattr(SCHEMAS[field].model_validate_json(text), field): share for text, share in odds.items()}


class ModelJudge(ModelReader):
    """A judge of drafts. Its three questions come before the draft, so they are read once in a turn.

    The JSON field says which is being answered, so each vote adds only a few tokens to its draft's.
    """

    async def read(
        self, question: Question[Label], dialogue: Dialogue, among: Sequence[Label] | None = None
    ) -> Odds[Label]:
        *settled, draft = script(dialogue)
        sheet = [
            (each.field, self._worded(each), self._ordered([*each.labels.__members__.values()])) for each in _VOTED_ON
        ]
        prompt = Prompt("", tuple(settled), draft, preamble=self._head, aside=render("reader/sheet", questions=sheet))
        labels = sorted(among or question.labels)
        odds = await self._weigh(prompt, question.field, labels)
        return {label: odds[label] for label in labels}
