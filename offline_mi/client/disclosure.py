"""What of the profile is put before the writers this turn: a fact, a hint, a belief, the motivation or a plan."""

import random
import re
from statistics import fmean

from ..readers.meaning import similarity, speaks_to
from ..readers.network import Network
from ..vocabulary.labels import Action, Conduct, Engagement, State, ranked
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases
from ..vocabulary.topics import default_tree
from .records import Hearing, Mind

VOICES_A_BELIEF = (Action.DENY, Action.DOWNPLAY, Action.HESITATE, Action.DOUBT)
_TURNS_BETWEEN_HINTS = 3
# The rapport plus receptivity at which a client gives each hint unprompted.
_TRUST_TO_VOLUNTEER = (5, 7, 9)
_TRUST_TO_FOLLOW = 3
_RELATED_FACT = 0.35
_ANSWERING_FACT = 0.15
_AS_NEAR = 0.06
_NAMES_THE_TOPIC = 0.3
_WHAT_ONE_ENJOYS = "You enjoy a hobby in your free time."
_INVITATION = re.compile(r"\b(matters?|important|mind|worr\w+|concern\w*|care|value|hopes?)\b", re.IGNORECASE)
_OBSTACLE = re.compile(
    r"\b(hard\w*|tough\w*|difficult|doubts?|obstacles?|barriers?|hold\w* you back|(keep|stop)\w* you"
    r"|in (the|your) way)\b",
    re.IGNORECASE,
)
# These want a plain answer too, but the nearest fact would only distract from it.
_BEYOND_THE_PERSONA = "how (has|have|is|are|was|were) your|on a scale|why that number"
_FOR_A_FACT = re.compile(
    r"\b(who|whose|where|when did|which|how (much|many|long|often|old)|what do you (do|drink|smoke|eat|take|use)"
    r"|what (kind|sort|type|time|line)|what(['’]s| is) your (?!take|view|sense|biggest)|(do|does) you\w* (\w+ )?"
    r"(have|live|work)|are you (married|working|single|retired)|brings you|brought you|what did you say"
    rf"|{_BEYOND_THE_PERSONA})\b[^.!?]*\??$",
    re.IGNORECASE,
)


def asks_for_a_fact(heard: str) -> bool:
    question = last_sentence(heard)
    found = _FOR_A_FACT.search(question)
    # In "How do you feel about how much you drink?" the fact is not what is asked.
    return bool(found and not re.search(r"\b(how|why|what)\b(?! $)", question[: found.start()], re.IGNORECASE))


def facts_for(
    network: Network, profile: Profile, mind: Mind, heard: str, least: float = _RELATED_FACT
) -> tuple[str, ...]:
    """The facts that answer a question, or else one that bears on the subject and has not been told."""
    if re.search(_BEYOND_THE_PERSONA, heard, re.IGNORECASE):
        return ()
    is_factual = asks_for_a_fact(heard)
    untold = [fact for at, fact in enumerate(profile.persona) if is_factual or at not in mind.told]
    likenesses = _sample_answers(profile, heard) if is_factual else [heard]
    nearness = {fact: fmean(similarity(network, line, fact) for line in likenesses) for fact in untold}
    if is_factual:
        least = max(max(nearness.values(), default=0) - _AS_NEAR, _ANSWERING_FACT)
    return tuple(fact for fact in ranked(nearness)[: 1 + is_factual] if nearness[fact] >= least)


def _sample_answers(profile: Profile, heard: str) -> list[str]:
    kinds = (kind for kind in phrases("client/intake").values() if re.search(kind["asked"], heard, re.IGNORECASE))
    kind = next(kinds, None)
    return [sample.format(behavior=profile.behavior) for sample in kind["samples"]] if kind else [heard]


