"""Writing rows as CSV or Excel, so that people's words stay text."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..transcripts.code_sheet import guarded
from ..vocabulary.files import write_private

Row = dict[str, str | float | None]
Rows = Sequence[Mapping[str, str | float | None]]

_WIDEST_COLUMN = 70


def write_rows(path: Path, rows: Rows) -> None:
    write_private(path, as_csv(rows) if path.suffix.lower() == ".csv" else as_xlsx(rows))


def as_csv(rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in _cells(rows))
    # Without the mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows: Rows) -> bytes:
    import xlsxwriter

    content, cells = io.BytesIO(), _cells(rows)
    # openpyxl would put the conversation in a temporary file on the way.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        wrapped, bold = (book.add_format({"text_wrap": True, "valign": "top", "bold": on}) for on in (False, True))
        for x, column in enumerate(zip(*cells, strict=True)):
            sheet.set_column(x, x, min(max(len(str(cell or "")) for cell in column) + 2, _WIDEST_COLUMN))
            for y, cell in enumerate(column):
                if cell not in (None, ""):
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(y, x, cell, wrapped if y else bold)
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _cells(rows: Rows) -> list[Sequence[str | float | None]]:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return [headings, *([row.get(heading) for heading in headings] for row in rows)]
