"""The simulated client: MASC's Algorithm 1."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.compute import compute
from ..readers.network import Network
from ..readers.questions import Judge, Reader
from ..vocabulary.costs import ledger, stage
from ..vocabulary.dialogue import Dialogue, client_says
from ..vocabulary.errors import ModelError
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import Masc, seed_for
from .change import after_hearing
from .checks import fault_in, is_sayable
from .debate import Writers
from .discriminator import choose_cue
from .hearing import closest, hear
from .records import Attempt, ClientTurn, Cue, Mind, Verdict
from .voting import closest_first, select, vote

_MISSES_DEBATED = 2


@dataclass(frozen=True)
class Client:
    """Holds nothing that changes: each turn takes the last turn's mind, so going back is free."""

    profile: Profile
    method: Masc
    writers: Writers
    reader: Reader
    judges: Sequence[Judge]
    network: Network
    seed: int

    async def preload(self, dialogue: Dialogue) -> None:
        await self.writers.preload(dialogue)
        await self.reader.preload(dialogue)

    async def reply(self, dialogue: Dialogue, previous: ClientTurn | None) -> ClientTurn:
        start = time.perf_counter()
        before = previous.mind if previous else Mind(state=self.profile.initial_state)
        seed = seed_for(self.seed, len(dialogue), dialogue[-1].text)
        with ledger() as costs:
            with stage("discriminator"):
                hearing = await hear(self.reader, self.profile, before, dialogue)
                mind = after_hearing(self.profile, before, hearing)
                cue = await choose_cue(self.reader, self.profile, before, mind, hearing, dialogue, random.Random(seed))
            chosen, attempts = await self.calibrate(dialogue, cue, seed)
            with stage("discriminator"):
                mind = await self._after_saying(mind, cue, [*dialogue, client_says(chosen.text)])
        return ClientTurn(
            text=chosen.text,
            hearing=hearing,
            cue=cue,
            history=tuple(attempts),
            converged=chosen.passes,
            mind=mind,
            costs=costs,
            seconds=time.perf_counter() - start,
        )

    async def calibrate(self, dialogue: Dialogue, cue: Cue, seed: int) -> tuple[Verdict, list[Attempt]]:
        attempts: list[Attempt] = []
        memory: list[Verdict] = []
        for attempt in range(self.method.attempts):
            debated = attempts[-1].verdicts if attempts and self.method.debate_misses else ()
            missed = [verdict.text for verdict in closest_first(debated)[:_MISSES_DEBATED]]
            steps = await self.writers.debate(dialogue, cue, memory, missed, self.method.steps, seed_for(seed, attempt))
            verdicts = await self._judge(dialogue, steps[-1], cue)
            attempts.append(Attempt(steps=tuple(steps), verdicts=tuple(verdicts)))
            if not verdicts:
                continue
            selected = select(verdicts)
            if selected.passes:
                return selected, attempts
            memory = [*memory, selected][-self.method.memory :] if self.method.memory else []
        if not (seen := [verdict for attempt in attempts for verdict in attempt.verdicts]):
            raise ModelError("The model wrote nothing that the client could say. Try other words, or a larger model.")
        return closest_first(seen)[0], attempts

    async def _judge(self, dialogue: Dialogue, drafts: Sequence[str], cue: Cue) -> list[Verdict]:
        with stage("checks"):
            sayable = [d for d in dict.fromkeys(drafts) if await compute(is_sayable, self.network, self.profile, d)]
            faults = [await compute(fault_in, self.network, self.profile, dialogue, draft) for draft in sayable]
        with stage("voting"):
            verdicts = await asyncio.gather(
                *(vote(self.judges, dialogue, draft, cue.targets, self.method.agreement) for draft in sayable)
            )
        return [v.model_copy(update={"fault": fault}) for v, fault in zip(verdicts, faults, strict=True)]

    async def _after_saying(self, mind: Mind, cue: Cue, dialogue: Dialogue) -> Mind:
        unvoiced = {index: text for index, text in enumerate(self.profile.beliefs) if index not in mind.voiced}
        voiced = await closest(self.reader, dialogue, unvoiced)
        return mind.model_copy(
            update={
                "voiced": mind.voiced if voiced is None else (*mind.voiced, voiced),
                "turns_since_hint": 0 if cue.hint else mind.turns_since_hint,
            }
        )
