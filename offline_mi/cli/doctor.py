"""`offline-mi doctor`"""

import platform
from collections.abc import Iterator

import click

from ..vocabulary.errors import OfflineMIError
from ..vocabulary.terminal import printable
from . import options
from .output import print_json

_GB = 1e9

# A name, what was found, and whether that is as it should be.
Finding = tuple[str, object, bool]


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Report on this machine, its models and its settings. It prints no conversation."""
    findings = [*_machine(), *_models(), *_storage(), *_clinic()]
    problems = [name for name, _, is_well in findings if not is_well]
    if as_json:
        print_json({name: found for name, found, _ in findings} | {"problems": problems})
    else:
        for name, found, is_well in findings:
            click.echo(printable(f"{name.replace('_', ' '):<22}{'' if is_well else 'PROBLEM: '}{found}"))
    if problems:
        raise click.exceptions.Exit(1)


def _machine() -> Iterator[Finding]:
    from importlib.metadata import version

    import psutil

    from ..engine import devices, native

    native.start()
    yield "version", f"{version('offline-mi')}, with llama-cpp-python {version('llama-cpp-python')}", True
    yield "system", f"{platform.platform()}, Python {platform.python_version()}", True
    gpus = [f"{gpu.name} ({gpu.free_bytes / _GB:.1f} GB free)" for gpu in devices.gpus()]
    yield "device", ", ".join(gpus) or f"CPU ({devices.devices()[-1].name}); this build of llama.cpp sees no GPU", True
    yield "threads", devices.thread_count(), True
    yield "memory", f"{devices.free_memory() / _GB:.1f} GB free, of {psutil.virtual_memory().total / _GB:.1f}", True


def _models() -> Iterator[Finding]:
    from ..engine.catalogue import catalogue
    from ..engine.model_files import recorded_checksum, verify
    from ..vocabulary.locations import models_folder
    from ..vocabulary.settings import DEFAULT_MODEL

    yield "models_folder", str(models_folder()), True
    for model in catalogue().values():
        if model.path.exists():
            try:
                verify(model)
                yield model.name, f"intact, SHA-256 {recorded_checksum(model.path)}", True
            except OfflineMIError as error:
                yield model.name, str(error), False
        elif model.name == DEFAULT_MODEL:
            yield model.name, "not here yet: `offline-mi models pull`, or `models import`", True


def _storage() -> Iterator[Finding]:
    import os
    import shutil

    from ..session.vault import seal_path
    from ..vocabulary.locations import home

    nearest = next(folder for folder in (home().absolute(), *home().absolute().parents) if folder.exists())
    is_writable = nearest.is_dir() and os.access(nearest, os.W_OK)
    yield "data_folder", f"{home()}{'' if is_writable else ' cannot be written to'}", is_writable
    yield "disk", f"{shutil.disk_usage(nearest).free / _GB:.1f} GB free", True
    yield "saved_sessions", len(list(home().glob("sessions/*.jsonl"))), True
    yield "encryption", "on" if seal_path().exists() else "off", True


def _clinic() -> Iterator[Finding]:
    from ..vocabulary.clinic import Clinic

    try:
        clinic = Clinic.load()
    except OfflineMIError as error:
        yield "settings", str(error), False
        return
    yield "retention", f"{clinic.retention_days} days" if clinic.retention_days else "until deleted", True
    yield "network", "forbidden" if clinic.forbids_network else "only to fetch a model, or for a named cluster", True
    yield "crisis_line", clinic.crisis_line, True
    yield "emergency_number", clinic.emergency_number, True
