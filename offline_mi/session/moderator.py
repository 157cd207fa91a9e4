"""When a session between the two agents ends. A session with a real person ends only when they end it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from ..counselor.records import Moment
from ..vocabulary.labels import Action, State
from .pair import replayed_turns
from .records import MAX_TURNS, Exchange, Header


class Ending(StrEnum):
    CLIENT_LEFT = "the client ended the session"
    CLOSED = "they said goodbye"
    MOTIVATED = "the client is motivated"
    PLANNED = "the client has a plan"
    OUT_OF_TURNS = "the turn limit was reached"


def ending(
    exchanges: Sequence[Exchange], *, until_motivated: bool = False, max_turns: int = MAX_TURNS
) -> Ending | None:
    """A study of counselors stops once the client is motivated. A study of clients runs on to a plan."""
    if not exchanges or not (client := exchanges[-1].client) or not (counselor := exchanges[-1].counselor):
        return None
    reasons = {
        Ending.CLIENT_LEFT: client.action is Action.TERMINATE,
        Ending.CLOSED: counselor.moment is Moment.CLOSING,
        Ending.MOTIVATED: until_motivated and client.state is not State.PRECONTEMPLATION,
        Ending.PLANNED: client.state is State.PREPARATION and client.action in (Action.PLAN, Action.ACCEPT),
        Ending.OUT_OF_TURNS: 2 * len(exchanges) >= max_turns,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def ending_of(header: Header, exchanges: Sequence[Exchange], **stop_rules: Any) -> Ending | None:
    """By a study's terms, if the session has any. A replay also ends when the real counselor's turns do."""
    if header.terms:
        stop_rules = {"until_motivated": header.terms.until == "motivated", "max_turns": header.terms.max_turns}
    if header.settings.star.replays:
        stop_rules["max_turns"] = min(stop_rules.get("max_turns", MAX_TURNS), 2 * len(replayed_turns(header)))
    return ending(exchanges, **stop_rules)
