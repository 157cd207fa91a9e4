"""The base of every record, and text that is safe to put in one."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from .errors import InputError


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
