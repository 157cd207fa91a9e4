"""What sets a sheet exported by `score --codes` apart from other tables."""

import re
from collections.abc import Collection

from ..vocabulary.errors import InputError
from .records import Utterance
from .roles import spoken_words

FORMAT = 1
COLUMNS = ("volley", "miti_codes", "question", "talk", "check", "target", "format")


def is_one(columns: Collection[str]) -> bool:
    return "miti_codes" in columns or {"volley", "check", "format"} <= set(columns)


def in_order(rows: list[Utterance]) -> list[Utterance]:
    """The rows as they were spoken, however a supervisor sorted them. Anything that would lose a code is refused."""
    places: list[int] = []
    for row in rows:
        cells = row.corrections
        if "miti_codes" not in cells:
            raise InputError("this is a sheet of codes, but its column 'miti_codes' is gone. Restore that heading.")
        if (_number(cells.get("format")) or 0) > FORMAT:
            raise InputError("these codes were exported by a newer offline-mi. Upgrade to read them.")
        if not spoken_words(row.text) and (cells["miti_codes"] or cells.get("talk")):
            raise InputError(f"row {row.row} has codes but no words. Restore its text, or delete the row.")
        # A row that was added has no number, and stays after the one above it.
        places.append(_number(cells.get("volley")) or (places[-1] if places else 0))
    return [row for _, row in sorted(zip(places, rows, strict=True), key=lambda pair: pair[0])]


def guarded(cell: str) -> str:
    """With the apostrophe that keeps a spreadsheet from reading text in a CSV file as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@")) else cell


def unguarded(cell: str) -> str:
    return re.sub(r"^'(?=[=+\-@])", "", cell)


def _number(cell: str | None) -> int | None:
    digits = re.match(r"\s*(\d{1,9})", cell or "")
    return int(digits[1]) if digits else None
