"""Who the counselor is. A silent swap would make every score wrong, so anything unclear is an error."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ..vocabulary.dialogue import Turn
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Speaker
from ..vocabulary.records import one_line
from .records import Recording, Transcript

MAX_VOLLEYS = 20_000
MAX_WORDS = 500_000

_COUNSELOR_WORDS = {"counselor", "counsellor", "therapist", "interviewer", "clinician", "practitioner", "provider"}
_COUNSELOR_WORDS |= {"coach", "doctor", "physician", "nurse", "pharmacist"}
_CLIENT_WORDS = {"client", "patient", "interviewee", "participant"}
# Single letters may be initials, so they count only in these pairs, the counselor first.
_LETTERS = (
    ("t", "c"),
    ("t", "p"),
    ("c", "p"),
    ("i", "p"),
    ("i", "c"),
    ("th", "cl"),
    ("t", "cl"),
    ("c", "cl"),
    ("co", "cl"),
    ("t", "pt"),
    ("dr", "pt"),
)
ROLE_WORDS = _COUNSELOR_WORDS | _CLIENT_WORDS | {letter for pair in _LETTERS for letter in pair}
_PRONOUNS = re.compile(r"\(\w+/[\w/]+\)")
# Notes such as [crying] or [inaudible] are the transcriber's words.
_NOTE = re.compile(r"\[[^\[\]]{0,200}\]")


def key(name: str) -> str:
    """A speaker's name without the differences that don't make it another speaker."""
    plain = unicodedata.normalize("NFKC", _PRONOUNS.sub("", name)).casefold().replace("counsellor", "counselor")
    return " ".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split())


def spoken_words(text: str) -> str:
    return one_line(_NOTE.sub(" ", text))


def with_roles(recording: Recording, file: str, counselors: Sequence[str], clients: Sequence[str]) -> Transcript:
    where = f"{file}, session {recording.session}" if recording.session else file
    spoken = [replace(u, text=text) for u in recording.utterances if (text := spoken_words(u.text))]
    names = {key(utterance.name): one_line(utterance.name) for utterance in spoken}
    try:
        roles = _roles(names, counselors, clients)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    kept = [utterance for utterance in spoken if key(utterance.name) in roles]
    runs = [(role, list(run)) for role, run in groupby(kept, lambda utterance: roles[key(utterance.name)])]
    if len(runs) > MAX_VOLLEYS or sum(len(utterance.text.split()) for utterance in kept) > MAX_WORDS:
        raise InputError(f"{where}: a session may have {MAX_VOLLEYS:,} volleys and {MAX_WORDS:,} words. Split it.")
    return Transcript(
        file,
        recording.session,
        [Turn(speaker=role, text=" ".join(utterance.text for utterance in run)) for role, run in runs],
        [[utterance for utterance in run if utterance.corrections] for _, run in runs],
    )


def _roles(names: dict[str, str], counselors: Sequence[str], clients: Sequence[str]) -> dict[str, Speaker]:
    found = ", ".join(list(names.values())[:8]) + (", ..." if len(names) > 8 else "")
    if not names:
        raise InputError("no speakers were found. Start each turn with a name or role, as in 'Client: ...'.")
    if len(names) == 1:
        raise InputError(f"only one speaker was found ({found}). Scoring needs a counselor and a client.")
    counselor, client = _named(names, counselors), _named(names, clients)
    if counselor and counselor == client:
        raise InputError(f"{names[counselor]} is named as both the counselor and the client.")
    if len(names) > 2 and not (counselor and client):
        raise InputError(
            f"there are more than two speakers ({found}). Name two with --counselor NAME and --client NAME, "
            "and the others are left out."
        )
    if counselors and not counselor and not _by_label(names):
        raise InputError(f"no speaker is called {' or '.join(counselors)}. The speakers are: {found}.")
    counselor = counselor or (next(name for name in names if name != client) if client else _by_label(names))
    if not counselor:
        raise InputError(
            f"it is unclear who the counselor is. The speakers are: {found}. Name the counselor (--counselor NAME)."
        )
    return {counselor: Speaker.COUNSELOR, client or next(name for name in names if name != counselor): Speaker.CLIENT}


def _named(names: dict[str, str], wanted: Sequence[str]) -> str | None:
    """The one speaker with this name, or failing that, with it as part of their name."""
    keys = {key(name) for name in wanted}
    matches = [name for name in names if name in keys]
    matches = matches or [name for name in names if any(set(k.split()) <= set(name.split()) for k in keys if k)]
    if len(matches) > 1:
        raise InputError(f"{' and '.join(names[name] for name in matches)} both match the name given.")
    return matches[0] if matches else None


def _by_label(names: dict[str, str]) -> str | None:
    def leaning(name: str) -> int:
        """Only a label that is a role counts. In "Jo Smith, Nurse" it may be the client's job."""
        given = {
            re.sub(r" ?\d+$", "", name),
            *map(key, re.findall(r"\((.*?)\)", names[name])),
            key(names[name].split("(")[0]),
        }
        return bool(given & _COUNSELOR_WORDS) - bool(given & _CLIENT_WORDS)

    first, second = names
    if leaning(first) != leaning(second):
        return max(names, key=leaning)
    return next((pair[0] for pair in _LETTERS if set(pair) == set(names)), None)
