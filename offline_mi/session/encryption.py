"""Turning encryption of the saved sessions on and off."""

import os
from contextlib import ExitStack
from pathlib import Path

from ..vocabulary.errors import StorageError, storing
from ..vocabulary.files import private_folder, write_private
from ..vocabulary.locations import home
from .history import Claim, saved_files
from .log import lines_of, read_log
from .vault import Seal, current_seal, seal_path, unlock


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
    return saved_files()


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
