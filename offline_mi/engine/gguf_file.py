"""Checks on a model file before llama.cpp, which aborts on some bad ones, sees it."""

import struct
from pathlib import Path

from ..vocabulary.errors import ModelError

_HEADER = struct.Struct("<4sIQQ")


def check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER.size)
    except FileNotFoundError as error:
        raise ModelError(f"There is no model file at {path}.") from error
    except OSError as error:
        raise ModelError(f"{path} can't be read: {error.strerror}.") from error
    if not header.startswith(b"GGUF"):
        raise ModelError(f"{path} is not a GGUF model file.")
    if len(header) < _HEADER.size or sum(_HEADER.unpack(header)[2:]) > path.stat().st_size:
        raise ModelError(f"{path} is truncated or damaged. Fetch it again.")