def hint_due(network: Network, profile: Profile, mind: Mind, hearing: Hearing, heard: str) -> tuple[int, str] | None:
    """Before the motivation is earned, the nearer the counselor is and the better the rapport, the plainer."""
    if mind.state is not State.PRECONTEMPLATION or mind.discord or hearing.conduct is Conduct.LISTING:
        return None
    trust, matched = mind.rapport + profile.receptivity, mind.engagement - Engagement.ELSEWHERE
    is_open_to_it = trust >= _TRUST_TO_FOLLOW and hearing.conduct in (Conduct.ASKING, Conduct.LISTENING)
    is_due = mind.turns_since_hint >= _TURNS_BETWEEN_HINTS
    # Talk of the habit is always near some topic, and that is no sign of having found one.
    if is_open_to_it and matched and not _is_only_about_the_habit(network, profile, heard, matched):
        depth = min(matched + 1, mind.hinted + 1 + ("?" in heard))
    elif invites(heard) or (is_due and "?" not in heard and mind.rapport > 1):
        depth = min(sum(trust + invites(heard) >= needed for needed in _TRUST_TO_VOLUNTEER), mind.hinted + 1)
    else:
        return None
    depth = min(depth, len(profile.motivation.topic))
    # Only the plainest hint is worth giving twice.
    if depth <= mind.hinted and not (depth == len(profile.motivation.topic) and is_due):
        return None
    own = profile.hints[max(len(profile.hints) + depth - len(profile.motivation.topic) - 1, 0) :]
    return depth + 1, own[0] if own else default_tree().at(profile.motivation.topic[:depth]).about


def invites(heard: str) -> bool:
    """Whether the counselor asks what the client cares about."""
    return bool(_INVITATION.search(last_sentence(heard))) and "?" in heard


def asks_for_an_obstacle(heard: str) -> bool:
    return bool(_OBSTACLE.search(last_sentence(heard))) and "?" in heard


def last_sentence(heard: str) -> str:
    return re.split(r"(?<=[.!?]) ", heard)[-1]


def _is_only_about_the_habit(network: Network, profile: Profile, heard: str, depth: int) -> bool:
    about = default_tree().at(profile.motivation.topic[:depth]).about
    return speaks_to(network, heard, about, profile.behavior) < _NAMES_THE_TOPIC


def pastime(network: Network, profile: Profile, mind: Mind) -> tuple[str, ...]:
    """Something true and harmless, for a client who is asked what matters and won't yet say."""
    return facts_for(network, profile, mind, _WHAT_ONE_ENJOYS, least=-1)


def clue(network: Network, profile: Profile, mind: Mind) -> tuple[str, ...]:
    """An untold fact that points toward the motivation, which keeps a hint concrete and true."""
    untold = [fact for at, fact in enumerate(profile.persona) if at not in mind.told]
    odds = {fact: speaks_to(network, fact, profile.motivation.text, profile.behavior) for fact in untold}
    return tuple(fact for fact in ranked(odds)[:1] if odds[fact] >= _NAMES_THE_TOPIC)


def point_for(
    profile: Profile, before: Mind, mind: Mind, hearing: Hearing, action: Action, draw: random.Random
) -> str | None:
    if action is Action.ACKNOWLEDGE and before.state is State.PRECONTEMPLATION:
        return profile.motivation.text
    if action is Action.ACCEPT and hearing.matched_plan is not None:
        return profile.plans[hearing.matched_plan]
    if action is Action.PLAN and profile.plans:
        return draw.choice(profile.plans)
    if action is Action.BLAME and profile.excuses and not mind.blamed:
        return draw.choice(profile.excuses)
    still_open = [index for index in range(len(profile.beliefs)) if index not in mind.closed]
    unvoiced = [index for index in still_open if index not in mind.voiced]
    # In Contemplation a belief comes up again until it is answered, so that the counselor can find it.
    due = unvoiced or (still_open if mind.state is State.CONTEMPLATION else [])
    return profile.beliefs[draw.choice(due)] if due and action in VOICES_A_BELIEF else None
