"""The rules that the DIIR counselor follows."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import Field

from .files import read_fields
from .locations import DATA
from .records import Line, Record

MAX_RULES = 2000


class Rule(Record):
    when: Line = Field(min_length=1, max_length=300)
    then: Line = Field(min_length=1, max_length=300)


class RuleBook(Record):
    format: Literal[1] = 1
    credit: str = ""
    rule: tuple[Rule, ...] = Field(min_length=1, max_length=MAX_RULES)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.checked(read_fields(path), path)

    def as_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json"))


@cache
def default_rules() -> RuleBook:
    return RuleBook.load(DATA / "rules.toml")
