"""Turns, and the limits on what a person may type."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from .errors import InputError
from .labels import Speaker, State
from .records import Line, Record, one_line

MAX_MESSAGE_CHARACTERS = 8000
_PASSAGE_WORDS = 30


class Turn(Record):
    speaker: Speaker
    text: Line
    # A simulated client knows the state it spoke in. Readers of real turns have to infer it.
    state: State | None = None


Dialogue: TypeAlias = Sequence[Turn]


def counselor_says(text: str) -> Turn:
    return Turn(speaker=Speaker.COUNSELOR, text=text)


def client_says(text: str, state: State | None = None) -> Turn:
    return Turn(speaker=Speaker.CLIENT, text=text, state=state)


def overheard(dialogue: Dialogue) -> list[Turn]:
    """The words alone, without what a simulated client knows of itself."""
    return [Turn(speaker=turn.speaker, text=turn.text) for turn in dialogue]


def script(dialogue: Dialogue, client_name: str = "Client") -> tuple[str, ...]:
    """The lines of a conversation as a prompt shows them."""
    names = {Speaker.COUNSELOR: "Counselor", Speaker.CLIENT: client_name}
    return tuple(f"{names[turn.speaker]}: {turn.text}\n" for turn in dialogue)


def said_by(speaker: Speaker, dialogue: Dialogue) -> list[str]:
    return [turn.text for turn in dialogue if turn.speaker is speaker]


def checked_message(text: str) -> str:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InputError(
            f"That message has {len(text):,} characters and the limit is {MAX_MESSAGE_CHARACTERS:,}. Send it in parts."
        )
    if not (message := one_line(text)):
        raise InputError("The message is empty.")
    return message


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("’", "'"))


def overlap(text: str, other: str) -> float:
    """The share of a text's word pairs that another text has too."""
    ours, theirs = ({*zip(said, [*said[1:], ""], strict=False)} for said in (words(text), words(other)))
    return len(ours & theirs) / len(ours) if ours else 0.0


def closed(clause: str) -> str:
    """A line that was stopped at a comma, as a sentence."""
    return f"{clause[:-1]}." if clause.endswith(",") else clause


def passages(message: str) -> list[str]:
    """Overlapping stretches of a message, short enough that one clause stands out in them."""
    said = message.split()
    step = _PASSAGE_WORDS // 2
    return [" ".join(said[at : at + _PASSAGE_WORDS]) for at in range(0, max(len(said) - step, 1), step)]
