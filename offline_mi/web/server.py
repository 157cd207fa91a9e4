"""The web application, and serving it on loopback."""

import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.formparsers import MultiPartParser
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from ..engine.loading import load_model
from ..session.casting import Loader
from ..session.opening import resume
from ..vocabulary.errors import InputError
from ..vocabulary.pages import PAGES
from ..vocabulary.settings import Settings
from . import case_pages, history_pages, practice_pages, score_pages
from .guard import MAX_REQUEST_BYTES, Guard
from .rooms import Rooms
from .visit import Site


class Server:
    def __init__(self, port: int, choices: dict[str, Any], load: Loader = load_model) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(f"Port {port} can't be used: {error.strerror}. Choose another with --port.") from error
        port, token, settings = self._socket.getsockname()[1], secrets.token_urlsafe(24), Settings.of(**choices)
        self.address = f"http://127.0.0.1:{port}/{token}/"
        # The model is fetched now, where its progress can be seen, and stays loaded between sessions.
        load = cache(load)
        load(settings.model, settings.context_tokens)
        # Starlette would put a large upload in a temporary file.
        MultiPartParser.spool_max_size = MAX_REQUEST_BYTES
        routes = [*practice_pages.ROUTES, *history_pages.ROUTES, *case_pages.ROUTES, *score_pages.ROUTES]
        assets = Mount("/static", StaticFiles(directory=PAGES / "static"))
        app = Starlette(routes=[Mount(f"/{token}", routes=[*routes, assets])])
        self.rooms = Rooms(partial(resume, load=load))
        app.state.site = Site(f"/{token}", choices, load, self.rooms)
        config = uvicorn.Config(
            Guard(app, token, port), log_level="warning", access_log=False, lifespan="off", ws="none"
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        try:
            self._server.run([self._socket])
        finally:
            for room in self.rooms:
                room.session.close()

    def stop(self) -> None:
        self._server.should_exit = True

    @contextmanager
    def in_browser(self) -> Iterator[None]:
        """Through a private file, because other accounts can read a program's arguments."""
        with tempfile.TemporaryDirectory(prefix="offline-mi-") as folder:
            door = Path(folder, "open.html")
            door.write_text(f'<meta http-equiv="refresh" content="0;url={self.address}">', encoding="utf-8")
            threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
            yield
