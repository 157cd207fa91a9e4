"""What a trainee's turn was, and the one tip that it calls for, if any."""

from enum import StrEnum

from ..coding.volleys import SURE, CounselorVolley, counselor_volley
from ..readers.network import Network, shipped_network
from ..readers.turns import ClientLabels, counselor_labels
from ..session.records import Exchange, dialogue_of
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.errors import InputError
from ..vocabulary.labels import REFLECTIONS, Code, Speaker, Talk
from ..vocabulary.prompts import phrases
from ..vocabulary.records import Record

_RUN_OF_QUESTIONS = 3
_LONG_TURN_WORDS = 70
_TURNS_SEARCHED = 40


class Tip(StrEnum):
    """The gravest first."""

    CONFRONTED = "confronted"
    PERSUADED = "persuaded"
    CORRECTED = "corrected"
    MISSED_CHANGE_TALK = "missed_change_talk"
    QUESTIONS_IN_A_ROW = "questions_in_a_row"
    STACKED_QUESTIONS = "stacked_questions"
    LONG_TURN = "long_turn"


class Feedback(Record):
    codes: tuple[Code, ...]
    is_open: bool
    what: str
    kind: Tip | None
    tip: str | None


def feedback_on(exchanges: list[Exchange]) -> Feedback:
    """On the trainee's message in the last of these exchanges."""
    if not exchanges or not exchanges[-1].client:
        raise InputError("There is no message to a simulated client to give feedback on.")
    return feedback_for(shipped_network(), dialogue_of(exchanges[-_TURNS_SEARCHED:])[:-1])


def feedback_for(network: Network, dialogue: Dialogue) -> Feedback:
    """On the counselor's turn that ends this dialogue."""
    volley, wording = _coded(network, dialogue), phrases("teaching/feedback")
    kind = _tip(network, dialogue, volley)
    names = [
        ("perhaps " if code in volley.uncertain else "")
        + wording["code"][code].format("open" if volley.is_open else "closed")
        for code in volley.codes
    ]
    tip = wording["tip"][kind] if kind else None
    return Feedback(
        codes=volley.codes,
        is_open=bool(volley.open_question),
        what=", ".join(names) or wording["no_code"],
        kind=kind,
        tip=tip,
    )


def _coded(network: Network, dialogue: Dialogue) -> CounselorVolley:
    return counselor_volley(dialogue[-1].text, counselor_labels(network, dialogue))


def _tip(network: Network, dialogue: Dialogue, volley: CounselorVolley) -> Tip | None:
    codes, talk = set(volley.codes), _talk_before(network, dialogue)
    is_heard = bool(codes & (REFLECTIONS | {Code.AFFIRM}))
    run = _run_of_questions(network, dialogue)
    is_due = {
        Tip.CONFRONTED: Code.CONFRONT in codes,
        Tip.PERSUADED: Code.PERSUADE in codes,
        Tip.CORRECTED: talk is Talk.SUSTAIN and Code.GIVING_INFORMATION in codes and not is_heard,
        Tip.MISSED_CHANGE_TALK: talk is Talk.CHANGE and bool(codes) and not is_heard and not _builds_on_it(volley),
        Tip.QUESTIONS_IN_A_ROW: run > 0 and run % _RUN_OF_QUESTIONS == 0,
        Tip.STACKED_QUESTIONS: volley.text.count("?") >= _RUN_OF_QUESTIONS,
        Tip.LONG_TURN: len(volley.text.split()) >= _LONG_TURN_WORDS and not is_heard,
    }
    return next((tip for tip, applies in is_due.items() if applies), None)


def _builds_on_it(volley: CounselorVolley) -> bool:
    shared = {Code.SEEKING_COLLABORATION, Code.EMPHASIZING_AUTONOMY, Code.PERSUADE_WITH_PERMISSION}
    return bool(volley.open_question or shared & set(volley.codes))


def _talk_before(network: Network, dialogue: Dialogue) -> Talk | None:
    """The client's last turn, where it plainly leaned one way and asked nothing."""
    if len(dialogue) < 2 or "?" in dialogue[-2].text or len(dialogue[-2].text.split()) < 5:
        return None
    odds = ClientLabels.of(network, network.logits(dialogue[:-1]), None).talk
    return next((talk for talk in (Talk.CHANGE, Talk.SUSTAIN) if odds[talk] >= SURE), None)


def _run_of_questions(network: Network, dialogue: Dialogue) -> int:
    run = 0
    for end in range(len(dialogue), max(len(dialogue) - _TURNS_SEARCHED, 0), -1):
        if dialogue[end - 1].speaker is Speaker.COUNSELOR:
            codes = set(_coded(network, dialogue[:end]).codes)
            if Code.QUESTION not in codes or codes & (REFLECTIONS | {Code.AFFIRM}):
                break
            run += 1
    return run
