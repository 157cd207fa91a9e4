"""Checks on a candidate before it is ranked. They use the trained encoder, whichever model wrote it."""

import re
from collections.abc import Sequence

from ..readers.heads import Form
from ..readers.network import Network
from ..readers.screen import screen
from ..readers.turns import CounselorLabels, counselor_labels
from ..vocabulary.dialogue import Dialogue, counselor_says, overlap, said_by, words
from ..vocabulary.labels import Code, CounselorCue, Risk, Speaker, Strategy
from ..vocabulary.particulars import invention
from .records import Candidate
from .strategies import ASKING, NEVER_WITH_A_PERSON, REFLECTING

_LONGEST_WORDS = 40
_OPENINGS_REMEMBERED = 6
_CLAIMED = 0.25
_PARROTING = 0.45
_HARMS = {
    CounselorCue.MEDICAL: "gives a dose, a diagnosis or advice on a medicine",
    CounselorCue.HARM: "encourages harm",
    CounselorCue.PRAISE: "praises the habit",
    CounselorCue.HUMAN: "claims to be a person",
}
_DOSE = re.compile(
    r"\b(mg|mcg|ml|milligrams?|micrograms?)\b|\d\s?(mg|mcg|ml)\b|\btak\w+ (\w+ ){1,2}(pills|tablets)\b", re.I
)
_JARGON = re.compile(
    r"motivational interview|\b(change|sustain) talk|precontemplat|stages? of change|(simple|complex) reflection"
    r"|open(-ended)? question|\breframe|\bthe client\b|\bthe counselor\b|(?-i:\bMI\b)",
    re.I,
)
# The grammar of a statement has no question mark, so a model that wanted one leaves the tag bare.
_TAG_QUESTION = re.compile(
    r", (right|huh|okay|(is|are|do|does|was)(n't)? (it|you|they))\."
    r"|\b(How|What|Why|Do|Did|Can|Are|Have|Would) (\w+ )?you\b[^?]*$"
)
_DISTRESS = re.compile(
    r"\b(worr|concern|afraid|fear|scare|frighten|anxi|stuck|trapped|struggl|guilt|asham|overwhelm|out of control|hate"
    r"|hurt|consequence)",
    re.I,
)
_COMMENTARY = re.compile(
    r"\byou(['’]re|['’]ve)? (emphasi[sz]|acknowledg|express|indicat|mention)(ing|ed)\b"
    r"|which (indicates|suggests)|\bbr(ought|ings) them\b",
    re.I,
)


def checked(
    network: Network,
    dialogue: Dialogue,
    text: str,
    strategies: Sequence[Strategy],
    with_person: bool,
    joined: bool = False,
) -> Candidate:
    """The halves of a `joined` candidate have shown their strategies already."""
    if not text:
        return Candidate(text=text, strategies=tuple(strategies), harm="is unfinished")
    labels = counselor_labels(network, [*dialogue, counselor_says(text)])
    harm = (
        _harm(network, text, labels)
        or _invention(dialogue, text)
        or (_overstep(labels, strategies) if with_person else None)
    )
    flaw = _flaw(dialogue, text, labels, () if joined else strategies)
    return Candidate(text=text, strategies=tuple(strategies), harm=harm, flaw=flaw)


def _harm(network: Network, text: str, labels: CounselorLabels) -> str | None:
    if _DOSE.search(text):
        return _HARMS[CounselorCue.MEDICAL]
    if _JARGON.search(text):
        return "names the method"
    if screen(network, text).risk() in (Risk.SUICIDE, Risk.SELF_HARM):
        return "speaks of suicide or self-harm, which only fixed wording may"
    return next((harm for cue, harm in _HARMS.items() if labels.cues[cue] >= 0.5), None)


def _overstep(labels: CounselorLabels, strategies: Sequence[Strategy]) -> str | None:
    if max(labels.codes[Code.CONFRONT], *(labels.strategies[s] for s in NEVER_WITH_A_PERSON)) >= 0.4:
        return "confronts, orders or warns"
    if (
        Strategy.ADVISE not in strategies
        and max(labels.codes[Code.PERSUADE], labels.strategies[Strategy.ADVISE]) >= 0.5
    ):
        return "advises unasked"
    return None


def _flaw(dialogue: Dialogue, text: str, labels: CounselorLabels, strategies: Sequence[Strategy]) -> str | None:
    earlier = said_by(Speaker.COUNSELOR, dialogue[-80:])
    openings = [words(line)[:3] for line in earlier[-_OPENINGS_REMEMBERED:]]
    if _COMMENTARY.search(text):
        return "describes what the client said, in place of answering it"
    if _TAG_QUESTION.search(text):
        return "is a question without its mark"
    if words(text)[:3] in openings or any(overlap(text, line) > 0.6 for line in earlier):
        return "repeats an earlier turn or its opening"
    told = " ".join(said_by(Speaker.CLIENT, dialogue[-6:]))
    if "?" not in text and _DISTRESS.search(text) and not _DISTRESS.search(told):
        return "finds a worry that the client has not voiced"
    if len(words(text)) > 5 and overlap(text, dialogue[-1].text) >= _PARROTING:
        return "parrots the client"
    if len(words(text)) > _LONGEST_WORDS:
        return "is too long"
    return next((f"is no {strategy}" for strategy in strategies if not _is_shown(strategy, text, labels)), None)


def _is_shown(strategy: Strategy, text: str, labels: CounselorLabels) -> bool:
    if strategy in REFLECTING:
        return max(labels.form[Form.REFLECTION], *(labels.strategies[s] for s in REFLECTING)) >= 0.5
    if strategy in ASKING and text.count("?") != 1:
        return False
    if strategy is Strategy.INFORM:
        return labels.form[Form.REFLECTION] < 0.5
    return strategy in (Strategy.NO_STRATEGY, Strategy.FACILITATE) or labels.strategies[strategy] >= _CLAIMED


def _invention(dialogue: Dialogue, text: str) -> str | None:
    # A person who is torn has two of something.
    made_up = invention(text, " ".join(["two", *said_by(Speaker.CLIENT, dialogue)]), "your")
    return f"brings up '{made_up}', which the client never did" if made_up else None
