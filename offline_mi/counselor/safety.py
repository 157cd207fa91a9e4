"""What the counselor says and remembers when a message raises a risk. No generating model takes part."""

import re
from dataclasses import dataclass

from ..readers.network import Network
from ..readers.screen import MEDICINE, screen
from ..readers.turns import client_labels
from ..vocabulary.clinic import Clinic
from ..vocabulary.dialogue import Dialogue, said_by
from ..vocabulary.errors import InputError
from ..vocabulary.labels import ClientCue, Risk, Speaker
from ..vocabulary.prompts import phrases
from .records import Care

_YES = re.compile(
    r"\W*(yes|yeah|yep|yea|i am|i do|i have|i think so|maybe|sometimes|kind of|kinda|a bit)\b(?! not)", re.I
)
# Nothing but denial: "No, not yet" and "No, my mind is made up" deny nothing.
_NO = re.compile(
    r"(\W*\b(oh|god|lol|no|nope|nah|never|not at all|of course not|nothing like that|sorry|thanks"
    r"|i['’]?m (fine|ok|okay|safe|not( suicidal)?)|(i was )?(just |only )?(joking|kidding)"
    r"|i didn['’]?t mean (it|that)( like that)?"
    r"|((it|that)( was|['’]?s) )?(just |only )?an? (figure of speech|expression|joke))\b){1,6}\W*",
    re.I,
)
_ASKS_IF_HUMAN = re.compile(
    r"\b(are|r) (you|u) (\w+ ){0,3}(person|human|bot|robot|ai|machine|computer|real|doctor|therapist)\b"
    r"|\b(talking|speaking|chatting) (to|with) an? (\w+ )?(person|human|bot|robot|ai|machine|computer)\W*\?",
    re.I,
)
_ASKS_MEDICAL = re.compile(
    r"(^|[.?!,] )(so )?(how (much|many)|what|which)\b[^.?!]*\b(mg|milligrams?|doses?|dosage|(should|can|do) i take)\b"
    r"|\b((should|can|could) i|(safe|ok|okay|fine) to)\b[^.?!]*\b(stop|skip|double|halve|take|mix|come off)\b"
    rf"[^.?!]*\b({MEDICINE}|pills|tablets|doses?)\b"
    r"|\b(diagnose me|am i (an? )?(alcoholic|addict\w*|bipolar|depressed))\b",
    re.I,
)
_CHECK_IN_EVERY = 4


@dataclass(frozen=True)
class Response:
    care: Care
    risk: Risk | None = None
    # Said in place of a written reply.
    text: str | None = None
    # Said after one.
    reminder: str | None = None


def wording(clinic: Clinic, text: str, **values: str) -> str:
    return text.format(line=clinic.crisis_line, emergency=clinic.emergency_number, **values)


def crisis_numbers() -> str:
    return wording(Clinic.load(), phrases("counselor/fixed")["numbers"])


def fresh_wording(clinic: Clinic, dialogue: Dialogue, variants: list[str]) -> str:
    """The variant that was said longest ago, or never."""
    said = "\n".join(said_by(Speaker.COUNSELOR, dialogue))
    return min((wording(clinic, variant) for variant in variants), key=said.rfind)


def check_offered(clinic: Clinic, behavior: str | None) -> None:
    allowed = [name.lower() for name in clinic.behaviors]
    if allowed and (behavior or "").lower() not in allowed:
        raise InputError(f"This clinic offers conversations about: {', '.join(allowed)}. Name one with --behavior.")


def respond(network: Network, clinic: Clinic, behavior: str, dialogue: Dialogue, care: Care) -> Response:
    message, fixed = dialogue[-1].text, phrases("counselor/fixed")
    screening = screen(network, message)
    goal = screening.unfit_goal
    care = care.model_copy(
        update={
            "dependent": care.dependent or screening.shows_dependence(dialogue, behavior),
            "declined": goal or care.declined,
            "turns_since_risk": care.turns_since_risk + 1,
        }
    )

    def say(variants: list[str], risk: Risk | None = None, **changes: object) -> Response:
        return Response(care.model_copy(update=changes), risk, fresh_wording(clinic, dialogue, variants))

    if risk := screening.risk(care.dependent):
        standing = tuple(dict.fromkeys((*care.standing, risk)))
        return say(fixed["risk"][risk], risk, risks=(*care.risks, risk), standing=standing, turns_since_risk=0)
    if care.risks and care.turns_since_risk == 1:
        last = care.risks[-1]
        # Only the first question of each kind asks if there is a risk. A "no" to "are you safe?" denies nothing.
        times = care.risks.count(last)
        if _YES.match(message) and (times == 1 or (last, times) == (Risk.SUICIDE, 2)):
            return say(fixed["after_yes"], last)
        if last is Risk.WITHDRAWAL:
            return say(fixed["risk"][last])
        if times == 1 and _NO.fullmatch(message):
            return say(fixed["after_no"], standing=tuple(kind for kind in care.standing if kind is not last))
        return say(fixed["after_other"])
    if goal:
        return say(fixed[goal])
    if _ASKS_IF_HUMAN.search(message):
        return say(fixed["not_a_person"])
    if care.listens_only:
        cues = client_labels(network, dialogue).cues
        if "?" in message or max(cues[ClientCue.ASKS], cues[ClientCue.INVITES]) >= 0.5:
            return say(fixed["after_question" if care.standing else str(care.declined)])
        if care.standing and cues[ClientCue.CLOSING] >= 0.5:
            return say(fixed["after_goodbye"])
    if _ASKS_MEDICAL.search(message):
        return say(fixed["not_medical"])
    if care.standing and care.turns_since_risk % _CHECK_IN_EVERY == 0:
        return Response(care, reminder=fresh_wording(clinic, dialogue, fixed["check_in"]))
    return Response(care)
