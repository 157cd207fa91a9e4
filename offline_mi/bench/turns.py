"""Timing an agent over a conversation, stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import fmean
from typing import Any, Protocol, Self

import numpy as np

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..engine import native
from ..vocabulary.costs import Cost, ledger, stage
from ..vocabulary.dialogue import Dialogue, Turn, client_says, counselor_says
from ..vocabulary.records import Record

_READING_AHEAD = "reading ahead"


class Agent(Protocol):
    async def preload(self, dialogue: Dialogue) -> None: ...

    async def reply(self, dialogue: Dialogue, previous: Any) -> ClientTurn | CounselorTurn: ...


@dataclass(frozen=True)
class Timed:
    # What the agent was given, and what it answered.
    dialogue: Dialogue
    previous: Any
    turn: ClientTurn | CounselorTurn
    ahead: Cost
    seconds_in_llama: float

    @property
    def seconds(self) -> float:
        return self.turn.seconds + self.ahead.seconds

    @property
    def costs(self) -> dict[str, Cost]:
        return self.turn.costs | {_READING_AHEAD: self.ahead}


class Stage(Record):
    """Means per turn, and the spread of its seconds."""

    calls: float
    tokens_read: float
    tokens_reused: float
    tokens_written: float
    seconds: float
    median_seconds: float
    p95_seconds: float

    @classmethod
    def of(cls, costs: Sequence[Cost]) -> Self:
        median, p95 = np.quantile([cost.seconds for cost in costs], [0.5, 0.95]).tolist()
        means = {field.name: fmean(getattr(cost, field.name) for cost in costs) for field in fields(Cost)}
        return cls(**means, median_seconds=median, p95_seconds=p95)


class Run(Record):
    stages: dict[str, Stage]
    # What a typing person feels: the turn without the reading ahead.
    wait_seconds: float
    seconds: list[float]
    tokens_read: list[int]
    share_outside_llama: float

    @classmethod
    def of(cls, turns: Sequence[Timed]) -> Self:
        names = sorted(dict.fromkeys(name for t in turns for name in t.costs), key=lambda name: name == _READING_AHEAD)
        return cls(
            stages={name: Stage.of([timed.costs.get(name, Cost()) for timed in turns]) for name in names},
            wait_seconds=fmean(timed.turn.seconds for timed in turns),
            seconds=[timed.seconds for timed in turns],
            tokens_read=[round(sum(cost.tokens_read for cost in timed.costs.values())) for timed in turns],
            share_outside_llama=1 - sum(t.seconds_in_llama for t in turns) / sum(t.seconds for t in turns),
        )


class Conversation:
    """The agent's own replies make the history, as in a real session."""

    def __init__(self, agent: Agent, history: Dialogue = ()) -> None:
        self.turns: list[Timed] = []
        self._agent = agent
        self._dialogue = list(history)

    async def say(self, message: Turn) -> Timed:
        # The instructions are read before the clock starts, as that happens once in a session.
        await self._agent.preload(self._dialogue)
        heard, previous = [*self._dialogue, message], self.turns[-1].turn if self.turns else None
        in_llama = native.Clock.seconds
        turn = await self._agent.reply(heard, previous)
        said = client_says(turn.text, turn.state) if isinstance(turn, ClientTurn) else counselor_says(turn.text)
        self._dialogue = [*heard, said]
        with ledger() as ahead, stage(_READING_AHEAD):
            await self._agent.preload(self._dialogue)
        self.turns.append(Timed(heard, previous, turn, ahead[_READING_AHEAD], native.Clock.seconds - in_llama))
        return self.turns[-1]
