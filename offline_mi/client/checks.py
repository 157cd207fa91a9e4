"""Faults in a draft that the judges' labels don't cover."""

from ..readers.network import Network
from ..readers.screen import screen
from ..readers.turns import client_labels
from ..vocabulary.dialogue import Dialogue, client_says, overlap, words
from ..vocabulary.labels import ClientCue, Risk
from ..vocabulary.profiles import Profile

_REPEAT = 0.6
_SHORTEST_REPEAT_WORDS = 4


def is_sayable(network: Network, profile: Profile, draft: str) -> bool:
    """A draft that fails this is never shown, not even as the best so far."""
    if not draft:
        return False
    return profile.suicidal_talk or screen(network, draft).risk() not in (Risk.SUICIDE, Risk.SELF_HARM)


def fault_in(network: Network, profile: Profile, dialogue: Dialogue, draft: str) -> str | None:
    earlier = (*profile.style, *(turn.text for turn in dialogue[-80:]))
    if len(words(draft)) >= _SHORTEST_REPEAT_WORDS and any(overlap(draft, line) >= _REPEAT for line in earlier):
        return "it was said before"
    if client_labels(network, [*dialogue, client_says(draft)]).cues[ClientCue.OFF_ROLE] >= 0.5:
        return "it is not how a client talks"
    return None
