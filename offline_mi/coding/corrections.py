"""Applying what a supervisor changed in an exported sheet of codes."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from ..transcripts.records import Utterance
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Code, Talk
from .volleys import ClientVolley, CounselorVolley, Volley, behavior_of

Value = TypeVar("Value")

_SHORT = ("gi", "p", "pwp", "q", "sr", "cr", "af", "seek", "emphasize", "c")
_CODES = {code.lower(): code for code in Code} | dict(zip(_SHORT, Code, strict=True))
_CODES["emphasising autonomy"] = Code.EMPHASIZING_AUTONOMY


def corrected(volley: Volley, rows: list[Utterance]) -> Volley:
    if not rows:
        return volley
    changes = _counselor_changes(volley, rows) if isinstance(volley, CounselorVolley) else _client_changes(volley, rows)
    if all(getattr(volley, name) == value for name, value in changes.items()):
        return volley
    if isinstance(volley, CounselorVolley) and changes["codes"] != volley.codes:
        changes["behavior"] = behavior_of(changes["codes"])
    return volley.model_copy(update=changes | {"uncertain": (), "corrected": True})


def _chosen(rows: list[Utterance], column: str, options: Mapping[str, Value]) -> list[Value]:
    chosen = []
    for row in rows:
        for entry in filter(
            None, (" ".join(part.split()) for part in re.split(r"[,;/+|\n]", row.corrections.get(column, "")))
        ):
            if entry.lower() in options:
                chosen.append(options[entry.lower()])
            elif entry.lower() not in ("none", "nc", "-"):
                raise InputError(f"row {row.row}: '{entry}' is not a value for {column}. Use: {', '.join(options)}.")
    return chosen


def _counselor_changes(volley: CounselorVolley, rows: list[Utterance]) -> dict[str, Any]:
    codes = set(_chosen(rows, "miti_codes", _CODES))
    if Code.COMPLEX_REFLECTION in codes:
        codes.discard(Code.SIMPLE_REFLECTION)
    kinds = _chosen(rows, "question", {"open": True, "closed": False})
    return {"codes": tuple(code for code in Code if code in codes), "is_open": any(kinds) if kinds else volley.is_open}


def _client_changes(volley: ClientVolley, rows: list[Utterance]) -> dict[str, Any]:
    return {"talk": (_chosen(rows, "talk", {talk.value: talk for talk in Talk}) or [volley.talk])[-1]}
