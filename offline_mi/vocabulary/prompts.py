"""The wording in `prompts/`."""

import tomllib
from functools import cache
from typing import Any

import jinja2

from .locations import BUNDLED

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(BUNDLED / "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


def render(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.jinja").render(values)


@cache
def phrases(name: str) -> dict[str, Any]:
    return tomllib.loads((BUNDLED / "prompts" / f"{name}.toml").read_text(encoding="utf-8"))
