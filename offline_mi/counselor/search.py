"""A search of the topic tree that weighs all that the client has said, in place of the paper's one move a turn."""

import re

from ..readers.meaning import topic_odds
from ..readers.network import Network
from ..readers.turns import ClientLabels
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import RESISTING, Speaker, Talk, likeliest, normalized
from ..vocabulary.topics import Topic, TopicPath, TopicTree, share_under
from .exploration import INITIAL_TURNS
from .records import Walk

_REMEMBERED_TURNS = 24
_FADING = 0.8
_UNMENTIONED = 0.004
# A topic that was put to the client and moved nothing keeps this much of its weight, by its depth in the tree.
_TRIED = (0.55, 0.4, 0.15)
_CLEAR_CHILD = 0.5
_RAISED = 0.3
_MENTIONED = 0.5
_CONCERN = re.compile(
    r"\b(worr\w+|matters?|mind|(think\w*|thought) (a lot )?about|care|important|afraid|scare\w*|fear\w*"
    r"|concern\w*|miss|hope|wish|love|value|(is|of) my life|mean\w* (a lot|everything))\b",
    re.IGNORECASE,
)
_DISMISSAL = re.compile(r"(n['’]t|\bnot|\bnever|\bnothing) (\w+ ){0,3}(worr|matter|mind|care|concern|think)", re.I)


def search(network: Network, tree: TopicTree, walk: Walk, dialogue: Dialogue) -> tuple[Walk, bool]:
    """The walk, with the likeliest motivation at its end, and whether the client has just spoken of that."""
    weights = dict.fromkeys(tree.leaves(), _UNMENTIONED)
    spoken = [at for at, turn in enumerate(dialogue) if turn.speaker is Speaker.CLIENT][-_REMEMBERED_TURNS:]
    evidence = [_evidence(network, tree, dialogue[: at + 1]) for at in spoken]
    for age, found in enumerate(reversed(evidence)):
        weights = {leaf: weight + found[leaf] * _FADING**age for leaf, weight in weights.items()}
    for path, left in (*((path, _TRIED[len(path) - 1]) for path in walk.asked), *((p, 0) for p in walk.declined)):
        weights = {leaf: w * (left if leaf.path[: len(path)] == path else 1) for leaf, w in weights.items()}
    path = _descend(tree, walk, weights)
    is_raised = share_under(path, evidence[-1]) >= _RAISED
    if not walk.path and not is_raised and walk.turns_engaging + 1 < INITIAL_TURNS // 2:
        return walk.model_copy(update={"turns_engaging": walk.turns_engaging + 1}), False
    visited = walk.path if walk.path[-1:] == (path,) else (*walk.path, path)
    return walk.model_copy(update={"path": visited}), is_raised


def _evidence(network: Network, tree: TopicTree, dialogue: Dialogue) -> dict[Topic, float]:
    """A subject counts for little when the client brushes it off or only mentions it, and fully when they care."""
    said, labels = dialogue[-1].text, ClientLabels.of(network, network.logits(dialogue), None)
    cares = _CONCERN.search(said) and not _DISMISSAL.search(said)
    resists = max(sum(labels.action[action] for action in RESISTING), labels.talk[Talk.SUSTAIN])
    engagement = (1 if cares else _MENTIONED) * (1 - resists) ** 2
    return {leaf: share * engagement for leaf, share in topic_odds(network, said, tree).items()}


def _descend(tree: TopicTree, walk: Walk, weights: dict[Topic, float]) -> TopicPath:
    """Down the heaviest branch, for as long as it is clear or the wider topic has been asked about."""
    path: TopicPath = ()
    while children := tree.children(path):
        shares = normalized({child.path: share_under(child.path, weights) for child in children})
        if path and path not in walk.asked and max(shares.values()) < _CLEAR_CHILD:
            break
        path = likeliest(shares)
    return path
