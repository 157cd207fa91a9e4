"""The saved sessions in the home folder: finding, locking, deleting, expiring and encrypting them."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import InputError, PassphraseError, StorageError, storing
from ..vocabulary.files import private_folder, write_private
from ..vocabulary.locations import home
from .log import Log, Saved, is_begun, lines_of, read_log
from .vault import Seal, current_seal, seal_path, unlock

_SECONDS_PER_DAY = 86_400


def _files() -> list[Path]:
    return sorted((home() / "sessions").glob("[!.]*.jsonl"), key=lambda path: path.stat().st_mtime)


def saved_ids() -> list[str]:
    """The latest last."""
    expire()
    return [path.stem for path in _files() if is_begun(path)]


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
    expire()
    for path in filter(is_begun, _files()):
        try:
            yield read_log(path)
        except PassphraseError:
            raise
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


def expire() -> None:
    """Delete what is past the clinic's retention period, unless it is open."""
    if days := Clinic.load().retention_days:
        for path in _files():
            with suppress(StorageError):
                if path.stat().st_mtime < time.time() - days * _SECONDS_PER_DAY:
                    Claim(path).delete()


def encrypt_all(passphrase: str) -> list[StorageError]:
    """Turn encryption on, and encrypt what is saved. Returns the errors of files that had to be left."""
    seal = current_seal() or Seal.new(passphrase)
    unlock(passphrase)
    seal.cipher()
    with ExitStack() as claims:
        paths = _claim_all(claims)
        private_folder()
        write_private(seal_path(), seal.model_dump_json().encode())
        return _rewrite(paths, seal)


def decrypt_all() -> list[StorageError]:
    if seal := current_seal():
        seal.cipher()
    with ExitStack() as claims:
        left = _rewrite(_claim_all(claims), None)
        with storing(f"to {home()}"):
            seal_path().unlink(missing_ok=True)
    return left


def _claim_all(claims: ExitStack) -> list[Path]:
    """A session that is open would go on being written the old way."""
    folder = home() / "sessions"
    for stem in {path.stem for pattern in ("[!.]*.jsonl", "*.lock") for path in folder.glob(pattern)}:
        claims.callback(Claim(folder / f"{stem}.jsonl").release)
    return list(filter(is_begun, _files()))


def _rewrite(paths: list[Path], seal: Seal | None) -> list[StorageError]:
    left = []
    for path in paths:
        try:
            saved, before = read_log(path), path.stat()
            if saved.damage:
                raise StorageError(saved.damage)
            write_private(path, b"".join(lines_of([saved.header, *saved.exchanges], seal)))
            # The retention period runs from the last turn.
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        except StorageError as error:
            left.append(error)
    return left
