"""Transcripts that are tables: a speaker column, a text column, and maybe many sessions."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from ..vocabulary.errors import InputError
from . import code_sheet
from .records import Recording, Utterance
from .roles import ROLE_WORDS, key

# Each list is in order of preference, as a sheet may have both "role" and "name".
_SPEAKER = ("speaker", "interlocutor", "role", "speakerrole", "speakername", "speakerlabel", "speakerid", "who")
_SPEAKER_TOO = ("name", "participant", "person", "author", "sender", "from", "talker", "spk")
_TEXT = ("text", "utterancetext", "utttext", "utterance", "content", "message", "speech", "said", "whatwassaid")
_TEXT_TOO = (
    "statement",
    "sentence",
    "transcription",
    "transcript",
    "dialogue",
    "dialog",
    "quote",
    "verbatim",
    "response",
    "words",
    "line",
    "turn",
)
_SESSION_NOUNS = (
    "session",
    "transcript",
    "conv",
    "conversation",
    "dialogue",
    "dialog",
    "interview",
    "recording",
    "file",
)
_SESSION = tuple(noun + ending for ending in ("id", "no", "number", "name", "") for noun in _SESSION_NOUNS)
_CASE = ("clientid", "patientid", "caseid", "case", "videoid")
_TITLE_ROWS = 30
SEPARATORS = ",;\t|"

Rows = Sequence[Sequence[str]]


def find_column(cells: Sequence[str], names: Iterable[str], taken: Sequence[int | None] = ()) -> int | None:
    plain = [
        re.sub(r"\(.*\)|[\W_]", "", cell[:100].casefold()) if at not in taken else "" for at, cell in enumerate(cells)
    ]
    return next((plain.index(name) for name in (n.replace("_", "") for n in names) if name in plain), None)


def _header(rows: Iterable[Sequence[str]]) -> tuple[int, int, int] | None:
    """The header's row, its speaker column and its text column."""
    for at, row in islice(((at, row) for at, row in enumerate(rows) if any(row)), _TITLE_ROWS):
        speaker, text = find_column(row, _SPEAKER + _SPEAKER_TOO), find_column(row, _TEXT + _TEXT_TOO)
        if speaker is not None and text is not None:
            return at, speaker, text
    return None


def split_cells(text: str) -> tuple[Rows, str] | None:
    """The rows and the separator that give a header, if any does."""
    for separator in SEPARATORS:
        top = list(csv.reader(io.StringIO(text[:20_000]), delimiter=separator, skipinitialspace=True))
        if _header(top) or _is_headless(top[:-1] or top):
            try:
                return list(
                    csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
                ), separator
            except csv.Error as error:
                # Tab-separated files often don't quote, and then a quotation mark is the speaker's own.
                if separator == "\t":
                    return [line.split("\t") for line in text.split("\n")], separator
                raise InputError(f"the table can't be read ({error}). Look for a stray quotation mark.") from error
    return None


def _is_headless(rows: Rows) -> bool:
    filled = [row for row in rows if any(row)]
    return bool(filled) and all(len(row) == 2 and key(row[0]) in ROLE_WORDS for row in filled)


def parse_table(rows: Rows, separator: str = " ") -> list[Recording] | None:
    """None if the rows are no transcript."""
    if _is_headless(rows):
        rows = [["speaker", "text"], *rows]
    if not (found := _header(rows)):
        return None
    top, speaker, text = found
    header = rows[top]
    body = [
        (number, _fitted(row, header, text, separator, number))
        for number, row in enumerate(rows[top + 1 :], top + 2)
        if any(row)
    ]
    if body and not any(character.isalpha() for _, cells in body for character in cells[text]):
        raise InputError(f"the column '{header[text]}' holds no words. Head the column that does 'Text'.")
    keys = [at for names in (_CASE, _SESSION) if (at := find_column(header, names, taken=(speaker, text))) is not None]
    exported = {name: at for name in code_sheet.COLUMNS if (at := find_column(header, [name])) is not None}
    sessions: dict[str, list[Utterance]] = {}
    name, session = "", [""] * len(keys)
    for number, cells in body:
        is_rule = bool(cells[text]) and set(cells[text]) <= set("-:")
        if cells == list(header) or is_rule:
            continue
        # An empty cell means "as above", which is also how a merged cell reads.
        name = cells[speaker].strip() or name
        session = [code_sheet.unguarded(cells[at]).strip() or above for at, above in zip(keys, session, strict=True)]
        if not name and cells[text].strip():
            raise InputError(f"row {number} has words but no speaker.")
        marks = {column: cells[at] for column, at in exported.items()} if code_sheet.is_one(exported) else {}
        if marks or cells[text].strip():
            sessions.setdefault(" ".join(session), []).append(
                Utterance(name, code_sheet.unguarded(cells[text]), marks, number)
            )
    if code_sheet.is_one(exported):
        sessions = {name: code_sheet.in_order(utterances) for name, utterances in sessions.items()}
    return [Recording(said, name if len(sessions) > 1 else None) for name, said in sessions.items()] or [Recording([])]


def _fitted(row: Sequence[str], header: Sequence[str], text: int, separator: str, number: int) -> list[str]:
    """The row with as many cells as the header. Unquoted separators in a last column of text are put back."""
    if not any(row[len(header) :]):
        return [*row, *[""] * len(header)][: len(header)]
    if text != len(header) - 1:
        raise InputError(f"row {number} has more cells than the header. Put quotation marks around its text.")
    return [*row[:text], f"{separator} ".join(filter(None, row[text:]))]
