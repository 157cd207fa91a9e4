"""Errors that a user can act on. Each message says what happened and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class OfflineMIError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(OfflineMIError):
    """A message, profile, transcript or setting that can't be used."""


class ModelError(OfflineMIError):
    """A model that can't be fetched, loaded or run."""


class StorageError(OfflineMIError):
    """A file that can't be written, or a stored file that can't be opened."""


class ClusterError(OfflineMIError):
    """A cluster that stopped working."""


class MemoryShortError(ModelError):
    """A model that would not fit in memory."""


class PassphraseError(StorageError):
    """A missing or wrong passphrase for the saved sessions."""


@contextmanager
def storing(what: str) -> Iterator[None]:
    """Name the cause when the disk is full or a folder is read-only."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"Could not write {what}: {error.strerror or error}.") from error
