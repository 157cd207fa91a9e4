"""A turn's calls as the papers lay them out, with our wording, attempts and reply lengths, for others to run."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..client.debate import Miss, Writers
from ..client.masc import Client
from ..counselor.star import Counselor
from ..engine.grammar import Grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..readers.language_model import ModelReader
from ..session.casting import Casting
from ..vocabulary.dialogue import Dialogue, script
from ..vocabulary.labels import likeliest
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases, render
from ..vocabulary.settings import Settings
from .turns import Timed

# Calls made within this many turns of the event loop don't depend on each other, and are sent together.
_TICKS_IN_A_WAVE = 20


@dataclass(frozen=True)
class Call:
    prompt: Prompt
    grammar: Grammar
    # The text that we wrote, or the label that we chose.
    text: str
    opening: str = ""


Wave = list[Call]


class Tape:
    """Passes requests on to a model and keeps its answers. Rewound, it gives them again and keeps the requests."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._answers: dict[str, deque[asyncio.Future[Any]]] = defaultdict(deque)
        self._waves: list[Wave] | None = None
        self._wave_ends: asyncio.Future[None] | None = None

    async def write(self, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
        if self._waves is None:
            return str(await self._keep(grammar, self._model.write(prompt, grammar, sampling)))
        text = str(self._answers[grammar.pattern].popleft().result())
        await self._join_wave(Call(prompt, grammar, text, sampling.opening))
        return text

    async def weigh(self, prompt: Prompt, grammar: Grammar) -> dict[str, float]:
        if self._waves is None:
            return dict(await self._keep(grammar, self._model.weigh(prompt, grammar)))
        odds = dict(self._answers[grammar.pattern].popleft().result())
        await self._join_wave(Call(prompt, grammar, likeliest(odds)))
        return odds

    async def preload(self, prompt: Prompt) -> None:
        await self._model.preload(prompt)

    async def waves_of(self, agent: Client | Counselor, timed: Timed) -> list[Wave]:
        """The calls that an agent on this tape makes for the turn that was just recorded."""
        waves: list[Wave] = []
        self._waves = waves
        try:
            await agent.reply(timed.dialogue, timed.previous)
        finally:
            self._waves = None
            self._answers.clear()
        return waves

    def _keep(self, grammar: Grammar, request: Awaitable[Any]) -> asyncio.Future[Any]:
        self._answers[grammar.pattern].append(answer := asyncio.ensure_future(request))
        return answer

    async def _join_wave(self, call: Call) -> None:
        async def pass_time() -> None:
            for _ in range(_TICKS_IN_A_WAVE):
                await asyncio.sleep(0)

        assert self._waves is not None
        if not self._wave_ends or self._wave_ends.done():
            self._waves.append([])
            self._wave_ends = asyncio.ensure_future(pass_time())
        self._waves[-1].append(call)
        await self._wave_ends


class _PaperWriters(Writers):
    def seen_by(self, writer: int, drafts: Sequence[str]) -> Sequence[str]:
        """Each writer is shown the other writers' drafts, so each has a prompt of its own."""
        return [draft for other, draft in enumerate(drafts) if other != writer]

    def _laid_out(self, direction: str, misses: list[Miss], drafts: list[str]) -> tuple[str, str]:
        """As in MASC's Table E.2: the guidance, the others' drafts, the failure records, and then the instruction."""
        rest = render("client/drafts", drafts=drafts) + render("client/misses", misses=misses)
        return render("client/direction", direction=direction), rest + self._wording["revise"] * bool(drafts)


class _PaperReader(ModelReader):
    def _prompt(self, dialogue: Dialogue, ask: str) -> Prompt:
        """The task and its labels, the whole conversation, and last the form of the answer, as in MASC's Table E.3."""
        *history, last = script(dialogue)
        if any(mark in ask for mark in phrases("reader/paper")["depends_on_the_turn"]):
            return Prompt("", (*history, last), ask, preamble=render("reader/paper_head", task=""))
        return Prompt(
            "", tuple(history), last + phrases("reader/paper")["form"], preamble=render("reader/paper_head", task=ask)
        )


def paper_agents(settings: Settings, profile: Profile, tape: Tape) -> tuple[Client, Counselor]:
    casting = Casting(settings, lambda *_: tape)
    reader, method = _PaperReader(tape, frequent=()), settings.masc
    client = replace(
        casting.client(profile),
        writers=_PaperWriters(profile, method, [tape] * method.writers),
        reader=reader,
        judges=[_PaperReader(tape, wording, frequent=()) for wording in range(method.judges)],
    )
    counselor = casting.counselor(profile.behavior, profile.goal, with_person=False)
    return client, replace(counselor, reader=reader)
