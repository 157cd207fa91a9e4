"""The base of every record, and loading one from a file that a person wrote."""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

from bs4.dammit import UnicodeDammit
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from .errors import InputError

MAX_SETTINGS_BYTES = 20_000_000


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def checked(cls, fields: Any, source: object) -> Self:
        """Validate what a user wrote, naming each wrong field."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = [
                ".".join(map(str, fault["loc"]))
                + (": " if fault["loc"] else "")
                + ("no such field" if fault["type"] == "extra_forbidden" else fault["msg"])
                for fault in error.errors()[:8]
            ]
            raise InputError(f"{source}: " + "; ".join(faults).replace("Value error, ", "")) from error


_CONTROLS = (
    dict.fromkeys(
        [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF, 0xFFFE, 0xFFFF], " "
    )
    | dict.fromkeys((0x200B, 0x200E, 0x200F), "")
    | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
)


def one_line(text: str) -> str:
    """Text without line breaks or control characters, which could forge a turn or drive a terminal."""
    return " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).translate(_CONTROLS).split())


Line = Annotated[str, AfterValidator(one_line)]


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
