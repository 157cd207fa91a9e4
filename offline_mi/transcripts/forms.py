"""A table with known headings that a person has filled in and saved, as CSV or Excel."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..vocabulary.errors import InputError
from ..vocabulary.files import decoded, read_bytes
from .files import MAX_FILE_BYTES
from .office import sheets_in
from .tables import SEPARATORS, Rows, find_column


def read_form(path: Path, headings: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that has anything in these columns, with its number."""
    wanted = ["".join(filter(str.isalnum, heading.lower())) for heading in headings]
    for rows in _tables(path):
        for top, header in enumerate(rows):
            columns = [at for name in wanted if (at := find_column(header, [name])) is not None]
            if len(columns) == len(headings):
                return list(_filled(path, rows, top, dict(zip(headings, columns, strict=True))))
    raise InputError(f"{path}: no row has all the headings {', '.join(headings)}.")


def _filled(path: Path, rows: Rows, top: int, columns: dict[str, int]) -> Iterator[tuple[int, dict[str, str]]]:
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if any(row[len(rows[top]) :]):
            raise InputError(f"{path}, row {number}: it has more cells than the header.")
        cells = {heading: row[at].strip() if at < len(row) else "" for heading, at in columns.items()}
        if any(cells.values()) and row != rows[top]:
            yield number, cells


def _tables(path: Path) -> Iterator[Rows]:
    content = read_bytes(path, MAX_FILE_BYTES)
    try:
        if path.suffix.lower() == ".xlsx":
            yield from sheets_in(content).values()
        else:
            text = decoded(content, "its content")
            yield from (list(csv.reader(io.StringIO(text), delimiter=d, skipinitialspace=True)) for d in SEPARATORS)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
