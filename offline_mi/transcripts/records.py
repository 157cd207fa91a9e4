"""A transcript, before and after its speakers have roles."""

from dataclasses import dataclass, field

from ..vocabulary.dialogue import Turn


@dataclass
class Utterance:
    name: str
    text: str
    # A supervisor's cells from an exported sheet of codes, by column, and the row they were in.
    corrections: dict[str, str] = field(default_factory=dict)
    row: int = 0


@dataclass(frozen=True)
class Recording:
    """One session as its file has it. `session` tells apart several in one file."""

    utterances: list[Utterance]
    session: str | None = None


@dataclass(frozen=True)
class Transcript:
    file: str
    session: str | None
    volleys: list[Turn]
    # For each volley, the utterances in it that carry corrections.
    corrected: list[list[Utterance]]
