"""One self-contained HTML page for a set of scores."""

from collections.abc import Sequence

from ..vocabulary.pages import page
from .scoring import Score
from .summary import code_accuracy


def as_html(scores: Sequence[Score], *, with_text: bool = True) -> bytes:
    return page("score", scores=scores, with_text=with_text, accuracy=code_accuracy()).encode()
