"""CAMI's topic exploration: a walk through the tree in search of what would motivate the client."""

from ..readers.questions import Reader
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Move, Odds, Speaker, likeliest
from ..vocabulary.topics import Topic, TopicTree
from .records import Walk

INITIAL_TURNS = 6
CLEAR_LEAD = 0.4
# A leaf has no Step Into, so a client who takes it up keeps the counselor there for a while.
_TURNS_ON_A_LEAF = 3
_TAKEN_UP = 0.5
_BREADTH = 0.008


async def explore(reader: Reader, tree: TopicTree, walk: Walk, dialogue: Dialogue) -> Walk:
    if not walk.path:
        return await _engage(reader, tree, walk, dialogue)
    walk = walk.model_copy(update={"moves": (), "turns_here": walk.turns_here + 1})
    here = tree.at(walk.path[-1])
    if not tree.children(here.path) and walk.turns_here < _TURNS_ON_A_LEAF and here.path not in walk.declined:
        odds = await reader.topics(dialogue, Speaker.CLIENT, tree, tree.children(here.path[:-1]))
        if odds[here] >= _TAKEN_UP:
            return walk
    if not (options := _options(tree, walk)):
        return walk
    move = likeliest(await reader.move(dialogue, tree, [tree.at(path) for path in walk.path], list(options)))
    topics = options[move]
    topic = topics[0] if len(topics) == 1 else _pick(tree, await reader.topics(dialogue, Speaker.CLIENT, tree, topics))
    return walk.model_copy(update={"path": (*walk.path, topic.path), "moves": (move,), "turns_here": 0})


def decline(walk: Walk) -> Walk:
    return walk.model_copy(update={"declined": (*walk.declined, *walk.path[-1:]), "moves": ()})


async def _engage(reader: Reader, tree: TopicTree, walk: Walk, dialogue: Dialogue) -> Walk:
    odds = await reader.topics(dialogue, Speaker.CLIENT, tree, tree.children())
    turns = walk.turns_engaging + 1
    is_over = turns >= INITIAL_TURNS or max(odds.values()) > CLEAR_LEAD
    return Walk(path=(_pick(tree, odds).path,) if is_over else (), turns_engaging=turns)


def _pick(tree: TopicTree, odds: Odds[Topic]) -> Topic:
    """With little to go on, the broader topic is the better guess."""
    return likeliest({topic: share + _BREADTH * len(tree.leaves(topic.path)) for topic, share in odds.items()})


def _options(tree: TopicTree, walk: Walk) -> dict[Move, list[Topic]]:
    """The moves that exist from here and lead somewhere not yet explored, each with where it can lead."""
    here = walk.path[-1]

    def is_open(topic: Topic) -> bool:
        is_declined = any(topic.path[: len(path)] == path for path in walk.declined)
        return not is_declined and any(leaf.path not in walk.path for leaf in tree.leaves(topic.path))

    neighbours = [topic for topic in tree.children(here[:-1]) if topic.path != here and is_open(topic)]
    options = {
        Move.STEP_INTO: [topic for topic in tree.children(here) if is_open(topic)],
        Move.SWITCH: [topic for topic in neighbours if topic.path not in walk.path] or neighbours,
        Move.STEP_OUT: [tree.at(here[:-1])] if len(here) > 1 else [],
    }
    return {move: topics for move, topics in options.items() if topics}
