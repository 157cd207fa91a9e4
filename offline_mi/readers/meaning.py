"""What a turn is about, from the nearness of its vector to a topic's or a statement's."""

from functools import lru_cache

import numpy as np

from ..vocabulary.dialogue import passages
from ..vocabulary.topics import Topic, TopicTree
from .heads import softmax
from .network import Network

# Training uses the same two numbers: the scale of a cosine, and the cosine at which a text is about nothing.
SHARPNESS = 20.0
UNRELATED = 0.35
# How much lower a true match's cosine is, once the habit is taken out of the statement.
_LOST_WITH_THE_HABIT = 0.08


@lru_cache(512)
def topic_odds(network: Network, text: str, tree: TopicTree) -> dict[Topic, float]:
    """The text's share for each leaf. What is missing from 1 is about none of them."""
    leaves, vectors = _leaf_vectors(network, tree)
    cosines = np.max([np.einsum("ij,j", vectors, network.meaning(part)) for part in passages(text)], axis=0)
    return dict(zip(leaves, softmax(SHARPNESS * np.append(cosines, UNRELATED)).tolist(), strict=False))


def similarity(network: Network, text: str, statement: str) -> float:
    return max(float(network.meaning(part) @ network.meaning(statement)) for part in passages(text))


def speaks_to(network: Network, text: str, statement: str, besides: str | None = None) -> float:
    """With `besides`, only what the statement says beyond that counts: naming the habit is not naming its cost."""
    slope, intercept = network.weights["match"]
    vector, allowance = network.meaning(statement), 0.0
    if besides and besides != statement:
        beyond = vector - (vector @ network.meaning(besides)) * network.meaning(besides)
        vector, allowance = beyond / np.linalg.norm(beyond), _LOST_WITH_THE_HABIT
    cosine = max(float(network.meaning(part) @ vector) for part in passages(text)) + allowance
    return float(1 / (1 + np.exp(-slope * cosine - intercept)))


@lru_cache(8)
def _leaf_vectors(network: Network, tree: TopicTree) -> tuple[list[Topic], np.ndarray]:
    leaves = tree.leaves()
    return leaves, np.stack([network.meaning(leaf.meaning) for leaf in leaves])
