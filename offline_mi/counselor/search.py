"""A search of the topic tree that weighs all that the client has said, in place of the paper's one move a turn."""

import re
from dataclasses import dataclass

from ..readers.meaning import topic_odds
from ..readers.network import Network
from ..readers.turns import ClientLabels
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Speaker, Talk, likeliest, normalized
from ..vocabulary.topics import Topic, TopicPath, TopicTree, share_under
from .exploration import INITIAL_TURNS
from .records import Walk

_REMEMBERED_TURNS = 24
_FADING = 0.85
_UNMENTIONED = 0.001
# A topic that was put to the client and moved nothing keeps this much of its weight, by its depth in the tree.
_TRIED = (0.55, 0.4, 0.15)
_CLEAR_CHILD = 0.5
_FAINT = 0.05
_RAISED = 0.1
_MENTIONED = 0.7
_CONCERN = re.compile(
    r"\b(worr\w+|matters?|mind|(think\w*|thought) (a lot )?about|care|important|afraid|scare\w*|fear\w*"
    r"|concern\w*|miss|hope|wish|love|value|(is|of) my life|mean\w* (a lot|everything))\b",
    re.IGNORECASE,
)
_DISMISSAL = re.compile(r"(n['’]t|\bnot|\bnever|\bnothing) (\w+ ){0,3}(worr|matter|mind|care|concern|think)", re.I)


@dataclass(frozen=True)
class Clue:
    """The line of the client's that points most plainly to the topic."""

    said: str
    is_fresh: bool


def search(network: Network, tree: TopicTree, walk: Walk, dialogue: Dialogue) -> tuple[Walk, Clue | None]:
    """The walk, with the likeliest motivation at its end, and what the client has said of that."""
    weights = dict.fromkeys(tree.leaves(), _UNMENTIONED)
    spoken = [at for at, turn in enumerate(dialogue) if turn.speaker is Speaker.CLIENT][-_REMEMBERED_TURNS:]
    evidence = {
        at: {leaf: found * _FADING**age for leaf, found in _evidence(network, tree, dialogue[: at + 1]).items()}
        for age, at in enumerate(reversed(spoken))
    }
    weights = {leaf: weight + sum(found[leaf] for found in evidence.values()) for leaf, weight in weights.items()}
    for path, left in (*((path, _TRIED[len(path) - 1]) for path in walk.asked), *((p, 0) for p in walk.declined)):
        weights = {leaf: w * (left if leaf.path[: len(path)] == path else 1) for leaf, w in weights.items()}
    path = _descend(tree, walk, weights)
    shares = {at: share_under(path, found) for at, found in evidence.items()}
    best = likeliest(shares)
    is_fresh = best == spoken[-1]
    has_clue = shares[best] >= _RAISED and (is_fresh or path not in walk.asked)
    if not walk.path and not has_clue and walk.turns_engaging + 1 < INITIAL_TURNS:
        return walk.model_copy(update={"turns_engaging": walk.turns_engaging + 1}), None
    visited = walk.path if walk.path[-1:] == (path,) else (*walk.path, path)
    return walk.model_copy(update={"path": visited}), Clue(dialogue[best].text, is_fresh) if has_clue else None


def _evidence(network: Network, tree: TopicTree, dialogue: Dialogue) -> dict[Topic, float]:
    """A subject counts fully when the client cares, and for little when they brush it off or were asked about it."""
    said, labels = dialogue[-1].text, ClientLabels.of(network, network.logits(dialogue), None)
    cares = _CONCERN.search(said) and not _DISMISSAL.search(said)
    engagement = (1 if cares else _MENTIONED) * (1 - labels.talk[Talk.SUSTAIN])
    heard = dialogue[-2].text if len(dialogue) > 1 else ""
    prompted = topic_odds(network, heard, tree) if "?" in heard and not cares else {}
    # Any line is a little near to many topics, and squaring leaves those that it is about.
    return {
        leaf: share**2 * engagement * (1 - prompted.get(leaf, 0)) ** 2
        for leaf, share in topic_odds(network, said, tree).items()
    }


def _descend(tree: TopicTree, walk: Walk, weights: dict[Topic, float]) -> TopicPath:
    """Down the heaviest branch, for as long as it is clear or the superclass has been asked about."""
    path: TopicPath = ()
    while children := tree.children(path):
        shares = normalized({child.path: share_under(child.path, weights) for child in children})
        # A guess at a fine topic is a strange question, so it needs evidence.
        may_guess = path in walk.asked and len(path) == 1
        if path and not may_guess and (max(shares.values()) < _CLEAR_CHILD or share_under(path, weights) < _FAINT):
            break
        path = likeliest(shares)
    return path
