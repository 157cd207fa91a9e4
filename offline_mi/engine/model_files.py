"""The checksums of the models on this machine, and carrying models to a machine that is never online."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..vocabulary.errors import ModelError, storing
from ..vocabulary.files import read_text
from ..vocabulary.terminal import tell
from .catalogue import CatalogueModel, catalogue, find_model
from .gguf_file import check_gguf


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recorded_checksum(path: Path) -> str | None:
    """The checksum that was written beside a model when it was made."""
    record = _record_of(path)
    return next(iter(read_text(record).lower().split()), None) if record.exists() else None


def checksum_of(name: str) -> str:
    """What tells one model from another, whatever it is called and wherever it lies."""
    model = find_model(name)
    path = model.path if isinstance(model, CatalogueModel) else model
    check_gguf(path)
    return (isinstance(model, CatalogueModel) and recorded_checksum(path)) or sha256(path)


def verify(model: CatalogueModel) -> None:
    if not model.path.exists():
        raise ModelError(f"{model.name} is not on this machine. Run `offline-mi models pull {model.name}`.")
    if recorded_checksum(model.path) != sha256(model.path):
        raise ModelError(f"{model.path} does not match its checksum. Delete it, and pull or import it again.")


@contextmanager
def installing(model: CatalogueModel) -> Iterator[None]:
    """Be the one process that writes this model."""
    folder = model.path.parent
    with storing(f"the model to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / f"{model.name}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            tell(f"Waiting for another process that is fetching {model.name}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def publish(whole: Path, target: Path, checksum: str) -> None:
    """Give a finished file its name. The model appears only once it and its checksum are on the disk."""
    _record_of(target).write_text(f"{checksum}  {target.name}\n")
    for path in (whole, _record_of(target)):
        with path.open("rb+") as written:
            os.fsync(written.fileno())
    whole.replace(target)


def export_model(model: CatalogueModel, folder: Path) -> Path:
    verify(model)
    with storing(f"the model to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        return _copy(model.path, folder / model.path.name)


def import_models(source: Path) -> Iterator[Path]:
    """Install the model in this file, or those in this folder."""
    if not source.exists():
        raise ModelError(f"There is no file or folder {source}.")
    files = sorted(source.glob("[!.]*.gguf")) if source.is_dir() else [source]
    if not (known := [file for file in files if file.stem.lower() in catalogue()]):
        raise ModelError(
            f"{source} holds nothing that `offline-mi models export` wrote. Use any other GGUF file with --model PATH."
        )
    for file in known:
        model = catalogue()[file.stem.lower()]
        check_gguf(file)
        with installing(model):
            _copy(file, model.path)
        yield model.path


def _copy(source: Path, target: Path) -> Path:
    if not (checksum := recorded_checksum(source)):
        raise ModelError(f"{_record_of(source)} is missing, so the model can't be verified. Export it again.")
    draft = target.with_name(f"{target.name}.part")
    try:
        shutil.copyfile(source, draft)
        if sha256(draft) != checksum:
            raise ModelError(f"The copy of {source} does not match its checksum. Export it again.")
        publish(draft, target, checksum)
    finally:
        draft.unlink(missing_ok=True)
    return target


def _record_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")
