"""How a counselor's turn changes the client: rapport, discord, beliefs, and MASC's state rule."""

from ..vocabulary.labels import Action, Conduct, Engagement, State
from ..vocabulary.profiles import Profile
from ..vocabulary.topics import nearness
from .records import Cue, Hearing, Mind

MAX_RAPPORT = 6
# At this much discord the client loses ground.
MAX_DISCORD = 4
# By receptivity: a guarded client admits nothing to a counselor who has not listened yet.
_RAPPORT_TO_OPEN_UP = {1: 4, 2: 2}
_TURNS_IN_A_SCHEDULED_STATE = 10


def after_hearing(profile: Profile, mind: Mind, hearing: Hearing) -> Mind:
    offence = _offence(mind, hearing.conduct)
    listened = hearing.conduct is Conduct.LISTENING and not hearing.is_repeat
    repaired = listened or hearing.conduct is Conduct.APOLOGIZING
    discord = max(mind.discord - (2 if listened else MAX_DISCORD), 0) if repaired else mind.discord + offence
    if not repaired and not offence:
        discord = max(discord - 1, 0)
    can_land = not offence and hearing.conduct not in (Conduct.LISTING, Conduct.CHATTING) and not discord
    rapport = min(max(mind.rapport + listened - offence, 0), MAX_RAPPORT)
    trusts = rapport >= _RAPPORT_TO_OPEN_UP.get(profile.receptivity, 0)
    closed, state = mind.closed, mind.state
    if can_land and state is State.CONTEMPLATION and not hearing.is_repeat and hearing.addressed_belief is not None:
        closed = (*closed, hearing.addressed_belief)
    if discord >= MAX_DISCORD:
        closed, state, discord = (closed[:-1], list(State)[max(state.stage - 1, profile.initial_state.stage)], 2)
    elif can_land and trusts and _is_earned(profile, state, hearing, closed):
        state = list(State)[state.stage + 1]
    return mind.model_copy(
        update={
            "state": state,
            "engagement": _engagement(profile, state, hearing),
            "rapport": rapport,
            "discord": discord,
            "pressed": mind.pressed + 1 if offence or hearing.pushes_subject else 0,
            "turns_since_hint": mind.turns_since_hint + 1,
            "closed": closed,
        }
    )


def on_schedule(mind: Mind, turn: int) -> Mind:
    """Schedule-ST: turns 1 to 10, 11 to 20 and the rest each have their state, whatever is said."""
    stage = min((turn - 1) // _TURNS_IN_A_SCHEDULED_STATE, State.PREPARATION.stage)
    return mind.model_copy(update={"state": list(State)[stage]})


def after_saying(profile: Profile, mind: Mind, cue: Cue, voiced: int | None) -> Mind:
    return mind.model_copy(
        update={
            "state": cue.targets.state,
            "voiced": mind.voiced if voiced is None else (*mind.voiced, voiced),
            "told": (
                *mind.told,
                *(at for at, fact in enumerate(profile.persona) if cue.facts[:1] == (fact,) and at not in mind.told),
            ),
            "turns_since_hint": 0 if cue.hint else mind.turns_since_hint,
            "hinted": max(mind.hinted, cue.hint[0] - 1 if cue.hint else 0),
            "blamed": mind.blamed or cue.targets.action is Action.BLAME,
            "just_admitted": cue.targets.action is Action.ACKNOWLEDGE,
            "was_brief": cue.targets.action is Action.ENGAGE,
        }
    )


def _offence(mind: Mind, conduct: Conduct) -> int:
    # A client who is making plans welcomes suggestions.
    if conduct is Conduct.PUSHING and mind.state is not State.PREPARATION:
        return 1
    return 2 if conduct is Conduct.CONFRONTING else 0


def _is_earned(profile: Profile, state: State, hearing: Hearing, closed: tuple[int, ...]) -> bool:
    if state.stage >= profile.final_state.stage:
        return False
    if state is State.PRECONTEMPLATION:
        return profile.motivation.topic in hearing.topics and hearing.speaks_to_motivation
    return len(closed) == len(profile.beliefs)


def _engagement(profile: Profile, state: State, hearing: Hearing) -> Engagement:
    if state is not State.PRECONTEMPLATION:
        return Engagement.SAME_TOPIC
    if not hearing.topics or hearing.conduct in (Conduct.LISTING, Conduct.CHATTING):
        return Engagement.ELSEWHERE
    return nearness(hearing.topics[0], profile.motivation.topic)
