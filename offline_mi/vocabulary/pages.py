"""The HTML templates in `pages/`. Whatever is put into one is escaped."""

from pathlib import Path

import jinja2

PAGES = Path(__file__).parent.parent / "pages"

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def page(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.html").render(values)
