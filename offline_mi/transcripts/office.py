"""Word and Excel files."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ..vocabulary.errors import InputError
from .captions import TIMING
from .records import Recording
from .tables import parse_table
from .typed import parse_lines

MAX_UNZIPPED_BYTES = 100_000_000
_EXCEL_ROWS, _MAX_COLUMNS = 1_048_576, 200


@contextmanager
def _opened(content: bytes, kind: str) -> Iterator[io.BytesIO]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise InputError(f"it unzips to more than the limit of {MAX_UNZIPPED_BYTES // 1_000_000} MB.")
        with warnings.catch_warnings(action="ignore"):
            yield io.BytesIO(content)
    except InputError:
        raise
    except Exception as error:
        # The two libraries raise a dozen unrelated kinds of error for a damaged file.
        raise InputError(f"it is not a readable {kind} file. It may be damaged or password-protected.") from error


def _text(paragraph: Any) -> str:
    """A paragraph's own `text` leaves out tracked insertions."""
    return "".join(run.text for run in paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"))


def _as_line(row: list[str]) -> str:
    """A row without a header: its first two cells that have words are the speaker and the text."""
    return ": ".join([cell.rstrip(": ") for cell in row if any(map(str.isalpha, cell))][:2])


def parse_docx(content: bytes) -> list[Recording]:
    import docx
    from docx.table import Table

    lines: list[str] = []
    rows: list[list[str]] = []
    with _opened(content, "Word") as file:
        for block in docx.Document(file).iter_inner_content():
            if isinstance(block, Table):
                cells = [["\n".join(map(_text, cell.paragraphs)) for cell in row.cells] for row in block.rows]
                rows += cells
                lines += [*map(_as_line, cells), ""]
            elif TIMING.match(text := _text(block)) and text.count("\n") >= 2:
                # Older Teams exports put a timing, a name and the words in one paragraph.
                _, name, said = text.split("\n", 2)
                lines.append(f"{name}: {' '.join(said.split())}")
            else:
                lines += text.split("\n")
    return parse_table(rows) or [Recording(parse_lines(lines))]


def sheets_in(content: bytes) -> dict[str, list[list[str]]]:
    import openpyxl

    sheets = {}
    with _opened(content, "Excel") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            # Some programs write a wrong size into the file, and rows past it would be lost.
            sheet.reset_dimensions()
            rows = islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS)
            sheets[sheet.title] = [["" if cell is None else str(cell) for cell in row[:_MAX_COLUMNS]] for row in rows]
    return sheets


def parse_xlsx(content: bytes) -> list[Recording]:
    sheets = sheets_in(content)
    found = {title: recordings for title, rows in sheets.items() if (recordings := parse_table(rows))}
    if not found and all(len([cell for cell in row if cell]) <= 1 for rows in sheets.values() for row in rows):
        return [Recording(parse_lines("".join(row) for rows in sheets.values() for row in rows))]
    if not found:
        raise InputError("no sheet has a speaker column and a text column. Head them 'Speaker' and 'Text'.")
    return [
        Recording(recording.utterances, " ".join(filter(None, (title, recording.session))))
        if len(found) > 1
        else recording
        for title, recordings in found.items()
        for recording in recordings
    ]
