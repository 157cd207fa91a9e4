"""The sessions that are open in a browser. They live here, so a reload or a closed tab loses nothing."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..session.session import Counseling, Demonstration, Practice, Session
from ..teaching.coach import Hint, hint
from ..teaching.feedback import Feedback, feedback_on
from ..vocabulary.errors import InputError, OfflineMIError


class Room:
    """One session. Its tabs take turns, and never wait for another session's."""

    def __init__(self, session: Session, draft: str = "") -> None:
        self.session = session
        # What is typed and not yet sent, and what is sent and not yet answered.
        self.draft = draft
        self.pending: str | None = None
        # A message that was refused, which goes back into the box.
        self.refused = ""
        self.hint: Hint | None = None
        self.error: str | None = None
        self._lock = threading.Lock()
        self._feedback: list[Feedback] = []
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    def wait(self) -> None:
        with self._lock:
            pass

    def feedback(self) -> list[Feedback]:
        exchanges, known = self.session.exchanges, self._feedback
        if isinstance(self.session, Practice) and not self.session.header.is_test:
            self._feedback = known = known + [
                feedback_on(exchanges[: n + 1]) for n in range(len(known), len(exchanges))
            ]
        return known

    def say(self, message: str, exchanges_seen: str) -> None:
        with self._turn():
            self.refused, self.draft = message, ""
            if exchanges_seen != str(len(self.session.exchanges)):
                raise InputError("This conversation went on in another tab. Read it, then send your message again.")
            if isinstance(self.session, Practice | Counseling):
                self.pending, self.hint = message, None
                self.session.say(message)
                self.refused = ""

    def ask_for_hint(self) -> None:
        with self._turn():
            self.hint = hint(self.session)

    def go_on(self) -> None:
        with self._turn():
            if isinstance(self.session, Demonstration):
                next(self.session.run(), None)

    def save(self) -> None:
        with self._turn():
            self.session.save()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self.session.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise InputError("This session has been closed.")
            self.error, self.refused = None, ""
            try:
                yield
            except OfflineMIError as error:
                self.error = str(error)
            finally:
                self.pending = None


class Rooms:
    def __init__(self, resume: Callable[[str], Session]) -> None:
        self._resume = resume
        self._open: dict[str, Room] = {}
        self._resuming = threading.Lock()

    def __iter__(self) -> Iterator[Room]:
        return iter(list(self._open.values()))

    def __getitem__(self, session_id: str) -> Room:
        if room := self.if_open(session_id):
            return room
        with self._resuming:
            return self.if_open(session_id) or self.add(self._resume(session_id))

    def if_open(self, session_id: str) -> Room | None:
        return self._open.get(session_id)

    def add(self, session: Session, draft: str = "") -> Room:
        return self._open.setdefault(session.id, Room(session, draft))

    def close(self, session_id: str) -> None:
        if room := self._open.get(session_id):
            room.close()
            self._open.pop(session_id, None)
