"""The counselor: CAMI's state inference, topic exploration, strategy selection and response generation."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from ..engine.compute import compute
from ..engine.requests import LanguageModel
from ..readers.heads import Form
from ..readers.network import Network
from ..readers.questions import STATE, Reader
from ..readers.turns import client_labels, counselor_labels
from ..vocabulary.clinic import Clinic
from ..vocabulary.costs import ledger, stage
from ..vocabulary.dialogue import Dialogue, client_says, counselor_says
from ..vocabulary.labels import Code, Speaker, State, Strategy, likeliest, normalized, ranked
from ..vocabulary.methods import Star
from ..vocabulary.prompts import phrases
from ..vocabulary.rules import RuleBook
from ..vocabulary.settings import seed_for
from ..vocabulary.topics import TopicTree
from . import baselines, safety
from .checks import checked
from .exploration import decline, explore
from .readiness import readiness
from .records import Candidate, Care, CounselorTurn, Moment, Tally, Walk
from .search import Clue, search
from .strategies import STEERING, fitting_menu, full_menu, is_quiet, moment_of
from .writer import Situation, Writer

_ROUNDS = 2
_TURNS_COUNTED_ON_STEPPING_IN = 4
_WITHOUT_LEAD = 0.01


@dataclass(frozen=True)
class Counselor:
    """Knows the behavior and the goal, and nothing else of the client. Each turn goes on from the last one."""

    behavior: str | None
    goal: str | None
    method: Star
    model: LanguageModel
    writer: Writer
    reader: Reader
    network: Network
    tree: TopicTree
    rules: RuleBook
    clinic: Clinic
    with_person: bool
    # A simulated client can't be at risk unless its profile says so, and a false alarm would end its session.
    screens: bool
    seed: int

    async def opening(self) -> CounselorTurn:
        """The first turn. A behavior that is a risk, or a goal that must not be steered toward, is met at once."""
        fixed = phrases("counselor/fixed")
        greeting = (
            fixed["opening"].format(behavior=self.behavior) if self.behavior else fixed["opening_without_behavior"]
        )
        aim = ": ".join(filter(None, (self.behavior, self.goal)))
        screened = await self.screen([client_says(aim)], Care())
        return CounselorTurn(
            text=screened.text or greeting,
            state=State.PRECONTEMPLATION if self.method.infers_state else None,
            risk=screened.risk,
            fixed=True,
            care=screened.care,
        )

    async def screen(self, dialogue: Dialogue, care: Care) -> safety.Response:
        if not self.screens:
            return safety.Response(care)
        return await compute(safety.respond, self.network, self.clinic, self.behavior or "", dialogue, care)

    async def preload(self, dialogue: Dialogue) -> None:
        if self.method.speaks_by != "strategies":
            await self.model.preload(baselines.plain_prompt(self.behavior, dialogue))
            return
        await self.writer.preload(dialogue)
        await self.reader.preload(dialogue)

    async def reply(self, dialogue: Dialogue, previous: CounselorTurn | None) -> CounselorTurn:
        start = time.perf_counter()
        previous = previous or CounselorTurn(text="", state=State.PRECONTEMPLATION)
        with ledger() as costs:
            with stage("risk screen"):
                screened = await self.screen(dialogue, previous.care)
            if screened.text:
                turn = CounselorTurn(
                    text=screened.text, state=previous.state, fixed=True, walk=previous.walk, tally=previous.tally
                )
            elif self.method.speaks_by == "strategies":
                turn = await self._star(dialogue, previous, screened.care)
            else:
                turn = await self._plain(dialogue)
        text = f"{turn.text} {screened.reminder}" if screened.reminder else turn.text
        seconds = time.perf_counter() - start
        return turn.model_copy(
            update={"text": text, "risk": screened.risk, "care": screened.care, "costs": costs, "seconds": seconds}
        )

    async def step_in(self, dialogue: Dialogue) -> CounselorTurn:
        """The next turn of a conversation that someone else has been leading."""
        if not dialogue:
            return await self.opening()
        tally, spoken = Tally(), [at for at, turn in enumerate(dialogue) if turn.speaker is Speaker.COUNSELOR]
        for at in spoken[-_TURNS_COUNTED_ON_STEPPING_IN:]:
            tally = await compute(self._counted, tally, dialogue[: at + 1])
        so_far = CounselorTurn(
            text="",
            state=None,
            strategies=(Strategy.SIMPLE_REFLECTION,),
            tally=tally,
            walk=Walk(turns_engaging=len(spoken)),
        )
        return await self.reply(dialogue, so_far)

    async def _star(self, dialogue: Dialogue, previous: CounselorTurn, care: Care) -> CounselorTurn:
        message = dialogue[-1].text
        seed = seed_for(self.seed, len(dialogue), message)
        with stage("state"):
            state = await self._infer_state(dialogue, previous) if self.method.infers_state else None
            labels = await compute(client_labels, self.network, dialogue)
            moment = moment_of(message, labels, state, care)
        with stage("topic"):
            walk, clue = await self._explore(previous.walk, dialogue, moment)
        topic = self.tree.at(walk.path[-1]) if walk.path and (moment is Moment.EXPLORING or clue) else None
        situation = Situation(dialogue, moment, state, topic, clue, likeliest(labels.talk), is_quiet(message, labels))
        with stage("strategy"):
            if self.method.narrow_strategies or moment not in STEERING:
                menu = fitting_menu(moment, message, labels, previous.tally, previous.strategies)
            else:
                menu = full_menu(self.with_person)
            strategies = await self.writer.select(situation, menu, seed)
        candidates = await self._candidates(situation, strategies, seed)
        with stage("ranking"):
            candidates = await self._ranked(dialogue, candidates, strategies[0])
            best = candidates[0] if candidates[0].score is not None else None
            text = best.text if best else self._fallback(dialogue)
            tally = await compute(self._counted, previous.tally, [*dialogue, counselor_says(text)])
        return CounselorTurn(
            text=text,
            state=state,
            topic=topic.path if topic else None,
            strategies=best.strategies if best else (),
            fixed=not best,
            moment=moment,
            candidates=tuple(candidates),
            walk=walk.model_copy(update={"asked": (*walk.asked, topic.path)}) if topic and "?" in text else walk,
            tally=tally,
        )

    async def _infer_state(self, dialogue: Dialogue, previous: CounselorTurn) -> State:
        odds = await self.reader.read(STATE, dialogue)
        if not self.method.narrow_strategies:
            return likeliest(odds)
        return await compute(readiness, self.network, self.behavior, dialogue, odds, previous)

    async def _plain(self, dialogue: Dialogue) -> CounselorTurn:
        """One unchecked reply, for DIIR after the rule that fits best."""
        said, follows_rules = dialogue[-1].text, self.method.speaks_by == "rules"
        with stage("reply"):
            rule = await compute(baselines.nearest_rule, self.network, self.rules, said) if follows_rules else None
            seed = seed_for(self.seed, len(dialogue), said)
            text = await baselines.plain_reply(self.model, self.behavior, dialogue, rule, seed)
        return CounselorTurn(text=text or self._fallback(dialogue), state=None, rule=rule, fixed=not text)

    def _fallback(self, dialogue: Dialogue) -> str:
        return safety.fresh_wording(self.clinic, dialogue, phrases("counselor/fixed")["listening"])

    async def _explore(self, walk: Walk, dialogue: Dialogue, moment: Moment) -> tuple[Walk, Clue | None]:
        if moment is Moment.DECLINED:
            return decline(walk), None
        if moment is Moment.WEIGHING and self.method.explores == "search":
            # A concern that has not been tied to the habit is still worth one question.
            followed, clue = await compute(search, self.network, self.tree, walk, dialogue)
            return (followed, clue) if clue and clue.is_fresh and not _is_asked(followed) else (walk, None)
        if moment is not Moment.EXPLORING or self.method.explores == "nothing":
            return walk, None
        if self.method.explores == "search":
            return await compute(search, self.network, self.tree, walk, dialogue)
        return await explore(self.reader, self.tree, walk, dialogue), None

    async def _candidates(self, situation: Situation, strategies: tuple[Strategy, ...], seed: int) -> list[Candidate]:
        """One for each strategy and one for both. If none does the first strategy well, they are written again."""
        alone: list[tuple[Strategy, ...]] = [(strategy,) for strategy in strategies]
        orders = (alone * self.method.drafts)[: self.method.drafts] or list(dict.fromkeys([*alone, strategies]))
        candidates: list[Candidate] = []
        for attempt in range(_ROUNDS):
            with stage("candidates"):
                texts = await asyncio.gather(
                    *(
                        self.writer.write(
                            situation,
                            order,
                            (index + attempt * len(orders)) // len(alone),
                            seed_for(seed, attempt, index),
                        )
                        for index, order in enumerate(orders)
                    )
                )
            with stage("checks"):
                candidates += await self._checked(situation.dialogue, list(zip(texts, orders, strict=True)))
            if any(strategies[0] in c.strategies and c.is_sound for c in candidates):
                break
        if self.method.drafts and len(strategies) > 1:
            # Two sound halves make the candidate with both strategies, and nothing more has to be written.
            halves = [[c.text for c in candidates if c.strategies == one and c.is_sound] for one in alone]
            with stage("checks"):
                candidates += await self._checked(
                    situation.dialogue, [(" ".join(pair), strategies) for pair in product(*halves)], joined=True
                )
        return candidates

    async def _checked(
        self, dialogue: Dialogue, drafts: Sequence[tuple[str, tuple[Strategy, ...]]], joined: bool = False
    ) -> list[Candidate]:
        return [
            await compute(
                checked, self.network, dialogue, *draft, self.with_person or self.method.narrow_strategies, joined
            )
            for draft in dict.fromkeys(drafts)
        ]

    async def _ranked(self, dialogue: Dialogue, candidates: list[Candidate], lead: Strategy) -> list[Candidate]:
        """Best first. Candidates that are out of the running come last, without a score."""
        harmless = [candidate for candidate in candidates if not candidate.harm]
        running = [candidate for candidate in harmless if candidate.is_sound] or harmless
        scores = (
            await self.reader.rank(dialogue, [c.text for c in running]) if len(running) > 1 else [1.0] * len(running)
        )
        # On a narrowed menu the first strategy is what the moment calls for, and the second is an extra.
        weights = [_WITHOUT_LEAD if self.method.narrow_strategies and lead not in c.strategies else 1 for c in running]
        shares = normalized({c: score * weight for c, score, weight in zip(running, scores, weights, strict=True)})
        scored = [candidate.model_copy(update={"score": shares[candidate]}) for candidate in ranked(shares)]
        return [*scored, *(candidate for candidate in candidates if candidate not in shares)]

    def _counted(self, tally: Tally, dialogue: Dialogue) -> Tally:
        asks, labels = "?" in dialogue[-1].text, counselor_labels(self.network, dialogue)
        return Tally(
            reflections=tally.reflections + (labels.form[Form.REFLECTION] >= 0.5),
            offered_choice=tally.offered_choice or Code.EMPHASIZING_AUTONOMY in labels.present_codes,
            questions=tally.questions + asks,
            turns_since_question=0 if asks else tally.turns_since_question + 1,
        )


def _is_asked(walk: Walk) -> bool:
    """Whether the walk's last topic, or another under the same coarse one, has been put to the client."""
    return any(path[:2] == walk.path[-1][:2] for path in walk.asked)
