"""A saved session: a line for its header, then a line for each exchange, written as it happens."""

import json
import os
import re
import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..vocabulary.dialogue import Turn, client_says, counselor_says
from ..vocabulary.errors import InputError, StorageError, storing
from ..vocabulary.locations import home
from ..vocabulary.profiles import Profile
from ..vocabulary.records import Line, Record
from ..vocabulary.settings import Settings
from ..vocabulary.topics import TopicTree

FORMAT = 1
_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)

Role = Literal["counselor", "client", "observer"]


class Header(Record):
    format: int = FORMAT
    version: str = Field(default_factory=lambda: version("offline-mi"))
    id: str = Field(default_factory=lambda: f"{datetime.now():%Y%m%d}-{secrets.token_hex(3)}")
    started: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    # The part that the person plays.
    role: Role
    settings: Settings
    profile: Profile | None = None
    behavior: Line | None = Field(None, max_length=300)
    goal: Line | None = Field(None, max_length=300)
    tree: TopicTree | None = None


class Exchange(Record):
    """What the person said, if anything, and the program's turns after it."""

    said: str | None = None
    counselor: CounselorTurn | None = None
    client: ClientTurn | None = None

    @property
    def turns(self) -> list[Turn]:
        turns = [] if self.said is None else [(client_says if self.counselor else counselor_says)(self.said)]
        turns += [counselor_says(self.counselor.text)] if self.counselor else []
        return turns + ([client_says(self.client.text, self.client.state)] if self.client else [])


@dataclass(frozen=True)
class Saved:
    header: Header
    exchanges: list[Exchange]
    # Where each whole line ends in the file.
    ends: list[int]


def _folder() -> Path:
    return home() / "sessions"


def saved_ids() -> list[str]:
    return [path.stem for path in sorted(_folder().glob("*.jsonl"), key=lambda path: path.stat().st_mtime)]


def _existing(session_id: str) -> Path:
    path = _folder() / f"{session_id}.jsonl"
    if not re.fullmatch(r"[\w-]{1,64}", session_id) or not path.is_file():
        raise InputError(f"No saved session '{session_id}'. Run `offline-mi sessions list`.")
    return path


def read_saved(session_id: str) -> Saved:
    path = _existing(session_id)
    try:
        # What follows the last line break was cut short by a crash, before it was ever shown.
        lines = path.read_bytes().split(b"\n")[:-1]
    except OSError as error:
        raise StorageError(f"{path} can't be read: {error.strerror}.") from error
    ends, exchanges = [], []
    try:
        if json.loads(lines[0])["format"] > FORMAT:
            raise StorageError(f"{path} was saved by a newer offline-mi. Upgrade to open it.")
        header = Header.model_validate_json(lines[0])
        ends.append(len(lines[0]) + 1)
        for line in lines[1:]:
            exchanges.append(Exchange.model_validate_json(line))
            ends.append(ends[-1] + len(line) + 1)
    except (ValidationError, ValueError, LookupError, TypeError) as error:
        raise StorageError(f"{path} is damaged at line {len(ends) + 1}. It has been left as it is.") from error
    return Saved(header, exchanges, ends)


def _locked(path: Path) -> FileLock:
    lock = FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise StorageError(f"Session {path.stem} is open in another window. Close it there first.") from error
    return lock


def delete_saved(session_id: str) -> None:
    path = _existing(session_id)
    with storing(f"to {path.parent}"):
        lock = _locked(path)
        path.unlink()
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


class Log:
    """The one writer of a session's file."""

    def __init__(self, session_id: str) -> None:
        self.path = _folder() / f"{session_id}.jsonl"
        self._ends: list[int] = []
        with self._storing():
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            _folder().mkdir(mode=0o700, exist_ok=True)
            self._lock = _locked(self.path)

    @classmethod
    def reopen(cls, session_id: str) -> tuple["Log", Saved]:
        log = cls(_existing(session_id).stem)
        try:
            saved = read_saved(session_id)
        except StorageError:
            log.close()
            raise
        log._ends = saved.ends
        return log, saved

    def write(self, header: Header, exchanges: list[Exchange], unchanged: int) -> None:
        """Make the file hold these exchanges, the first `unchanged` of which it may hold already."""
        kept = self._ends[: unchanged + 1]
        records: list[Record] = [header, *exchanges]
        end = kept[-1] if kept else 0
        with self._storing(), os.fdopen(os.open(self.path, _FLAGS, 0o600), "r+b") as file:
            file.truncate(end)
            self._ends = list(kept)
            file.seek(end)
            for record in records[len(kept) :]:
                end += file.write(record.model_dump_json().encode() + b"\n")
                kept.append(end)
            file.flush()
            os.fsync(file.fileno())
        self._ends = kept

    def close(self) -> None:
        self._lock.release()
        if not self.path.exists():
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.close()

    def _storing(self) -> AbstractContextManager[None]:
        return storing(f"the session to {self.path.parent}")
