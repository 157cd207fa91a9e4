"""The trained network as a reader, and the three judges of the `fast` preset."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine.compute import compute
from ..vocabulary.costs import current_cost
from ..vocabulary.dialogue import Dialogue, said_by
from ..vocabulary.labels import Move, Odds, Speaker, Talk, normalized
from ..vocabulary.topics import Topic, TopicTree, default_tree, share_under
from . import heads, meaning, questions
from .merit import merit
from .network import Network
from .questions import Label, Question
from .turns import ClientLabels, CounselorLabels, state_before

# How much a speaker's last turns count toward their topic, the latest first.
_RECENCY = (0.7, 0.2, 0.1)

View = Callable[[Network, Dialogue], np.ndarray]


def in_context(network: Network, dialogue: Dialogue) -> np.ndarray:
    return network.logits(dialogue)


def alone(network: Network, dialogue: Dialogue) -> np.ndarray:
    return network.logits(dialogue[-1:])


def by_wording(network: Network, dialogue: Dialogue) -> np.ndarray:
    """A linear model of words and word pairs, which shares no weights with the encoder."""
    rows = heads.wording(dialogue[-1].text)
    logits = np.zeros(heads.WIDTH)
    columns = slice(heads.STATE.columns.start, heads.EMOTION.columns.stop)
    logits[columns] = network.weights["wording"][rows].sum(0) / len(rows) ** 0.5 + network.weights["wording_bias"]
    return logits


VIEWS: tuple[View, ...] = (in_context, alone, by_wording)


class TrainedReader:
    def __init__(self, network: Network, view: View = in_context) -> None:
        self._network = network
        self._view = view

    async def read(
        self, question: Question[Label], dialogue: Dialogue, among: Sequence[Label] | None = None
    ) -> Odds[Label]:
        odds = await self._ask(self._read, question, dialogue)
        return normalized({label: odds[label] for label in among or question.labels})

    async def topics(
        self, dialogue: Dialogue, speaker: Speaker, tree: TopicTree, among: Sequence[Topic]
    ) -> Odds[Topic]:
        leaves = await self._ask(self._leaves, said_by(speaker, dialogue[-2 * len(_RECENCY) :]), tree)
        return {topic: share_under(topic.path, leaves) for topic in among}

    async def speaks_to(self, dialogue: Dialogue, statement: str, besides: str | None = None) -> float:
        return float(await self._ask(meaning.speaks_to, self._network, dialogue[-1].text, statement, besides))

    async def move(
        self, dialogue: Dialogue, tree: TopicTree, path: Sequence[Topic], among: Sequence[Move]
    ) -> Odds[Move]:
        """Deeper where the client's words are, sideways if they are nearby or nowhere, out if they are far off."""
        leaves = await self._ask(self._leaves, [dialogue[-1].text], tree)
        interest = (await self.read(questions.TALK, dialogue))[Talk.CHANGE]
        here, nearby, anywhere = (share_under(at, leaves) for at in (path[-1].path, path[-1].path[:-1], ()))
        weights = {
            Move.STEP_INTO: here + (1 - anywhere) * interest,
            Move.SWITCH: nearby - here + (1 - anywhere) * (1 - interest) * 0.45,
            Move.STEP_OUT: anywhere - nearby + (1 - anywhere) * (1 - interest) * 0.55,
        }
        return normalized({move: weights[move] for move in among})

    async def rank(self, dialogue: Dialogue, candidates: Sequence[str]) -> Sequence[float]:
        merits = [await self._ask(merit, self._network, dialogue, candidate) for candidate in candidates]
        return list(heads.softmax(3 * np.array(merits)).tolist())

    async def preload(self, dialogue: Dialogue) -> None:
        """A turn takes milliseconds. Only the topics' descriptions are worth reading ahead."""
        await compute(meaning.topic_odds, self._network, "", default_tree())

    async def _ask(self, work: Callable[..., Any], *arguments: object) -> Any:
        current_cost().calls += 1
        return await compute(work, *arguments)

    def _read(self, question: Question[Any], dialogue: Dialogue) -> Odds[Any]:
        logits = self._view(self._network, dialogue)
        for head in (heads.NEXT_ACTION, heads.NEXT_EMOTION):
            if head.name == question.name:
                return head.odds(logits)
        if dialogue[-1].speaker is Speaker.CLIENT:
            labels = ClientLabels.of(self._network, logits, state_before(self._network, dialogue))
            return getattr(labels, question.name)  # type: ignore[no-any-return]
        return getattr(CounselorLabels.of(logits), "codes" if question is questions.CODE else question.name)  # type: ignore[no-any-return]

    def _leaves(self, texts: list[str], tree: TopicTree) -> dict[Topic, float]:
        recent = normalized(dict(zip(range(-1, -len(texts) - 1, -1), _RECENCY, strict=False)))
        readings = [(meaning.topic_odds(self._network, texts[at], tree), weight) for at, weight in recent.items()]
        return {leaf: sum(odds[leaf] * weight for odds, weight in readings) for leaf in tree.leaves()}
