"""Reading the counselor's turn as this client would."""

import asyncio
import re
from collections.abc import Mapping

from ..readers.questions import ACTION, CONDUCT, Reader
from ..vocabulary.dialogue import Dialogue, counselor_says, overlap, said_by
from ..vocabulary.labels import RESISTING, Conduct, Engagement, Speaker, State, likeliest, ranked
from ..vocabulary.profiles import Profile
from ..vocabulary.topics import TopicPath, default_tree, nearness
from .records import Hearing, Mind

_TOP_TOPICS = 5
_HAS_A_TOPIC = 0.4
_CLIENT_RAISED = 0.15
_SAME_LINE = 0.75
# A good answer to a belief seldom repeats its words.
_ADDRESSES_A_BELIEF = 0.1
_TOUCHES_ON_THE_HABIT = 0.05
_RELATIVE = re.compile(r"[Yy]our ([a-z]+),? ([A-Z][a-z]+)")


async def hear(reader: Reader, profile: Profile, mind: Mind, dialogue: Dialogue) -> Hearing:
    tree, dialogue = default_tree(), _with_relations(profile, dialogue)
    open_beliefs = {index: profile.beliefs[index] for index in mind.voiced if index not in mind.closed}
    plans = dict(enumerate(profile.plans)) if mind.state is State.PREPARATION else {}
    unearned = {0: profile.motivation.text} if mind.state is State.PRECONTEMPLATION else {}
    # Saying a hint back earns a plainer one. Only tying it to the habit earns the change.
    habit = {0: profile.behavior} if unearned and mind.hinted_last else {}
    conducts, topic_odds, motivation, tie, belief, plan = await asyncio.gather(
        reader.read(CONDUCT, dialogue),
        reader.topics(dialogue, Speaker.COUNSELOR, tree, tree.leaves()),
        closest(reader, dialogue, unearned, profile.behavior),
        closest(reader, dialogue, habit, least=_TOUCHES_ON_THE_HABIT),
        closest(reader, dialogue, open_beliefs, least=_ADDRESSES_A_BELIEF),
        closest(reader, dialogue, plans),
    )
    conduct = likeliest(conducts)
    has_topic = sum(topic_odds.values()) >= _HAS_A_TOPIC
    topics = tuple(topic.path for topic in ranked(topic_odds)[:_TOP_TOPICS]) if has_topic else ()
    is_probing = conduct in (Conduct.ASKING, Conduct.INFORMING, Conduct.LISTING)
    *earlier, said = said_by(Speaker.COUNSELOR, dialogue[-60:])
    is_near = motivation is not None and (not habit or tie is not None)
    return Hearing(
        conduct=conduct,
        topics=topics,
        speaks_to_motivation=is_near and not await _echoes_resistance(reader, profile, dialogue),
        addressed_belief=belief,
        matched_plan=plan,
        pushes_subject=is_probing and has_topic and await _is_unwelcome(reader, profile, dialogue, topics[0]),
        is_repeat=any(overlap(said, line) >= _SAME_LINE for line in earlier),
    )


async def closest(
    reader: Reader, dialogue: Dialogue, statements: Mapping[int, str], besides: str | None = None, least: float = 0.5
) -> int | None:
    """Which statement the last turn speaks to, if any."""
    shares = await asyncio.gather(*(reader.speaks_to(dialogue, text, besides) for text in statements.values()))
    odds = {index: share for index, share in zip(statements, shares, strict=True) if share >= least}
    return likeliest(odds) if odds else None


async def _echoes_resistance(reader: Reader, profile: Profile, dialogue: Dialogue) -> bool:
    """Reflecting a denial is good listening, and no appeal to the motivation, whatever words the two share."""
    if len(dialogue) < 2 or "?" in dialogue[-1].text:
        return False
    actions, to_line, to_motivation = await asyncio.gather(
        reader.read(ACTION, dialogue[:-1]),
        reader.speaks_to(dialogue, dialogue[-2].text),
        reader.speaks_to(dialogue, profile.motivation.text, profile.behavior),
    )
    return likeliest(actions) in RESISTING and to_line > to_motivation


def _with_relations(profile: Profile, dialogue: Dialogue) -> Dialogue:
    """The client knows that "Lily" is "your daughter Lily". A reader has to be told."""
    relations = {name: relation for relation, name in _RELATIVE.findall(" ".join(profile.persona))}

    def spelled_out(text: str) -> str:
        unexplained = {name: relation for name, relation in relations.items() if relation not in text}
        return re.sub(r"\w+", lambda w: f"your {unexplained[w[0]]} {w[0]}" if w[0] in unexplained else w[0], text)

    return [counselor_says(spelled_out(turn.text)) if turn.speaker is Speaker.COUNSELOR else turn for turn in dialogue]


async def _is_unwelcome(reader: Reader, profile: Profile, dialogue: Dialogue, topic: TopicPath) -> bool:
    if nearness(topic, profile.motivation.topic) is not Engagement.ELSEWHERE:
        return False
    tree = default_tree()
    raised = await reader.topics(dialogue, Speaker.CLIENT, tree, tree.leaves(topic[:2]))
    return sum(raised.values()) < _CLIENT_RAISED
