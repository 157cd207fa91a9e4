"""The rows of the spreadsheets of scores and of codes."""

import textwrap
from collections.abc import Sequence

from ..transcripts import code_sheet
from ..vocabulary.labels import Talk
from .global_scores import RELATIONAL, TECHNICAL
from .scoring import Score
from .spreadsheet import Row
from .volleys import CounselorVolley

# Excel's limit for a cell. A longer volley goes on in the next row.
_CELL_CHARACTERS = 32_000


def summary_rows(scores: Sequence[Score]) -> list[Row]:
    rows = []
    for score in scores:
        summary = score.summary
        row: Row = {"session": score.name, "behavior": summary.behavior, "counselor volleys": summary.counselor_volleys}
        row |= {
            f"{code} (unreliable)" if code in summary.unreliable_codes else code.value: n
            for code, n in summary.counts.items()
        }
        row |= {"MI-adherent": summary.adherent, "MI-non-adherent": summary.non_adherent}
        for name, rated in summary.rated.items():
            row |= {name: rated.value, f"{name}: level": rated.level}
        row |= {
            f"{name} (estimate)": summary.globals[name].estimate if summary.globals else None
            for name in (*TECHNICAL, *RELATIONAL)
        }
        row |= summary.cami
        row |= {f"{talk} talk": sum(stretch[talk] for stretch in summary.talk_over_time) for talk in Talk}
        row |= {"risks": ", ".join(summary.risks), "corrected volleys": summary.corrected_volleys}
        rows.append(row | {"notes": " ".join(summary.notes)})
    return rows


def code_rows(scores: Sequence[Score]) -> list[Row]:
    """A row for each volley. `score` reads it back, and takes the three correctable columns as they stand."""
    rows: list[Row] = []
    for score in scores:
        for number, volley in enumerate(score.turns, 1):
            labels: Row = {"miti_codes": None, "question": None, "talk": None}
            doubts = [f"{label} is uncertain" for label in volley.uncertain]
            if isinstance(volley, CounselorVolley):
                kind = {True: "open", False: "closed", None: None}[volley.open_question]
                labels |= {"miti_codes": ", ".join(volley.codes), "question": kind}
                doubts += [f"{code} is unreliable" for code in volley.codes if code in score.summary.unreliable_codes]
            else:
                labels["talk"] = volley.talk.value
            for text in textwrap.wrap(volley.text, _CELL_CHARACTERS, break_on_hyphens=False):
                start: Row = {"session": score.name, "volley": number, "speaker": volley.speaker.value, "text": text}
                rows.append(
                    start
                    | labels
                    | {"check": "; ".join(doubts), "target": score.summary.behavior, "format": code_sheet.FORMAT}
                )
    return rows
