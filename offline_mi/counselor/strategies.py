"""Which strategies the counselor may use now."""

import re
from dataclasses import dataclass

from ..readers.turns import ClientLabels
from ..vocabulary.dialogue import words
from ..vocabulary.labels import Action, ClientCue, Emotion, State, Strategy, Talk, likeliest
from .records import Care, Moment, Tally

NEVER_WITH_A_PERSON = frozenset({Strategy.DIRECT, Strategy.CONFRONT, Strategy.WARN})
REFLECTING = (Strategy.COMPLEX_REFLECTION, Strategy.SIMPLE_REFLECTION, Strategy.REFRAME)
ASKING = (Strategy.OPEN_QUESTION, Strategy.CLOSED_QUESTION)
# Experts reflect at least twice for each question.
_REFLECTIONS_PER_QUESTION = 2
_LONGEST_WITHOUT_A_QUESTION = 4
_NOTHING_TO_REFLECT = 7
_QUIET_TURNS = 3
# The reader takes a bare "yeah" for a yes to advice, and misses a question at the end of a long turn.
_REQUEST = re.compile(r"\?|\b(ideas?|advice|suggest\w*|tips?|recommend\w*|help|tell me|should i|could i|can i)\b", re.I)
_ENDS_IN_A_QUESTION = re.compile(
    r"\b(what|how|why|who|when|(are|do|can|could|would|will) you|(am|do|should|can) i|is (it|that))\b"
    r"[^.?!]{0,120}(?<!know)(?<!mean)\?$",
    re.I,
)
STEERING = (Moment.EXPLORING, Moment.WEIGHING, Moment.PLANNING)


@dataclass(frozen=True)
class Menu:
    first: tuple[Strategy, ...]
    second: tuple[Strategy, ...]


def moment_of(message: str, labels: ClientLabels, state: State | None, care: Care) -> Moment:
    cued = {cue for cue, share in labels.cues.items() if share >= 0.5}
    if ClientCue.DECLINES in cued:
        return Moment.DECLINED
    if ClientCue.CLOSING in cued and likeliest(labels.action) in (Action.TERMINATE, Action.ENGAGE):
        return Moment.CLOSING
    if ClientCue.INVITES in cued and _REQUEST.search(message) and not care.listens_only:
        return Moment.INVITED
    if ClientCue.ASKS in cued or _ENDS_IN_A_QUESTION.search(message):
        return Moment.ASKED
    return Moment.SHAKEN if care.listens_only else STEERING[state.stage if state else 0]


def full_menu(with_person: bool) -> Menu:
    """The paper's choice among all strategies, less those that a real person is spared or has not asked for."""
    barred = NEVER_WITH_A_PERSON | {Strategy.ADVISE, Strategy.RAISE_CONCERN} if with_person else frozenset()
    allowed = tuple(strategy for strategy in Strategy if strategy not in barred)
    return Menu(allowed, allowed)


def is_quiet(message: str, labels: ClientLabels) -> bool:
    return likeliest(labels.action) is Action.ENGAGE and len(words(message)) <= _NOTHING_TO_REFLECT


def fitting_menu(moment: Moment, message: str, labels: ClientLabels, tally: Tally, last: tuple[Strategy, ...]) -> Menu:
    """The strategies that fit the moment. A small model left to choose asks a question on every turn."""
    nothing = (Strategy.NO_STRATEGY,)
    if moment is Moment.DECLINED:
        return Menu((Strategy.EMPHASIZE_CONTROL,), (Strategy.OPEN_QUESTION,))
    if moment is Moment.CLOSING:
        return Menu(nothing, nothing)
    if moment is Moment.INVITED:
        return Menu((Strategy.ADVISE,), (Strategy.EMPHASIZE_CONTROL, *nothing))
    if moment is Moment.ASKED:
        return Menu((Strategy.INFORM,), nothing)
    # The greeting's question counts, and so does the one that might be asked now.
    has_earned_one = tally.reflections + 1 >= _REFLECTIONS_PER_QUESTION * (tally.questions + 2)
    # A person who is only ever reflected runs out of things to say.
    is_overdue = tally.turns_since_question >= (_LONGEST_WITHOUT_A_QUESTION if tally.questions else 2)
    # Asked for a simple reflection, a small model parrots.
    reflection = (Strategy.COMPLEX_REFLECTION,)
    if is_quiet(message, labels):
        may_ask = has_earned_one or is_overdue or tally.turns_since_question >= _QUIET_TURNS
        return Menu((Strategy.OPEN_QUESTION,) if may_ask else reflection, nothing)
    talk, emotion = likeliest(labels.talk), likeliest(labels.emotion)
    if has_earned_one or is_overdue:
        return Menu(reflection, (Strategy.OPEN_QUESTION,))
    fits = {
        Strategy.AFFIRM: likeliest(labels.action) in (Action.PLAN, Action.ACCEPT) and moment is not Moment.SHAKEN,
        Strategy.EMPHASIZE_CONTROL: talk is Talk.SUSTAIN
        and (emotion is Emotion.ANGRY or (likeliest(labels.action) is Action.DENY and not tally.offered_choice)),
        Strategy.SUPPORT: emotion in (Emotion.SAD, Emotion.FEARFUL),
    }
    return Menu(reflection, (*(s for s, does in fits.items() if does and s not in last), *nothing))
