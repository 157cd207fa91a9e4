"""MASC's discriminator: the emotion and action that the next reply should express."""

import asyncio
import random
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..engine.compute import compute
from ..readers.meaning import similarity
from ..readers.network import Network
from ..readers.questions import NEXT_ACTION, NEXT_EMOTION, Reader
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.files import read_fields
from ..vocabulary.labels import ACTIONS_IN, Action, Conduct, Emotion, Odds, State, likeliest, normalized
from ..vocabulary.locations import DATA
from ..vocabulary.methods import Masc
from ..vocabulary.profiles import Profile
from .disclosure import (
    VOICES_A_BELIEF,
    asks_for_a_fact,
    asks_for_an_obstacle,
    clue,
    facts_for,
    hint_due,
    invites,
    last_sentence,
    pastime,
    point_for,
)
from .records import Constructs, Cue, Hearing, Mind

TERMINATE_AFTER = 5
_DISCORD_PUSH = 0.35
# A question about something other than the habit is more often simply answered.
_OF_THE_HABIT = 0.3
_EASY_TO_ANSWER = 5
_HARD_TO_ANSWER = 0.1
_ASKS_FOR_A_COST = re.compile(r"\b(affect|effect|impact|influenc|cost|harm|hurt|in the way|downside|notic)", re.I)
_SAID_ALREADY = 0.3
_ACTIONS_WEIGHT = 0.5
# Five in six real turns show no clear feeling.
_MOSTLY_NEUTRAL = 2
_FEAR = re.compile(r"\b(fear|afraid|dread|scare|worr|terrif)", re.IGNORECASE)
_ROOM_FOR_A_POINT = 13
_ROOM_FOR_THE_MOTIVATION = 20
_ASKS_FOR_A_PLAN = re.compile(r"\b(steps?|plan\w*|start|begin|try|would help|could you|will you)\b[^.!]*\?$", re.I)
_DEFENSIVE = (Action.DENY, Action.BLAME, Action.DOUBT)


@dataclass(frozen=True)
class Discriminator:
    profile: Profile
    method: Masc
    reader: Reader
    network: Network

    async def cue(self, before: Mind, mind: Mind, hearing: Hearing, dialogue: Dialogue, draw: random.Random) -> Cue:
        profile, heard = self.profile, dialogue[-1].text
        by_context, emotions = await asyncio.gather(
            self.reader.read(NEXT_ACTION, dialogue, ACTIONS_IN[mind.state]), self.reader.read(NEXT_EMOTION, dialogue)
        )
        is_asked = heard.endswith("?") or hearing.conduct is Conduct.ASKING
        is_factual = is_asked and not mind.discord and asks_for_a_fact(heard)
        may_hint = self.method.hints and not is_factual
        hint = await compute(hint_due, self.network, profile, mind, hearing, heard) if may_hint else None
        action = _ruled_action(before, mind, hearing, heard) or (Action.INFORM if is_factual or hint else None)
        if action is None:
            odds = await compute(self._fitting_odds, by_context, mind, hearing, heard, is_asked)
            (action,) = draw.choices(list(odds), list(odds.values()))
        informs, point = action is Action.INFORM, point_for(profile, before, mind, hearing, action, draw)
        emotion = Emotion.NEUTRAL if informs and (is_factual or hint) else _emotion(emotions, action, mind, profile)
        is_ready = informs and not is_factual and mind.state is State.PREPARATION and before.state is not mind.state
        return Cue(
            targets=Constructs(emotion=emotion, state=mind.state, action=action),
            point=point,
            hint=hint if informs else None,
            facts=await compute(self._facts, mind, heard, action, hint, is_asked and not is_factual, point),
            answers=is_asked and not is_ready,
            is_ready=is_ready,
            words=max(self._length(action, is_factual, draw), self._room_for(point, hint)),
        )

    def _fitting_odds(
        self, by_context: Odds[Action], mind: Mind, hearing: Hearing, heard: str, is_asked: bool
    ) -> Odds[Action]:
        odds = dict(action_odds(by_context, self.profile.receptivity, mind))
        # A polite nothing is no answer to a question, and two in a row stall the session.
        odds[Action.ENGAGE] *= not is_asked and not mind.was_brief
        if mind.discord:
            return odds
        if asks_for_an_obstacle(heard) and mind.state is not State.PREPARATION:
            return {action: share for action, share in odds.items() if action in VOICES_A_BELIEF}
        if is_asked and mind.state is not State.PREPARATION:
            odds[Action.INFORM] *= self._ease_of_answering(mind, hearing, heard)
        spent = {Action.BLAME: mind.blamed, Action.ACKNOWLEDGE: mind.just_admitted}
        return {action: share * (_SAID_ALREADY if spent.get(action) else 1) for action, share in odds.items()}

    def _ease_of_answering(self, mind: Mind, hearing: Hearing, heard: str) -> float:
        """Asked plainly how the habit harms something, a writer obliges with a harm that the client doesn't have."""
        question = last_sentence(heard)
        if invites(heard) or similarity(self.network, question, self.profile.behavior) < _OF_THE_HABIT:
            return _EASY_TO_ANSWER
        return _HARD_TO_ANSWER if mind.state is State.PRECONTEMPLATION and _ASKS_FOR_A_COST.search(question) else 1

    def _facts(
        self, mind: Mind, heard: str, action: Action, hint: tuple[int, str] | None, is_open: bool, point: str | None
    ) -> tuple[str, ...]:
        network, profile = self.network, self.profile
        if action is Action.ACKNOWLEDGE and not point:
            return (profile.motivation.text,)
        if action is Action.BLAME and not point:
            return profile.excuses[:1]
        if action is Action.DOWNPLAY and not point and not is_open:
            return facts_for(network, profile, mind, f"How much {profile.behavior}?")[:1]
        if action is not Action.INFORM:
            return ()
        if hint:
            return () if profile.hints else clue(network, profile, mind)
        if invites(heard) and mind.state is State.PRECONTEMPLATION:
            return pastime(network, profile, mind)
        # Given a fact, a writer says it in place of answering an open question, or of following its own worry.
        is_aside = mind.state is not State.PRECONTEMPLATION and not asks_for_a_fact(heard)
        return () if is_open or is_aside else facts_for(network, profile, mind, heard)

    def _room_for(self, point: str | None, hint: tuple[int, str] | None) -> int:
        if point == self.profile.motivation.text:
            return _ROOM_FOR_THE_MOTIVATION
        return _ROOM_FOR_A_POINT if point or hint else 0

    def _length(self, action: Action, is_factual: bool, draw: random.Random) -> int:
        """Real turns run from a word to a speech, and most are short."""
        if action is Action.ENGAGE:
            return draw.randint(1, 3)
        traits = self.profile.big_five if "traits" in self.method.briefing else None
        usual = 10 if not traits else 12 if traits.extraversion == "high" else 8
        return min(round(usual * draw.lognormvariate(0, 0.45) * (0.5 if is_factual else 1)), 32)


