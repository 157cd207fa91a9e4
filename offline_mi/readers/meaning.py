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


def topic_odds(network: Network, text: str, tree: TopicTree) -> dict[Topic, float]:
    """The text's share for each leaf. What is missing from 1 is about none of them."""
    leaves, vectors = _leaf_vectors(network, tree)
    cosines = np.max([np.einsum("ij,j", vectors, network.meaning(part)) for part in passages(text)], axis=0)
    return dict(zip(leaves, softmax(SHARPNESS * np.append(cosines, UNRELATED)).tolist(), strict=False))


def similarity(network: Network, text: str, statement: str) -> float:
    return max(float(network.meaning(part) @ network.meaning(statement)) for part in passages(text))


def speaks_to(network: Network, text: str, statement: str) -> float:
    slope, intercept = network.weights["match"]
    return float(1 / (1 + np.exp(-slope * similarity(network, text, statement) - intercept)))


@lru_cache(8)
def _leaf_vectors(network: Network, tree: TopicTree) -> tuple[list[Topic], np.ndarray]:
    leaves = tree.leaves()
    return leaves, np.stack([network.meaning(leaf.meaning) for leaf in leaves])
