"""Writing files that only their owner can read."""

import os
import tempfile
from pathlib import Path

from .errors import storing
from .locations import home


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
