"""A profile as a spreadsheet saves it: a row for each field, with its name and then its values."""

import csv
import io
from collections import defaultdict
from typing import Any

from .errors import InputError
from .profiles import BigFive, Profile

_LISTS = ("persona", "beliefs", "excuses", "hints", "plans", "style")
_NESTED = {"motivation": ("motivation", "text"), "motivation_text": ("motivation", "text")}
_NESTED |= dict.fromkeys(("topic", "motivation_topic"), ("motivation", "topic"))
_NESTED |= {trait: ("big_five", trait) for trait in BigFive.model_fields}
_KNOWN = {*Profile.model_fields, *_NESTED} - {"big_five", "reference"}


def fields_in_rows(text: str, source: object) -> dict[str, Any]:
    """A list goes across its row, or down rows that repeat its name or leave it out."""
    try:
        tables = [list(csv.reader(io.StringIO(text), delimiter=d, skipinitialspace=True)) for d in ",;\t|"]
    except csv.Error as error:
        raise InputError(f"{source}: the table can't be read ({error}).") from error
    rows = max(tables, key=lambda table: sum(_name(row[0]) in _KNOWN for row in table if len(row) > 1))
    values: dict[str, list[str]] = defaultdict(list)
    name = ""
    for first, *cells in filter(None, rows):
        if values or _name(first) in _KNOWN:
            name = _name(first) or name
            values[name] += filter(None, map(str.strip, cells))
    if not values:
        raise InputError(
            f"{source}: expected a row for each field, such as behavior in one cell and smoking in the next."
        )
    fields: dict[str, Any] = {}
    for name, given in values.items():
        if name not in _LISTS and len(given) > 1:
            raise InputError(f"{source}: {name} has {len(given)} values. Keep one, in a single cell.")
        if given:
            outer, inner = _NESTED.get(name, (None, name))
            (fields.setdefault(outer, {}) if outer else fields)[inner] = given if name in _LISTS else given[0]
    return fields | ({"format": 1} if fields.get("format") == "1" else {})


def _name(cell: str) -> str:
    return "_".join(cell.lower().replace(".", " ").rstrip(": ").split())
