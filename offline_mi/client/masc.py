"""The simulated client: MASC's Algorithm 1."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.compute import compute
from ..readers.network import Network
from ..readers.questions import Judge, Reader
from ..vocabulary.costs import ledger, stage, stages_named
from ..vocabulary.dialogue import Dialogue, client_says
from ..vocabulary.errors import ModelError
from ..vocabulary.methods import Masc
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import seed_for
from .change import after_hearing, after_saying, on_schedule
from .checks import fault_in, is_sayable
from .debate import Drafting, Writers
from .discriminator import Discriminator
from .hearing import closest, hear
from .records import Attempt, ClientTurn, Cue, Hearing, Mind, Verdict
from .voting import closest_first, is_near, labels_of, nearest_of, select, vote, will_do

_MISSES_DEBATED = 1
_NOTHING_SAYABLE = "The model wrote nothing that the client could say. Try other words, or a larger model."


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
                hearing, mind, cue = await self.choose_targets(dialogue, before, seed)
            if self.judges and cue:
                chosen, attempts = await self.calibrate(dialogue, cue, seed)
                text, converged = chosen.text, chosen.passes
            else:
                (text, attempts), converged = await self._unchecked(dialogue, cue, seed), None
            with stage("discriminator"):
                spoken = [*dialogue, client_says(text)]
                cue = cue or Cue(targets=await labels_of(self.reader, spoken))
                unvoiced = {at: belief for at, belief in enumerate(self.profile.beliefs) if at not in mind.voiced}
                mind = after_saying(self.profile, mind, cue, await closest(self.reader, spoken, unvoiced))
        return ClientTurn(
            text=text,
            hearing=hearing,
            cue=cue,
            history=tuple(attempts),
            converged=converged,
            mind=mind,
            costs=costs,
            seconds=time.perf_counter() - start,
        )

    async def choose_targets(self, dialogue: Dialogue, before: Mind, seed: int) -> tuple[Hearing, Mind, Cue | None]:
        hearing = await hear(self.reader, self.profile, before, dialogue)
        if self.method.guided_by == "nothing":
            return hearing, before, None
        by_rules = self.method.guided_by == "rules"
        mind = after_hearing(self.profile, before, hearing) if by_rules else on_schedule(before, len(dialogue) + 1)
        discriminator = Discriminator(self.profile, self.method, self.reader, self.network)
        return hearing, mind, await discriminator.cue(before, mind, hearing, dialogue, random.Random(seed))

    async def calibrate(self, dialogue: Dialogue, cue: Cue, seed: int) -> tuple[Verdict, list[Attempt]]:
        attempts: list[Attempt] = []
        memory: list[Verdict] = []
        for attempt in range(self.method.attempts):
            debated = attempts[-1].verdicts if attempts and self.method.debate_misses else ()
            missed = [verdict.text for verdict in closest_first(debated) if verdict not in memory][:_MISSES_DEBATED]
            with stages_named("retry: " if attempt else ""):
                attempts.append(await self._debate_and_vote(dialogue, cue, memory, missed, seed_for(seed, attempt)))
            if not attempts[-1].verdicts:
                continue
            selected = select(attempts[-1].verdicts)
            if selected.passes:
                return selected, attempts
            if self.method.eager and is_near(nearest := nearest_of(attempts[-1].verdicts, cue), cue):
                return nearest, attempts
            memory = [*memory, selected][-self.method.memory :] if self.method.memory else []
        if not (seen := [verdict for attempt in attempts for verdict in attempt.verdicts]):
            raise ModelError(_NOTHING_SAYABLE)
        return closest_first(seen)[0], attempts

    async def _debate_and_vote(
        self, dialogue: Dialogue, cue: Cue, memory: Sequence[Verdict], drafts: Sequence[str], seed: int
    ) -> Attempt:
        steps: list[tuple[str, ...]] = []
        verdicts: list[Verdict] = []
        matches = []
        for step in range(1, self.method.steps + 1):
            is_last = step == self.method.steps
            writing = self.writers.step(dialogue, cue, memory, drafts, step, seed)
            with stage(f"debate {step}"):
                if is_last and self.method.eager:
                    # One draft costs half as much as several, and usually passes.
                    waves = [writing] if drafts or memory else [writing[:1], writing[1:]]
                    drafts, verdicts = await self._until_one_passes(dialogue, cue, waves)
                else:
                    drafts = await asyncio.gather(*(write() for write in writing))
                    if is_last or self.method.vote_every_step:
                        verdicts = await self._judge(dialogue, drafts, cue)
            steps.append(tuple(drafts))
            matches.append(select(verdicts).matches if verdicts else None)
        return Attempt(steps=tuple(steps), verdicts=tuple(verdicts), matches=tuple(matches))

    async def _until_one_passes(
        self, dialogue: Dialogue, cue: Cue, waves: list[list[Drafting]]
    ) -> tuple[list[str], list[Verdict]]:
        drafts: list[str] = []
        verdicts: list[Verdict] = []
        unfinished: list[asyncio.Future[str]] = []
        try:
            while (unfinished or any(waves)) and not any(will_do(verdict, cue) for verdict in verdicts):
                unfinished = unfinished or [asyncio.ensure_future(write()) for write in waves.pop(0)]
                done, _ = await asyncio.wait(unfinished, return_when=asyncio.FIRST_COMPLETED)
                finished = [task.result() for task in unfinished if task in done]
                verdicts += await self._judge(dialogue, [d for d in dict.fromkeys(finished) if d not in drafts], cue)
                drafts, unfinished = drafts + finished, [task for task in unfinished if task not in done]
        finally:
            for task in unfinished:
                task.cancel()
        return drafts, verdicts

    async def _judge(self, dialogue: Dialogue, drafts: Sequence[str], cue: Cue) -> list[Verdict]:
        with stage("checks"):
            sayable = [d for d in drafts if await compute(is_sayable, self.network, self.profile, d)]
            faults = [await compute(fault_in, self.network, self.profile, dialogue, cue, draft) for draft in sayable]
        with stage("voting"):
            verdicts = await asyncio.gather(
                *(vote(self.judges, dialogue, draft, cue.targets, self.method.agreement) for draft in sayable)
            )
        return [v.model_copy(update={"fault": fault}) for v, fault in zip(verdicts, faults, strict=True)]

    async def _unchecked(self, dialogue: Dialogue, cue: Cue | None, seed: int) -> tuple[str, list[Attempt]]:
        """The first writer's last draft. Only one that is unfinished, or speaks of suicide, is written again."""
        attempts = []
        for attempt in range(self.method.attempts + 2):
            steps: list[tuple[str, ...]] = [()]
            for step in range(1, self.method.steps + 1):
                with stage(f"debate {step}"):
                    writing = self.writers.step(dialogue, cue, (), steps[-1], step, seed_for(seed, attempt))
                    steps.append(tuple(await asyncio.gather(*(write() for write in writing))))
            attempts.append(Attempt(steps=tuple(steps[1:]), verdicts=()))
            if await compute(is_sayable, self.network, self.profile, steps[-1][0]):
                return steps[-1][0], attempts
        raise ModelError(_NOTHING_SAYABLE)
