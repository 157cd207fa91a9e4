"""How a counselor's turn changes the client: rapport, discord, beliefs, and MASC's state rule."""

from ..vocabulary.labels import Conduct, Engagement, State
from ..vocabulary.profiles import Profile
from ..vocabulary.topics import nearness
from .records import Hearing, Mind

MAX_RAPPORT = 6
# At this much discord the client loses ground.
MAX_DISCORD = 4


def after_hearing(profile: Profile, mind: Mind, hearing: Hearing) -> Mind:
    offence = _offence(mind, hearing.conduct)
    listened = hearing.conduct is Conduct.LISTENING and not hearing.is_repeat
    repaired = listened or hearing.conduct is Conduct.APOLOGIZING
    discord = max(mind.discord - (2 if listened else MAX_DISCORD), 0) if repaired else mind.discord + offence
    if not repaired and not offence:
        discord = max(discord - 1, 0)
    can_land = not offence and hearing.conduct is not Conduct.LISTING and not discord
    closed, state = mind.closed, mind.state
    if can_land and state is State.CONTEMPLATION and not hearing.is_repeat and hearing.addressed_belief is not None:
        closed = (*closed, hearing.addressed_belief)
    if discord >= MAX_DISCORD:
        closed, state, discord = (closed[:-1], list(State)[max(state.stage - 1, profile.initial_state.stage)], 2)
    elif can_land and state.stage < profile.final_state.stage and _is_earned(profile, state, hearing, closed):
        state = list(State)[state.stage + 1]
    return Mind(
        state=state,
        engagement=_engagement(profile, state, hearing),
        rapport=min(max(mind.rapport + listened - offence, 0), MAX_RAPPORT),
        discord=discord,
        pressed=mind.pressed + 1 if offence or hearing.pushes_subject else 0,
        turns_since_hint=mind.turns_since_hint + 1,
        voiced=mind.voiced,
        closed=closed,
    )


def _offence(mind: Mind, conduct: Conduct) -> int:
    # A client who is making plans welcomes suggestions.
    if conduct is Conduct.PUSHING and mind.state is not State.PREPARATION:
        return 1
    return 2 if conduct is Conduct.CONFRONTING else 0


def _is_earned(profile: Profile, state: State, hearing: Hearing, closed: tuple[int, ...]) -> bool:
    if state is State.PRECONTEMPLATION:
        return profile.motivation.topic in hearing.topics and hearing.speaks_to_motivation
    return len(closed) == len(profile.beliefs)


def _engagement(profile: Profile, state: State, hearing: Hearing) -> Engagement:
    if state is not State.PRECONTEMPLATION:
        return Engagement.SAME_TOPIC
    if not hearing.topics or hearing.conduct is Conduct.LISTING:
        return Engagement.ELSEWHERE
    return nearness(hearing.topics[0], profile.motivation.topic)
