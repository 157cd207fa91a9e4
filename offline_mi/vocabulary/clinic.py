"""What a clinic configures, in `settings.toml` in the home folder."""

import os
from typing import Literal, Self

from pydantic import Field

from .errors import InputError
from .files import read_fields
from .locations import home
from .records import Line, Record


class Clinic(Record):
    format: Literal[1] = 1
    crisis_line: Line = Field(
        "988 in the US and Canada (call or text), or a line near you at findahelpline.com", min_length=1
    )
    emergency_number: Line = Field("your local emergency number", min_length=1)
    # If given, the counselor takes only these behaviors.
    behaviors: tuple[Line, ...] = ()
    # Forbids even fetching a model and using a cluster.
    offline: bool = False
    # Saved sessions are deleted this long after their last turn.
    retention_days: int | None = Field(None, ge=1, le=36_500, strict=True)

    @classmethod
    def load(cls) -> Self:
        path = home() / "settings.toml"
        return cls.checked(read_fields(path), path) if path.exists() else cls()

    @property
    def forbids_network(self) -> bool:
        return self.offline or os.environ.get("OFFLINE_MI_OFFLINE", "").lower() not in ("", "0", "false", "no")

    def check_online(self, refusal: str) -> None:
        if self.forbids_network:
            raise InputError(f"{refusal}. The offline setting forbids using the network.")
