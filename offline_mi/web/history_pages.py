"""History and progress, and a class's spreadsheet."""

from starlette.responses import Response

from ..coding.spreadsheet import as_xlsx
from ..session.history import each_saved
from ..session.log import Saved
from ..teaching.exports import gather
from ..teaching.progress import as_html, progress, progress_in
from .visit import Visit, download, route


def history(visit: Visit) -> Response:
    found = list(each_saved())
    own = [saved for saved in found if isinstance(saved, Saved) and visit.may_list(saved.header)]
    unreadable = [error for error in found if not isinstance(error, Saved)]
    return visit.show("history", saved=own[::-1], standings=progress_in(own), unreadable=unreadable)


def progress_report(visit: Visit) -> Response:
    return download("progress.html", as_html(progress(visit["learner"]), visit["learner"]))


ROUTES = [
    route("GET /history", history),
    route("GET /progress.html", progress_report),
    route("POST /class.xlsx", lambda visit: download("class.xlsx", as_xlsx(gather(visit.files)))),
]
