"""The client's state as `fast` infers it: a reading of the state, corrected by what the last line did."""

import re

from ..readers.meaning import similarity
from ..readers.network import Network
from ..readers.turns import ClientLabels
from ..vocabulary.dialogue import Dialogue, words
from ..vocabulary.labels import RESISTING, Action, Odds, Speaker, State, Talk, likeliest
from .records import CounselorTurn

# Calling off the search too soon costs far more than going on with it for a turn too long.
_STILL_UNMOVED = 0.15
_OF_THE_HABIT = 0.3
_STEM = 5
_ADMITS = 0.4
# The reader finds Preparation in steps, and misses a plain declaration.
_READY = re.compile(
    r"\b(I(['’]m| am) (\w+(?<!not)(?<!never) )?ready(?! to (go|leave))|it['’]s time (to|I)|I['’]ve decided to)\b",
    re.IGNORECASE,
)


def readiness(
    network: Network, behavior: str | None, dialogue: Dialogue, odds: Odds[State], previous: CounselorTurn
) -> State:
    """An admission ends Precontemplation, and only resistance brings it back. The reading alone lags both."""
    spoken = [at for at, turn in enumerate(dialogue) if turn.speaker is Speaker.CLIENT][-2:]
    lines = [ClientLabels.of(network, network.logits(dialogue[: at + 1]), None) for at in spoken]
    line, said = lines[-1], dialogue[-1].text
    moved = likeliest({state: share for state, share in odds.items() if state is not State.PRECONTEMPLATION})
    is_for_change, is_against = (line.talk[talk] >= 0.5 for talk in (Talk.CHANGE, Talk.SUSTAIN))
    if _READY.search(said) and not is_against:
        return State.PREPARATION
    if previous.state not in (None, State.PRECONTEMPLATION):
        # One doubt is part of being torn.
        if all(sum(each.action[action] for action in RESISTING) >= 0.5 for each in lines):
            return State.PRECONTEMPLATION
        plans = is_for_change and likeliest(line.action) is Action.PLAN
        return State.PREPARATION if plans or (previous.state is State.PREPARATION and not is_against) else moved
    is_sure = odds[State.PRECONTEMPLATION] < _STILL_UNMOVED
    if not previous.state:
        return moved if is_sure else State.PRECONTEMPLATION
    admits = is_for_change and (is_sure or line.action[Action.ACKNOWLEDGE] >= _ADMITS)
    # A worry is not yet contemplation, until it is tied to the habit.
    is_tied = bool(previous.walk.asked) or _is_about(network, behavior, said)
    return moved if admits and is_tied else State.PRECONTEMPLATION


def _is_about(network: Network, behavior: str | None, text: str) -> bool:
    if not behavior:
        return True
    stems = {word[:_STEM] for word in words(behavior) if len(word) >= _STEM}
    return any(word[:_STEM] in stems for word in words(text)) or similarity(network, text, behavior) >= _OF_THE_HABIT
