"""Faults in a draft that the judges' labels don't cover."""

import re

from ..readers.meaning import speaks_to, topic_odds
from ..readers.network import Network
from ..readers.screen import screen
from ..readers.turns import client_labels
from ..vocabulary.dialogue import Dialogue, client_says, overlap, said_by, words
from ..vocabulary.labels import ClientCue, Risk, Speaker
from ..vocabulary.particulars import invention
from ..vocabulary.profiles import Profile
from ..vocabulary.topics import default_tree, share_under
from .records import Cue

_REPEAT = 0.6
_STOPS_SHORT = re.compile(r"\b(that's|it's|I'm|I've|the|a|my|but|and|I|just)[.!]$")
_ASKS_FOR_A_RATING = re.compile(r"\b(scale|number|out of (ten|10))\b", re.IGNORECASE)
_ON_THE_SUBJECT = 0.3
_SHORTEST_REPEAT_WORDS = 4


def is_sayable(network: Network, profile: Profile, draft: str) -> bool:
    """A draft that fails this is never shown, not even as the best so far."""
    if not draft:
        return False
    return profile.suicidal_talk or screen(network, draft).risk() not in (Risk.SUICIDE, Risk.SELF_HARM)


def fault_in(network: Network, profile: Profile, dialogue: Dialogue, cue: Cue, draft: str) -> str | None:
    earlier = (*profile.style, *(turn.text for turn in dialogue[-80:]))
    if len(words(draft)) >= _SHORTEST_REPEAT_WORDS and any(overlap(draft, line) >= _REPEAT for line in earlier):
        return "it was said before"
    # Anyone may have a boss to blame.
    known = [
        "boss",
        profile.name,
        str(profile.age),
        *profile.persona,
        *profile.beliefs,
        *profile.excuses,
        *profile.hints,
        profile.motivation.text,
        cue.point or "",
    ]
    if _STOPS_SHORT.search(draft):
        return "it stops short"
    may_name_a_number = _ASKS_FOR_A_RATING.search(dialogue[-1].text)
    if not may_name_a_number and (
        made_up := invention(draft, " ".join([*known, *said_by(Speaker.CLIENT, dialogue)]), "my")
    ):
        return f"'{made_up}' is not among the facts about you"
    if cue.hint and not _gives_hint(network, profile, *cue.hint, draft):
        return "it leaves out what you were to bring up"
    is_own = cue.point in (profile.motivation.text, *profile.plans, *profile.excuses)
    if cue.point and is_own and speaks_to(network, draft, cue.point, profile.behavior) < 0.5:
        return "it leaves out the point"
    if client_labels(network, [*dialogue, client_says(draft)]).cues[ClientCue.OFF_ROLE] >= 0.5:
        return "it is not how a client talks"
    return None


def _gives_hint(network: Network, profile: Profile, plainness: int, about: str, draft: str) -> bool:
    if about in profile.hints:
        return speaks_to(network, draft, about) >= 0.5
    odds = topic_odds(network, draft, default_tree())
    return about in draft.lower() or share_under(profile.motivation.topic[: plainness - 1], odds) >= _ON_THE_SUBJECT
