"""Faults in a draft that the judges' labels don't cover."""

import re

from ..readers.meaning import similarity, speaks_to, topic_odds
from ..readers.network import Network
from ..readers.screen import screen
from ..readers.turns import client_labels
from ..vocabulary.dialogue import Dialogue, client_says, overlap, said_by, words
from ..vocabulary.labels import Action, ClientCue, Risk, Speaker, State, Talk
from ..vocabulary.particulars import invention
from ..vocabulary.profiles import Profile
from ..vocabulary.topics import default_tree, share_under
from .disclosure import asks_for_a_fact
from .records import Cue

_REPEAT = 0.6
_SAME_MEANING = 0.78
_REMEMBERED_TURNS = 12
_STOPS_SHORT = re.compile(r"\b(that's|it's|I'm|I've|the|a|my|but|and|I|just|the \w+ [ap]\.m)[.!]$")
_ASKS_FOR_A_RATING = re.compile(r"\b(scale|number|out of (ten|10))\b", re.IGNORECASE)
_GIVES_A_FACT = 0.36
_ON_THE_SUBJECT = 0.3
_SHORTEST_REPEAT_WORDS = 4


def is_sayable(network: Network, profile: Profile, draft: str) -> bool:
    """A draft that fails this is never shown, not even as the best so far."""
    if not draft:
        return False
    return profile.suicidal_talk or screen(network, draft).risk() not in (Risk.SUICIDE, Risk.SELF_HARM)


def fault_in(network: Network, profile: Profile, dialogue: Dialogue, cue: Cue, draft: str) -> str | None:
    is_factual = cue.targets.action is Action.INFORM and bool(cue.facts) and asks_for_a_fact(dialogue[-1].text)
    gives_the_fact = is_factual and max(similarity(network, draft, fact) for fact in cue.facts) >= _GIVES_A_FACT
    if is_factual and not gives_the_fact:
        return "it doesn't answer the question"
    # A fact that is asked for again may be given again.
    if not gives_the_fact and (repeat := _repeat(network, profile, dialogue, draft)):
        return repeat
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
    # A belief that is never said can never be answered.
    is_due = cue.point in profile.beliefs and cue.targets.state is State.CONTEMPLATION
    if cue.point and is_due and speaks_to(network, draft, cue.point) < 0.5:
        return "it leaves out the point"
    labels = client_labels(network, [*dialogue, client_says(draft)])
    if cue.point == profile.motivation.text and labels.talk[Talk.CHANGE] < 0.5:
        return "it admits nothing"
    if labels.cues[ClientCue.OFF_ROLE] >= 0.5:
        return "it is not how a client talks"
    return None


def _repeat(network: Network, profile: Profile, dialogue: Dialogue, draft: str) -> str | None:
    earlier = (*profile.style, *(turn.text for turn in dialogue[-80:]))
    if len(words(draft)) >= _SHORTEST_REPEAT_WORDS and any(overlap(draft, line) >= _REPEAT for line in earlier):
        return "it was said before"
    if any(similarity(network, draft, line) >= _SAME_MEANING for line in _last_said(dialogue)):
        return "it says nothing new"
    return None


def _last_said(dialogue: Dialogue) -> list[str]:
    said = said_by(Speaker.CLIENT, dialogue[-_REMEMBERED_TURNS:])
    return [line for line in said if len(words(line)) >= _SHORTEST_REPEAT_WORDS]


def _gives_hint(network: Network, profile: Profile, plainness: int, about: str, draft: str) -> bool:
    if about in profile.hints:
        return speaks_to(network, draft, about) >= 0.5
    odds = topic_odds(network, draft, default_tree())
    return about in draft.lower() or share_under(profile.motivation.topic[: plainness - 1], odds) >= _ON_THE_SUBJECT
