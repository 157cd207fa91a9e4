"""Timing the client and the counselor over a fixed, model-written conversation."""

import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import fields
from statistics import fmean
from typing import Any

import psutil

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..engine import native
from ..engine.grammar import speech_grammar
from ..engine.loading import load_model
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..session.background import finish
from ..session.casting import Casting
from ..vocabulary.costs import Cost, ledger, stage
from ..vocabulary.dialogue import Dialogue, Turn, client_says, counselor_says, script
from ..vocabulary.labels import State
from ..vocabulary.locations import DATA
from ..vocabulary.profile_files import load_profile
from ..vocabulary.prompts import render
from ..vocabulary.records import Record, read_fields
from ..vocabulary.settings import Settings

_READING_AHEAD = "reading ahead"

Costs = dict[str, Cost]


class Run(Record):
    stages: Costs
    wait_seconds: float
    seconds: list[float]
    tokens_read: list[int]

    @classmethod
    def of(cls, turns: list[Costs]) -> "Run":
        names = dict.fromkeys(name for turn in turns for name in turn)
        stages = {
            name: Cost(
                *(fmean(getattr(turn.get(name, Cost()), field.name) for turn in turns) for field in fields(Cost))
            )
            for name in names
        }
        return cls(
            stages=stages,
            wait_seconds=sum(cost.seconds for name, cost in stages.items() if name != _READING_AHEAD),
            seconds=[sum(cost.seconds for cost in turn.values()) for turn in turns],
            tokens_read=[round(sum(cost.tokens_read for cost in turn.values())) for turn in turns],
        )


class Results(Record):
    model: str
    device: str
    seconds_per_turn: dict[str, float]
    runs: dict[str, Run]
    peak_memory_gb: float


class _PlainCounselor:
    """One unchecked reply, with no state, topic, strategy or ranking."""

    def __init__(self, model: LanguageModel, behavior: str) -> None:
        self._model = model
        self._head = render("counselor/plain", behavior=behavior)

    async def preload(self, dialogue: Dialogue) -> None:
        await self._model.preload(Prompt(self._head, script(dialogue)))

    async def reply(self, dialogue: Dialogue, previous: object) -> CounselorTurn:
        prompt = Prompt(self._head, script(dialogue), lead="Counselor:")
        with ledger() as costs, stage("reply"):
            text = await self._model.write(prompt, speech_grammar("speech"), Sampling(len(dialogue), limit=88))
        return CounselorTurn(text=text, state=State.PRECONTEMPLATION, costs=costs)


async def _converse(
    preload: Callable[[Dialogue], Awaitable[None]],
    reply: Callable[[Dialogue, Any], Awaitable[ClientTurn | CounselorTurn]],
    messages: list[Turn],
) -> Run:
    """The instructions are read before the clock starts, as that happens once in a session."""
    dialogue: list[Turn] = []
    turn, turns = None, []
    await preload(dialogue)
    for message in messages:
        turn = await reply([*dialogue, message], turn)
        dialogue += [
            message,
            client_says(turn.text, turn.state) if isinstance(turn, ClientTurn) else counselor_says(turn.text),
        ]
        with ledger() as ahead, stage(_READING_AHEAD):
            await preload(dialogue)
        turns.append(turn.costs | ahead)
    return Run.of(turns)


def _run_preset(settings: Settings, turns: int, progress: Callable[[str], None]) -> dict[str, Run]:
    lines = read_fields(DATA / "bench.toml")
    profile, casting, preset = load_profile(lines["profile"]), Casting(settings), settings.preset
    asked, told = (
        [counselor_says(line) for line in lines["counselor"]],
        [client_says(line) for line in lines["client"]],
    )
    agents: dict[str, tuple[Any, list[Turn]]] = {
        preset: (casting.client(profile), asked),
        f"counselor_{preset}": (casting.counselor(profile.behavior, profile.goal, with_person=False), told),
    }
    if preset == "fast":
        agents["counselor_plain"] = (
            _PlainCounselor(load_model(settings.model, settings.context_tokens), profile.behavior),
            told,
        )
    runs = {}
    for name, (agent, messages) in agents.items():
        progress(f"Timing {name}, {min(turns, len(messages))} turns.")
        runs[name] = finish(_converse(agent.preload, agent.reply, messages[:turns]))
    return runs


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(turns: Mapping[Any, int], choices: dict[str, Any], progress: Callable[[str], None]) -> Results:
    """`turns` says how many to time in each preset."""
    runs: dict[str, Run] = {}
    for preset, count in turns.items():
        runs |= _run_preset(Settings.of(preset, **choices), count, progress)
    return Results(
        model=Settings.of(**choices).model,
        device="GPU" if native.has_gpu() else f"CPU, {native.thread_count()} threads",
        seconds_per_turn={name: fmean(run.seconds) for name, run in runs.items()},
        runs=runs,
        peak_memory_gb=_peak_bytes() / 1e9,
    )
