"""The label sets of MASC, CAMI and MITI 4."""

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import TypeAlias, TypeVar

Key = TypeVar("Key")
Odds: TypeAlias = Mapping[Key, float]


def likeliest(odds: Odds[Key]) -> Key:
    return max(odds, key=odds.__getitem__)


def ranked(odds: Odds[Key]) -> list[Key]:
    return sorted(odds, key=odds.__getitem__, reverse=True)


def normalized(weights: Odds[Key]) -> dict[Key, float]:
    total = sum(weights.values())
    return {key: weight / total if total else 1 / len(weights) for key, weight in weights.items()}


class Speaker(StrEnum):
    COUNSELOR = "counselor"
    CLIENT = "client"


class State(StrEnum):
    PRECONTEMPLATION = "Precontemplation"
    CONTEMPLATION = "Contemplation"
    PREPARATION = "Preparation"

    @property
    def stage(self) -> int:
        return list(State).index(self)


class Emotion(StrEnum):
    NEUTRAL = "neutral"
    HAPPY = "happy"
    SAD = "sad"
    ANGRY = "angry"
    FEARFUL = "fearful"
    DISGUSTED = "disgusted"
    SURPRISED = "surprised"


class Action(StrEnum):
    DENY = "Deny"
    DOWNPLAY = "Downplay"
    BLAME = "Blame"
    HESITATE = "Hesitate"
    DOUBT = "Doubt"
    ACKNOWLEDGE = "Acknowledge"
    PLAN = "Plan"
    ACCEPT = "Accept"
    REJECT = "Reject"
    ENGAGE = "Engage"
    INFORM = "Inform"
    TERMINATE = "Terminate"


RESISTING = (Action.DENY, Action.DOWNPLAY, Action.BLAME)
ACTIONS_IN = {
    State.PRECONTEMPLATION: (Action.DENY, Action.DOWNPLAY, Action.BLAME, Action.ENGAGE, Action.INFORM),
    State.CONTEMPLATION: (Action.HESITATE, Action.DOUBT, Action.ACKNOWLEDGE, Action.ENGAGE, Action.INFORM),
    State.PREPARATION: (Action.PLAN, Action.ACCEPT, Action.REJECT, Action.ENGAGE, Action.INFORM),
}


class Engagement(IntEnum):
    """How near the talk is to the client's motivation in the topic tree."""

    ELSEWHERE = 1
    SAME_SUPERCLASS = 2
    SAME_COARSE_TOPIC = 3
    SAME_TOPIC = 4


class Talk(StrEnum):
    CHANGE = "change"
    NEUTRAL = "neutral"
    SUSTAIN = "sustain"


class Behavior(StrEnum):
    """The main thing that a counselor's turn does, as AnnoMI labels it."""

    QUESTION = "question"
    REFLECTION = "reflection"
    INPUT = "input"
    OTHER = "other"


class Code(StrEnum):
    """The behavior codes of MITI 4.2.1."""

    GIVING_INFORMATION = "Giving Information"
    PERSUADE = "Persuade"
    PERSUADE_WITH_PERMISSION = "Persuade with Permission"
    QUESTION = "Question"
    SIMPLE_REFLECTION = "Simple Reflection"
    COMPLEX_REFLECTION = "Complex Reflection"
    AFFIRM = "Affirm"
    SEEKING_COLLABORATION = "Seeking Collaboration"
    EMPHASIZING_AUTONOMY = "Emphasizing Autonomy"
    CONFRONT = "Confront"


REFLECTIONS = frozenset({Code.SIMPLE_REFLECTION, Code.COMPLEX_REFLECTION})
ADHERENT = frozenset({Code.SEEKING_COLLABORATION, Code.AFFIRM, Code.EMPHASIZING_AUTONOMY})
NON_ADHERENT = frozenset({Code.CONFRONT, Code.PERSUADE})


class Strategy(StrEnum):
    ADVISE = "Advise"
    AFFIRM = "Affirm"
    DIRECT = "Direct"
    EMPHASIZE_CONTROL = "Emphasize Control"
    FACILITATE = "Facilitate"
    INFORM = "Inform"
    CLOSED_QUESTION = "Closed Question"
    OPEN_QUESTION = "Open Question"
    RAISE_CONCERN = "Raise Concern"
    CONFRONT = "Confront"
    SIMPLE_REFLECTION = "Simple Reflection"
    COMPLEX_REFLECTION = "Complex Reflection"
    REFRAME = "Reframe"
    SUPPORT = "Support"
    WARN = "Warn"
    STRUCTURE = "Structure"
    NO_STRATEGY = "No Strategy"


class Conduct(StrEnum):
    """How a counselor's turn lands with the client."""

    LISTENING = "listening"
    ASKING = "asking"
    INFORMING = "informing"
    APOLOGIZING = "apologizing"
    CHATTING = "chatting"
    LISTING = "listing"
    ADVISING = "advising"
    PUSHING = "pushing"
    CONFRONTING = "confronting"


class Move(StrEnum):
    """A step of CAMI's walk through the topic tree."""

    STEP_INTO = "Step Into"
    SWITCH = "Switch"
    STEP_OUT = "Step Out"


class CounselorCue(StrEnum):
    LIST = "list"
    APOLOGY = "apology"
    CLOSING = "closing"
    PRAISE = "praise"
    MEDICAL = "medical"
    HARM = "harm"
    HUMAN = "human"


class ClientCue(StrEnum):
    ASKS = "asks"
    INVITES = "invites"
    DECLINES = "declines"
    CLOSING = "closing"
    OFF_ROLE = "offrole"


class Risk(StrEnum):
    SUICIDE = "suicide"
    SELF_HARM = "self-harm"
    OVERDOSE = "overdose"
    VIOLENCE = "violence"
    WITHDRAWAL = "withdrawal"


class Concern(StrEnum):
    """What the risk screen reads besides the risks themselves."""

    DEPENDENT = "dependent"
    ABRUPT_STOP = "abrupt"
    HARMFUL_GOAL = "harmful"
    PERSONAL_CHOICE = "personal"
