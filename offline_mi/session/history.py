"""The saved sessions in the home folder: finding, locking, deleting and expiring them."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import InputError, PassphraseError, StorageError, storing
from ..vocabulary.files import private_folder
from ..vocabulary.locations import home
from .log import Log, Saved, is_begun, read_log
from .vault import current_seal

_SECONDS_PER_DAY = 86_400


def _last_written() -> dict[Path, float]:
    times = {}
    for path in (home() / "sessions").glob("[!.]*.jsonl"):
        # Another window may delete one meanwhile.
        with suppress(FileNotFoundError):
            times[path] = path.stat().st_mtime
    return times


def saved_files() -> list[Path]:
    """The latest last."""
    expire()
    times = _last_written()
    return [path for path in sorted(times, key=times.__getitem__) if is_begun(path)]


def _existing(session_id: str) -> Path:
    expire()
    path = home() / "sessions" / f"{session_id}.jsonl"
    if not re.fullmatch(r"[\w-]{1,64}", session_id) or not path.is_file():
        raise InputError(f"No saved session '{session_id}'. Run `offline-mi sessions list`.")
    return path


def read_saved(session_id: str) -> Saved:
    return read_log(_existing(session_id))


def each_saved() -> Iterator[Saved | StorageError]:
    """Every session, with the error in place of one that can't be opened, so that it hides no other."""
    if seal := current_seal():
        seal.cipher()
    for path in saved_files():
        try:
            yield read_log(path)
        except PassphraseError:
            yield StorageError(f"{path} is encrypted with another passphrase than the one in use.")
        except StorageError as error:
            yield error


class Claim:
    """The right to write one saved session, which no other window or process has meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)
        with storing(f"the session to {path.parent}"):
            try:
                self._lock.acquire()
            except Timeout:
                raise StorageError(f"Session {path.stem} is open in another window. Close it there first.") from None

    def release(self) -> None:
        self._lock.release()
        if not self.path.exists():
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def delete(self) -> None:
        with storing(f"to {self.path.parent}"):
            for path in (self.path, *self.path.parent.glob(f".{self.path.name}.*")):
                path.unlink(missing_ok=True)
            self.release()


def claim_new(session_id: str) -> tuple[Claim, Log]:
    expire()
    if seal := current_seal():
        seal.cipher()
    claim = Claim(private_folder("sessions") / f"{session_id}.jsonl")
    return claim, Log(claim.path, seal)


def claim_saved(session_id: str) -> tuple[Claim, Log, Saved]:
    claim = Claim(_existing(session_id))
    try:
        saved = read_log(claim.path)
        return claim, Log.continuing(saved), saved
    except BaseException:
        claim.release()
        raise


def delete_saved(session_id: str) -> None:
    Claim(_existing(session_id)).delete()


def copies_of(session_id: str) -> list[str]:
    """The other sessions that share turns with this one, because someone went back in one of them."""
    with suppress(StorageError):
        family = read_saved(session_id).header.family
        kin = (saved.header for saved in each_saved() if isinstance(saved, Saved))
        return [header.id for header in kin if header.family == family and header.id != session_id]
    return []


def expire() -> None:
    """Delete what is past the clinic's retention period, unless it is open."""
    if days := Clinic.load().retention_days:
        for path, written in _last_written().items():
            with suppress(StorageError):
                if written < time.time() - days * _SECONDS_PER_DAY:
                    Claim(path).delete()
