"""One request, as the pages' handlers see it, and what the server keeps between requests."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ..coding.scoring import Score
from ..counselor.safety import crisis_numbers
from ..session.casting import Loader
from ..session.records import Header
from ..teaching.debrief import Debrief
from ..vocabulary.errors import OfflineMIError
from ..vocabulary.pages import page
from .rooms import Rooms

File = tuple[str, bytes]


@dataclass
class Site:
    base: str
    # The settings of new sessions, as `serve` was given them.
    choices: dict[str, Any]
    load: Loader
    rooms: Rooms
    # With its session's id and length, so that saving it as a file doesn't write it again.
    last_debrief: tuple[tuple[str, int], Debrief] | None = None
    # Transcripts stay in memory until they are closed or the server stops.
    uploads: dict[str, File] = field(default_factory=dict)
    scores: dict[str, list[Score]] = field(default_factory=dict)


@dataclass
class Visit:
    site: Site
    path: dict[str, Any]
    values: list[tuple[str, str]]
    files: list[File]

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [value.strip() for key, value in self.values if key == name]

    def may_list(self, header: Header) -> bool:
        """Someone's real life is listed only under the name that they gave for it."""
        return header.belongs_to(self["learner"]) and bool(header.learner or header.role != "client")

    def show(self, name: str, /, status: int = 200, **values: object) -> Response:
        common = {"base": self.site.base, "learner": self["learner"], "numbers": crisis_numbers(), "error": None}
        return HTMLResponse(page(f"web/{name}", **common | values), status)

    def go(self, path: str) -> Response:
        named = self["learner"]
        path, mark, place = path.partition("#")
        query = f"?{urlencode({'learner': named})}" if named else ""
        return RedirectResponse(f"{self.site.base}{path}{query}{mark}{place}", 303)


def download(name: str, content: bytes) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=disposition)


def route(line: str, handle: Callable[[Visit], Response]) -> Route:
    """`line` is such as "GET /history". A handler runs on a thread, and goes on if its tab is closed."""
    method, path = line.split()
    return Route(path, _endpoint(handle), methods=[method])


def _endpoint(handle: Callable[[Visit], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        async with request.form() as form:
            posted = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
            uploads = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
            files = [(upload.filename, await upload.read()) for upload in uploads if upload.filename]
        visit = Visit(request.app.state.site, request.path_params, posted + request.query_params.multi_items(), files)
        try:
            return await run_in_threadpool(handle, visit)
        except OfflineMIError as error:
            return HTMLResponse(page("web/error", base=visit.site.base, learner=visit["learner"], error=error), 400)

    return endpoint
