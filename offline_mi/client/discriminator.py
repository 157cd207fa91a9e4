"""MASC's discriminator: the emotion and action that the next reply should express, and what it may reveal."""

import asyncio
import random
from functools import cache
from typing import Any

from ..readers.questions import NEXT_ACTION, NEXT_EMOTION, Reader
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import ACTIONS_IN, Action, Conduct, Emotion, Engagement, Odds, State, likeliest, normalized
from ..vocabulary.locations import DATA
from ..vocabulary.profiles import Profile
from ..vocabulary.records import read_fields
from ..vocabulary.topics import default_tree
from .records import Constructs, Cue, Hearing, Mind

TERMINATE_AFTER = 5
_DISCORD_PUSH = 0.35
_DEFENSIVE = (Action.DENY, Action.BLAME, Action.DOUBT)
_VOICES_A_BELIEF = (Action.DENY, Action.DOWNPLAY, Action.HESITATE, Action.DOUBT)
_TURNS_BETWEEN_HINTS = 2


async def choose_cue(
    reader: Reader,
    profile: Profile,
    before: Mind,
    mind: Mind,
    hearing: Hearing,
    dialogue: Dialogue,
    draw: random.Random,
) -> Cue:
    by_context, emotions = await asyncio.gather(
        reader.read(NEXT_ACTION, dialogue, ACTIONS_IN[mind.state]), reader.read(NEXT_EMOTION, dialogue)
    )
    action = _ruled_action(before, mind, hearing)
    is_asked = dialogue[-1].text.endswith("?") or hearing.conduct is Conduct.ASKING
    if action is None:
        # A polite nothing is no answer to a question.
        odds = {
            a: p
            for a, p in action_odds(by_context, profile.receptivity, mind).items()
            if a is not Action.ENGAGE or not is_asked
        }
        (action,) = draw.choices(list(odds), list(odds.values()))
    hint = _hint(profile, mind, hearing, action)
    return Cue(
        targets=Constructs(emotion=_emotion(emotions, action, mind), state=mind.state, action=action),
        point=None if hint else _point(profile, before, mind, hearing, action, draw),
        hint=hint,
        answers=is_asked,
        words=draw.randint(2, 6) if action is Action.ENGAGE else draw.randint(6, 18),
    )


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


def _emotion(by_context: Odds[Emotion], action: Action, mind: Mind) -> Emotion:
    """The likeliest emotion, given the action too: no line is both a cheerful Blame and a natural one."""
    if mind.discord >= 2:
        return Emotion.ANGRY
    lift = _priors()["emotion"][action]
    return likeliest({emotion: share * lift[emotion] for emotion, share in by_context.items()})


def _hint(profile: Profile, mind: Mind, hearing: Hearing, action: Action) -> tuple[int, str] | None:
    """Before the motivation is earned, the nearer the counselor is and the better the rapport, the plainer."""
    if mind.state is not State.PRECONTEMPLATION or mind.discord or action not in (Action.INFORM, Action.ENGAGE):
        return None
    trusts = mind.rapport + profile.receptivity >= 5
    trusts_fully = mind.rapport + profile.receptivity >= 7
    plainness = min(mind.engagement + trusts + trusts_fully, Engagement.SAME_TOPIC)
    if plainness == Engagement.ELSEWHERE:
        return (1, "") if hearing.pushes_subject else None
    if mind.turns_since_hint < _TURNS_BETWEEN_HINTS and mind.engagement is Engagement.ELSEWHERE:
        return None
    depth = min(plainness - (mind.engagement is Engagement.ELSEWHERE), 3)
    return plainness, default_tree().at(profile.motivation.topic[:depth]).about


def _point(
    profile: Profile, before: Mind, mind: Mind, hearing: Hearing, action: Action, draw: random.Random
) -> str | None:
    if action is Action.ACKNOWLEDGE and before.state is State.PRECONTEMPLATION:
        return profile.motivation.text
    if action is Action.ACCEPT and hearing.matched_plan is not None:
        return profile.plans[hearing.matched_plan]
    if action is Action.PLAN and profile.plans:
        return draw.choice(profile.plans)
    still_open = [index for index in range(len(profile.beliefs)) if index not in mind.closed]
    unvoiced = [index for index in still_open if index not in mind.voiced]
    # In Contemplation a belief comes up again until it is answered, so that the counselor can find it.
    due = unvoiced or (still_open if mind.state is State.CONTEMPLATION else [])
    return profile.beliefs[draw.choice(due)] if due and action in _VOICES_A_BELIEF else None
