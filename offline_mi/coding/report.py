"""One self-contained HTML page for a set of scores."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from .scoring import Score
from .summary import code_accuracy


def as_html(scores: Sequence[Score], *, with_text: bool = True) -> bytes:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return (
        pages.get_template("report.html").render(scores=scores, with_text=with_text, accuracy=code_accuracy()).encode()
    )
