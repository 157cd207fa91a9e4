"""Reading the files that people wrote, and writing files that only their owner can read."""

import json
import os
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from .errors import InputError, storing
from .locations import home

MAX_SETTINGS_BYTES = 20_000_000


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if len(content) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit // 1_000_000} MB.")
    return content


def decoded(content: bytes, source: object) -> str:
    # A byte order mark, then these in order. Guessing from statistics misreads short files.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{source}: this is a binary file, not text. If it is text, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decoded(read_bytes(path, MAX_SETTINGS_BYTES), path)


def parsed(text: str, source: object, *, as_json: bool) -> Any:
    try:
        return json.loads(text) if as_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid {'JSON' if as_json else 'TOML'}: {error}") from error


def read_fields(path: Path) -> Any:
    """The content of a TOML or JSON file."""
    return parsed(read_text(path), path, as_json=path.suffix.lower() == ".json")


def private_folder(name: str = "") -> Path:
    """A folder in the home folder, made if need be."""
    with storing(f"to {home() / name}"):
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        (home() / name).mkdir(mode=0o700, exist_ok=True)
    return home() / name


def write_private(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    with storing(str(path)):
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:80]}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
