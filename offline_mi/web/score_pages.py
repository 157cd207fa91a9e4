"""Scoring an uploaded transcript, and correcting its codes. None of it is written to the disk."""

import secrets
from pathlib import PurePath

from starlette.responses import Response

from ..coding.report import as_html
from ..coding.scoring import Score, rescored, score_content
from ..coding.sheets import code_rows
from ..coding.spreadsheet import as_xlsx
from ..coding.summary import code_accuracy
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Code, Talk
from .visit import Visit, download, route

_UPLOADS_KEPT = 1


def _form(visit: Visit, status: int = 200, **values: object) -> Response:
    blank = {"upload": "", "name": "", "answers": {}, "open_scores": visit.site.scores}
    return visit.show("upload", status, **blank | values)


def upload(visit: Visit) -> Response:
    """A file that needs its counselor named stays in memory, so that it need not be chosen again."""
    site, key = visit.site, secrets.token_hex(8)
    waiting = site.uploads.pop(visit["upload"], None)
    if not (file := visit.files[0] if visit.files else waiting):
        raise InputError("Choose a transcript first.")
    answers = {name: visit[name] for name in ("counselor", "client", "behavior")}
    try:
        site.scores[key] = score_content(PurePath(file[0]), file[1], **answers)
    except InputError as error:
        site.uploads = dict([*site.uploads.items(), (key, file)][-_UPLOADS_KEPT:])
        return _form(visit, 400, error=str(error), upload=key, name=file[0], answers=answers)
    return visit.go(f"/scores/{key}/1")


def _scores(visit: Visit) -> list[Score]:
    scores = visit.site.scores.get(visit.path["key"], [])
    if not 1 <= visit.path.get("session", 1) <= len(scores):
        raise InputError("That transcript has been closed, and was not kept. Choose the file again.")
    return scores


def show(visit: Visit) -> Response:
    scores, number = _scores(visit), visit.path["session"]
    options = {"codes": list(Code), "talks": list(Talk), "accuracy": code_accuracy(), "editing": visit["edit"]}
    return visit.show("score", 200, score=scores[number - 1], count=len(scores), **visit.path | options)


def correct(visit: Visit) -> Response:
    scores, at, volley = _scores(visit), visit.path["session"] - 1, visit.path["volley"]
    cells = {"miti_codes": ",".join(visit.all("code")), "question": visit["question"], "talk": visit["talk"]}
    scores[at] = rescored(scores[at], volley, cells)
    return visit.go(f"/scores/{visit.path['key']}/{at + 1}#volley-{volley}")


def close(visit: Visit) -> Response:
    visit.site.scores.pop(visit.path["key"], None)
    visit.site.uploads.pop(visit.path["key"], None)
    return visit.go("/score")


ROUTES = [
    route("GET /score", _form),
    route("POST /score", upload),
    route("GET /scores/{key}/{session:int}", show),
    route("POST /scores/{key}/{session:int}/{volley:int}", correct),
    route(
        "GET /scores/{key}/report.html", lambda v: download("report.html", as_html(_scores(v), with_text=not v["bare"]))
    ),
    route("GET /scores/{key}/codes.xlsx", lambda visit: download("codes.xlsx", as_xlsx(code_rows(_scores(visit))))),
    route("POST /scores/{key}/close", close),
]
