"""Whether a client's line bears a statement of the profile out, by an entailment model that nothing else uses."""

import re
from functools import lru_cache

import numpy as np

from ..engine.encoder import Encoder
from ..engine.loading import model_file
from ..readers.meaning import similarity
from ..readers.network import Network

MODEL = "nli-minilm"
# In RoBERTa's vocabulary.
_START, _END = 0, 2
_LINE_TOKENS, _STATEMENT_TOKENS = 110, 70
_PERSONS = (
    (r"^You (believe|think|feel) (that )?", ""),
    (r"\b[Yy]ou are\b", "I am"),
    (r"\b[Yy]ou were\b", "I was"),
    (r"\b[Yy]ourself\b", "myself"),
    (r"\b[Yy]our\b", "my"),
    (r"(^|\b(?:and|but|that|if|when|because|since|so|as|while|believe|where|until|before|after) |, )[Yy]ou\b", r"\1I"),
    (r"\byou\b", "me"),
)


def in_first_person(statement: str) -> str:
    for pattern, replacement in _PERSONS:
        statement = re.sub(pattern, replacement, statement)
    return statement[:1].upper() + statement[1:]


class Entailment:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._encoder = Encoder(model_file(MODEL), classifies=True)
        self.features = lru_cache(1024)(self._features)

    def _features(self, line: str, statement: str) -> np.ndarray:
        """The model's scores and the nearness in meaning. Alone, it calls any two unrelated lines a contradiction."""
        said = self._encoder.tokenize(line)[:_LINE_TOKENS]
        claimed = self._encoder.tokenize(in_first_person(statement))[:_STATEMENT_TOKENS]
        scores = self._encoder.classify([_START, *said, _END, _END, *claimed, _END])
        nearness = similarity(self._network, line, statement)
        return np.concatenate([scores, scores * nearness, [4 * nearness]])
