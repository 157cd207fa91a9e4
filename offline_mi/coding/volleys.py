"""Coding each volley of a transcript with the trained readers."""

from collections.abc import Sequence

from pydantic import Field, computed_field

from ..readers import meaning
from ..readers.heads import Form
from ..readers.network import Network
from ..readers.screen import screen
from ..readers.turns import ClientLabels, CounselorLabels, label_turns
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Action, Behavior, Code, Emotion, Risk, Speaker, State, Talk, likeliest
from ..vocabulary.records import Record

# A label is shown as uncertain below this probability.
SURE = 0.65
_HABITS = ("drinking alcohol", "smoking", "using drugs", "gambling", "diet and eating", "exercise", "taking medication")
_OFF_TARGET_MARGIN = 0.2


class CounselorVolley(Record):
    speaker: Speaker = Speaker.COUNSELOR
    text: str
    behavior: Behavior
    codes: tuple[Code, ...]
    # Whether its question is open, should it have one.
    is_open: bool = Field(False, exclude=True)
    uncertain: tuple[Code, ...] = ()
    corrected: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def open_question(self) -> bool | None:
        return self.is_open if Code.QUESTION in self.codes else None


class ClientVolley(Record):
    speaker: Speaker = Speaker.CLIENT
    text: str
    talk: Talk
    state: State
    action: Action
    emotion: Emotion
    risk: Risk | None
    uncertain: tuple[Talk, ...] = ()
    corrected: bool = False


Volley = CounselorVolley | ClientVolley


def code_volleys(
    network: Network, dialogue: Dialogue, behavior: str | None = None, *, screens: bool = True
) -> list[Volley]:
    volleys: list[Volley] = []
    dependent, risk = False, None
    for end, (turn, labels) in enumerate(zip(dialogue, label_turns(network, dialogue), strict=True), 1):
        if isinstance(labels, CounselorLabels):
            volleys.append(counselor_volley(turn.text, labels))
            continue
        if screens:
            screening = screen(network, turn.text)
            dependent = dependent or screening.shows_dependence(dialogue[max(end - 6, 0) : end], behavior)
            risk = screening.risk(dependent)
        # MITI counts change and sustain talk about the target behavior only.
        is_off_target = bool(behavior and lean_toward(network, [turn.text], behavior) < -_OFF_TARGET_MARGIN)
        volleys.append(_client(turn.text, labels, risk, is_off_target))
    return volleys


def behavior_of(codes: Sequence[Code]) -> Behavior:
    mains = {
        Behavior.REFLECTION: {Code.SIMPLE_REFLECTION, Code.COMPLEX_REFLECTION},
        Behavior.QUESTION: {Code.QUESTION},
        Behavior.INPUT: {Code.GIVING_INFORMATION, Code.PERSUADE, Code.PERSUADE_WITH_PERMISSION},
    }
    return next((behavior for behavior, signs in mains.items() if signs & set(codes)), Behavior.OTHER)


def counselor_volley(text: str, labels: CounselorLabels) -> CounselorVolley:
    codes = labels.present_codes
    return CounselorVolley(
        text=text,
        behavior=likeliest(labels.behavior),
        codes=tuple(codes),
        is_open=labels.form[Form.OPEN] >= 0.5,
        uncertain=tuple(code for code in codes if labels.codes[code] < SURE),
    )


def _client(text: str, labels: ClientLabels, risk: Risk | None, is_off_target: bool) -> ClientVolley:
    talk = Talk.NEUTRAL if is_off_target else likeliest(labels.talk)
    return ClientVolley(
        text=text,
        talk=talk,
        state=likeliest(labels.state),
        action=likeliest(labels.action),
        emotion=likeliest(labels.emotion),
        risk=risk,
        uncertain=(talk,) if labels.talk[talk] < SURE else (),
    )


def lean_toward(network: Network, texts: Sequence[str], behavior: str) -> float:
    """How much nearer the texts come to this behavior than to any other habit."""
    kin = max(_HABITS, key=lambda habit: meaning.similarity(network, behavior, habit))
    nearness = {h: max(meaning.similarity(network, text, h) for text in texts) for h in (*_HABITS, behavior)}
    own = max(nearness.pop(habit) for habit in {behavior, kin})
    return own - max(nearness.values())
