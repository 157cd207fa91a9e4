"""MASC's discriminator: the emotion and action that the next reply should express."""

import asyncio
import random
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..engine.compute import compute
from ..readers.network import Network
from ..readers.questions import NEXT_ACTION, NEXT_EMOTION, Reader
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import ACTIONS_IN, Action, Conduct, Emotion, Odds, State, likeliest, normalized
from ..vocabulary.locations import DATA
from ..vocabulary.methods import Masc
from ..vocabulary.profiles import Profile
from ..vocabulary.records import read_fields
from .disclosure import asks_for_a_fact, facts_for, hint_due, point_for
from .records import Constructs, Cue, Hearing, Mind

TERMINATE_AFTER = 5
_DISCORD_PUSH = 0.35
_ROOM_FOR_A_POINT = 13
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
        hint = hint_due(profile, mind, hearing) if self.method.hints and not is_factual else None
        action = _ruled_action(before, mind, hearing) or (Action.INFORM if is_factual or hint else None)
        if action is None:
            odds = dict(action_odds(by_context, profile.receptivity, mind))
            # A polite nothing is no answer to a question, and two in a row stall the session.
            odds[Action.ENGAGE] *= not is_asked and not before.was_brief
            (action,) = draw.choices(list(odds), list(odds.values()))
        informs, point = action is Action.INFORM, point_for(profile, before, mind, hearing, action, draw)
        return Cue(
            targets=Constructs(
                emotion=_emotion(emotions, action, mind, is_factual or bool(hint)), state=mind.state, action=action
            ),
            point=point,
            hint=hint if informs else None,
            facts=await compute(facts_for, self.network, profile, mind, heard, is_factual)
            if informs and not hint
            else (),
            answers=is_asked,
            words=max(self._length(action, is_factual, draw), _ROOM_FOR_A_POINT if point or hint else 0),
        )

    def _length(self, action: Action, is_factual: bool, draw: random.Random) -> int:
        """Real turns run from a word to a speech, and most are short."""
        if action is Action.ENGAGE:
            return draw.randint(1, 4)
        traits = self.profile.big_five if "traits" in self.method.briefing else None
        usual = 11 if not traits else 14 if traits.extraversion == "high" else 8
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


def _ruled_action(before: Mind, mind: Mind, hearing: Hearing) -> Action | None:
    if mind.pressed >= TERMINATE_AFTER:
        return Action.TERMINATE
    if (before.state, mind.state) == (State.PRECONTEMPLATION, State.CONTEMPLATION):
        return Action.ACKNOWLEDGE
    if before.state is mind.state is State.PREPARATION and hearing.conduct in (Conduct.ADVISING, Conduct.PUSHING):
        return Action.REJECT if hearing.matched_plan is None else Action.ACCEPT
    return None


def _emotion(by_context: Odds[Emotion], action: Action, mind: Mind, is_plain: bool) -> Emotion:
    """The likeliest emotion, given the action too: no line is both a cheerful Blame and a natural one."""
    if mind.discord >= 2:
        return Emotion.ANGRY
    if is_plain and action is Action.INFORM:
        return Emotion.NEUTRAL
    lift = _priors()["emotion"][action]
    return likeliest({emotion: share * lift[emotion] for emotion, share in by_context.items()})
