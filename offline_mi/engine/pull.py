"""Fetching a catalogue model. Besides a cluster that the user names, only this touches the network."""

import io
import os
import shutil
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import ModelError, StorageError
from ..vocabulary.terminal import tell
from .catalogue import CatalogueModel, SourceFile
from .model_files import installing, publish, sha256

_GB = 1e9


def pull(model: CatalogueModel) -> Path:
    """Fetch, verify and convert a model. Its file appears only once it is whole."""
    if not model.path.exists():
        Clinic.load().check_online(f"{model.name} is not on this machine. Bring it with `offline-mi models import`")
        with installing(model):
            if not model.path.exists():
                _install(model, model.path.with_name(f"{model.name}.partial"))
    return model.path


def _install(model: CatalogueModel, workshop: Path) -> None:
    downloads = workshop / "downloads"
    _clear(workshop, keep={downloads / file.name for file in model.files})
    _check_space(model, workshop)
    tell(
        f"Downloading {model.name} from huggingface.co: {model.download_bytes / _GB:.1f} GB, once. "
        f"It will take {model.size_gb} GB in {model.path.parent}."
    )
    columns = TextColumn("{task.description}"), BarColumn(), DownloadColumn(), TimeElapsedColumn()
    try:
        with Progress(*columns, console=Console(stderr=True)) as progress:
            task, fetched = progress.add_task("Downloading", total=model.download_bytes), 0
            for file in model.files:
                _download(model, file, downloads, progress, task)
                fetched += file.bytes
                progress.update(task, completed=fetched)
            whole = _converted(model, downloads, progress) if model.conversion else downloads / model.files[0].name
        publish(whole, model.path, sha256(whole))
    finally:
        # Whole downloads are kept for the next try, which checks them again.
        _clear(workshop, keep=set() if model.path.exists() else {downloads / f.name for f in model.files})


def _clear(workshop: Path, keep: set[Path]) -> None:
    for path in [*sorted(workshop.rglob("*"), reverse=True), workshop]:
        if path.is_file() and path not in keep:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _check_space(model: CatalogueModel, workshop: Path) -> None:
    fetched = sum(path.stat().st_size for path in workshop.glob("downloads/*"))
    converted = model.download_bytes + model.size_gb * _GB if model.conversion else 0
    needed = model.download_bytes + converted - fetched
    free = shutil.disk_usage(workshop.parent).free
    if free < needed:
        raise StorageError(
            f"The disk is too full: {model.name} needs {needed / _GB:.1f} GB while it is fetched, and "
            f"{workshop.parent} has {free / _GB:.1f} GB free. Free some, or set OFFLINE_MI_MODELS to another disk."
        )


def _download(model: CatalogueModel, file: SourceFile, folder: Path, progress: Progress, task: TaskID) -> None:
    # The hub's client reads these when it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(disable=True, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            progress.advance(task, n or 0)

        def update_transfer(self, *_: object, **__: object) -> None:
            """Without this, the hub's client makes a second bar, and each byte would count twice."""

        set_transfer_postfix_str = update_transfer

    path = folder / file.name
    try:
        if not path.exists():
            hub.hf_hub_download(
                model.repository, file.name, revision=model.revision, local_dir=folder, tqdm_class=Bar, token=False
            )
        url = hub.hf_hub_url(model.repository, file.name, revision=model.revision)
        expected = file.sha256 or hub.get_hf_file_metadata(url, token=False).etag
    except Exception as error:
        # The client's network errors share no base class. Only the disk's errors carry an errno.
        if isinstance(error, OSError) and error.errno:
            raise
        raise ModelError(
            f"Could not download {model.name} from huggingface.co ({str(error.__cause__ or error).splitlines()[0]}). "
            "A model is fetched once, so check the network and try again, or use `offline-mi models import`."
        ) from error
    if sha256(path) != expected:
        path.unlink()
        raise ModelError(f"{file.name} of {model.name} does not match its checksum. Pull it again.")


def _converted(model: CatalogueModel, downloads: Path, progress: Progress) -> Path:
    from .convert import convert, quantize
    from .convert_encoder import convert_encoder

    assert model.conversion
    plain, quantized = downloads.parent / "plain.part", downloads.parent / "quantized.part"
    weights = sum(file.bytes for file in model.files if file.name.endswith(".safetensors"))
    task = progress.add_task("Converting", total=weights)
    if model.chats:
        convert(downloads, plain, model.conversion, lambda size: progress.advance(task, size))
    else:
        convert_encoder(downloads, plain)
    progress.update(task, completed=weights)
    task = progress.add_task("Quantizing", total=None)
    quantize(plain, quantized, model.conversion.quantization)
    progress.update(task, total=quantized.stat().st_size, completed=quantized.stat().st_size)
    return quantized
