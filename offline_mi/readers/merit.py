"""How good a counselor's turn is, by the trained network's labels."""

from ..vocabulary.dialogue import Dialogue, counselor_says, overlap, said_by, words
from ..vocabulary.labels import Code, Speaker, Strategy
from . import heads, meaning
from .network import Network
from .turns import counselor_labels

_COMFORTABLE_WORDS = 13
# Any nearer to the client's words, and a reflection only repeats them.
_CLOSE_ENOUGH = 0.55


def merit(network: Network, dialogue: Dialogue, candidate: str) -> float:
    """MI's own preferences: a reflection that stays with the client, an open question, and few words."""
    labels = counselor_labels(network, [*dialogue, counselor_says(candidate)])
    strategies = labels.strategies
    earlier = said_by(Speaker.COUNSELOR, dialogue[-4:])
    staleness = max((meaning.similarity(network, candidate, line) for line in earlier), default=0.0)
    return (
        0.6 * labels.form[heads.Form.REFLECTION]
        + 0.4 * labels.codes[Code.COMPLEX_REFLECTION]
        + 0.7 * max(strategies[s] for s in (Strategy.OPEN_QUESTION, Strategy.AFFIRM, Strategy.EMPHASIZE_CONTROL))
        + 1.1 * min(meaning.similarity(network, dialogue[-1].text, candidate), _CLOSE_ENOUGH)
        - 1.0 * overlap(candidate, dialogue[-1].text)
        - 0.5 * staleness
        - strategies[Strategy.CLOSED_QUESTION]
        - 2 * (labels.codes[Code.PERSUADE] + labels.codes[Code.CONFRONT])
        - 0.03 * max(len(words(candidate)) - _COMFORTABLE_WORDS * (1 + ("?" in candidate)), 0)
    )