def action_odds(by_context: Odds[Action], receptivity: int, mind: Mind) -> Odds[Action]:
    """The context's distribution plus the receptivity prior, over the state's actions."""
    prior = normalized(_priors()[mind.state][str(receptivity)])
    # There is nothing to accept or reject unless the counselor made a suggestion, and then a rule decides.
    actions = [action for action in ACTIONS_IN[mind.state] if action not in (Action.ACCEPT, Action.REJECT)]
    return normalized({a: by_context[a] + prior[a] + _DISCORD_PUSH * mind.discord * (a in _DEFENSIVE) for a in actions})


@cache
def _priors() -> Any:
    return read_fields(DATA / "priors.toml")


def _ruled_action(before: Mind, mind: Mind, hearing: Hearing, heard: str) -> Action | None:
    if mind.pressed >= TERMINATE_AFTER:
        return Action.TERMINATE
    if (before.state, mind.state) == (State.PRECONTEMPLATION, State.CONTEMPLATION):
        return Action.ACKNOWLEDGE
    if (before.state, mind.state) == (State.CONTEMPLATION, State.PREPARATION):
        return Action.INFORM
    if before.state is mind.state is State.PREPARATION and hearing.conduct in (Conduct.ADVISING, Conduct.PUSHING):
        return Action.REJECT if hearing.matched_plan is None else Action.ACCEPT
    if mind.state is State.PREPARATION and not mind.discord and _ASKS_FOR_A_PLAN.search(heard):
        return Action.PLAN
    return None


def _emotion(by_context: Odds[Emotion], action: Action, mind: Mind, profile: Profile) -> Emotion:
    """The likeliest emotion, given the action too: no line is both a cheerful Blame and a natural one."""
    if mind.discord >= 2:
        return Emotion.ANGRY
    if action is Action.ACKNOWLEDGE:
        return Emotion.FEARFUL if _FEAR.search(profile.motivation.text) else Emotion.SAD
    lift = _priors()["emotion"][action]
    odds = {emotion: share * lift[emotion] ** _ACTIONS_WEIGHT for emotion, share in by_context.items()}
    return likeliest(odds | {Emotion.NEUTRAL: odds[Emotion.NEUTRAL] * _MOSTLY_NEUTRAL})
