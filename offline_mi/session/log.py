"""A session's file: a line for its header, then a line for each exchange, written as it happens."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from ..vocabulary.errors import StorageError, storing
from .records import FORMAT, Exchange, Header
from .vault import Seal

_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
_DAMAGE = (ValueError, LookupError, TypeError, RecursionError)


@dataclass(frozen=True)
class Saved:
    path: Path
    header: Header
    exchanges: list[Exchange]
    seal: Seal | None
    # Where each whole line ends in the file.
    ends: list[int]
    damaged_lines: list[int]

    @property
    def damage(self) -> str | None:
        lines = ", ".join(map(str, self.damaged_lines[:5]))
        return f"{self.path} is damaged at line {lines}. It has been left as it is." if lines else None


def is_begun(path: Path) -> bool:
    """False for a file that a crash cut short before its header was whole."""
    try:
        with path.open("rb") as file:
            return file.readline().endswith(b"\n")
    except OSError:
        return path.exists()


def read_log(path: Path) -> Saved:
    """Every exchange that can be read. Only a damaged header is an error."""
    try:
        # What follows the last line break was cut short by a crash, before it was ever shown.
        lines = path.read_bytes().split(b"\n")[:-1]
    except OSError as error:
        raise StorageError(f"{path} can't be read: {error.strerror}.") from error
    try:
        first = json.loads(lines[0])
        if first["format"] > FORMAT:
            raise StorageError(f"{path} was saved by a newer offline-mi. Upgrade to open it.")
        seal = Seal.model_validate(first["seal"]) if "seal" in first else None
        header = Header.model_validate_json(seal.decrypt(str(first["header"]).encode()) if seal else lines[0])
    except _DAMAGE as error:
        raise StorageError(f"{path} is damaged at line 1, or is no session. It has been left as it is.") from error
    exchanges, damaged = [], []
    for number, line in enumerate(lines[1:], 2):
        try:
            exchanges.append(Exchange.model_validate_json(seal.decrypt(line) if seal else line))
        except _DAMAGE:
            damaged.append(number)
    return Saved(path, header, exchanges, seal, list(accumulate(len(line) + 1 for line in lines)), damaged)


def lines_of(records: list[Header | Exchange], seal: Seal | None) -> list[bytes]:
    lines = []
    for record in records:
        line = record.model_dump_json().encode()
        if seal:
            line = seal.encrypt(line)
        if seal and isinstance(record, Header):
            line = json.dumps({"format": FORMAT, "seal": seal.model_dump(), "header": line.decode()}).encode()
        lines.append(line + b"\n")
    return lines


class Log:
    """The writer of a session's file. Whoever makes one sees to it that there is no other."""

    def __init__(self, path: Path, seal: Seal | None = None, ends: list[int] | None = None) -> None:
        self.path = path
        self._seal = seal
        self._ends = ends or []

    @classmethod
    def continuing(cls, saved: Saved) -> "Log":
        if saved.damage:
            raise StorageError(f"{saved.damage} It can't be continued, but the rest of it can be shown and exported.")
        return cls(saved.path, saved.seal, saved.ends)

    def write(self, header: Header, exchanges: list[Exchange], unchanged: int) -> None:
        """Make the file hold these exchanges, the first `unchanged` of which it may hold already."""
        kept = self._ends[: unchanged + 1]
        records: list[Header | Exchange] = [header, *exchanges]
        lines, end = lines_of(records[len(kept) :], self._seal), kept[-1] if kept else 0
        with storing(f"the session to {self.path.parent}"), os.fdopen(os.open(self.path, _FLAGS, 0o600), "r+b") as file:
            file.truncate(end)
            self._ends = kept
            file.seek(end)
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        if not kept:
            _keep_entry(self.path.parent)
        self._ends = kept + [end + length for length in accumulate(map(len, lines))]


def _keep_entry(folder: Path) -> None:
    """A new file outlasts a power cut only once its folder is on the disk too. Windows can't open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
