"""Estimates of MITI's four global ratings, from the evidence that its manual names for each.

No public data has human global ratings. The weights and anchors are our reading of the manual, and are not fitted.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ..vocabulary.labels import ADHERENT, NON_ADHERENT, REFLECTIONS, Code, Talk
from ..vocabulary.records import Record
from .volleys import ClientVolley, CounselorVolley, Volley

CULTIVATING, SOFTENING = TECHNICAL = ("Cultivating Change Talk", "Softening Sustain Talk")
PARTNERSHIP, EMPATHY = RELATIONAL = ("Partnership", "Empathy")
MIN_COUNSELOR_VOLLEYS = 10
MIN_CODED_VOLLEYS = 3
# A share of two or three cases says little, so each starts from this many imagined middling ones.
_PRIOR_CASES = 2


class Evidence(Record):
    what: str
    count: int
    out_of: int
    # The shares that stand for a rating of 1 and of 5.
    poor: float
    excellent: float
    weight: float

    @property
    def rating(self) -> float:
        share = (self.count + _PRIOR_CASES * (self.poor + self.excellent) / 2) / (self.out_of + _PRIOR_CASES)
        return 1 + 4 * min(max((share - self.poor) / (self.excellent - self.poor), 0), 1)


class Global(Record):
    estimate: float
    evidence: tuple[Evidence, ...]


def share_of(what: str, cases: Sequence[bool], poor: float, excellent: float, weight: float = 1) -> Evidence:
    return Evidence(what=what, count=sum(cases), out_of=len(cases), poor=poor, excellent=excellent, weight=weight)


def _global(*evidence: Evidence) -> Global:
    estimate = sum(item.rating * item.weight for item in evidence) / sum(item.weight for item in evidence)
    return Global(estimate=round(estimate, 2), evidence=evidence)


def _having(codes: frozenset[Code] | set[Code]) -> Callable[[CounselorVolley], bool]:
    return lambda volley: bool(codes & set(volley.codes))


def estimate_globals(
    volleys: Sequence[Volley], fewest_volleys: int = MIN_COUNSELOR_VOLLEYS
) -> dict[str, Global] | None:
    counselor = [volley for volley in volleys if isinstance(volley, CounselorVolley)]
    coded = [volley for volley in counselor if volley.codes]
    if len(counselor) < fewest_volleys or len(coded) < MIN_CODED_VOLLEYS:
        return None
    answers = [
        (a.talk, b)
        for a, b in pairwise(volleys)
        if isinstance(a, ClientVolley) and isinstance(b, CounselorVolley) and b.codes
    ]
    evoked = [
        b.talk
        for a, b in pairwise(volleys)
        if isinstance(a, CounselorVolley) and isinstance(b, ClientVolley) and a.codes
    ]
    to_change, to_sustain = (
        [answer for talk, answer in answers if talk is kind] for kind in (Talk.CHANGE, Talk.SUSTAIN)
    )
    reflects, presses = _having(REFLECTIONS), _having(NON_ADHERENT)
    builds = _having(REFLECTIONS | {Code.AFFIRM})
    said = [(isinstance(volley, CounselorVolley), len(volley.text.split())) for volley in volleys]
    airtime = Evidence(
        what="words spoken by the counselor",
        count=sum(n for is_counselor, n in said if is_counselor),
        out_of=sum(n for _, n in said),
        poor=0.75,
        excellent=0.45,
        weight=1,
    )
    pressing = share_of("coded volleys that persuade or confront", list(map(presses, coded)), 0.35, 0.0, 2)
    return {
        CULTIVATING: _global(
            share_of(
                "change talk met with a reflection, affirmation or open question",
                [builds(v) or bool(v.open_question) for v in to_change],
                0.2,
                0.9,
            ),
            share_of("coded volleys that drew change talk", [talk is Talk.CHANGE for talk in evoked], 0.05, 0.5),
            share_of("coded volleys that argue the case for the client", list(map(presses, coded)), 0.35, 0.0),
        ),
        SOFTENING: _global(
            share_of("sustain talk met with persuasion or confrontation", list(map(presses, to_sustain)), 0.5, 0.0, 2),
            share_of("coded volleys that drew sustain talk", [talk is Talk.SUSTAIN for talk in evoked], 0.45, 0.05),
        ),
        PARTNERSHIP: _global(
            share_of(
                "coded volleys that seek collaboration, affirm or stress choice",
                list(map(_having(ADHERENT), coded)),
                0.0,
                0.25,
            ),
            pressing,
            airtime,
        ),
        EMPATHY: _global(
            share_of("coded volleys that reflect", list(map(reflects, coded)), 0.1, 0.6, 2),
            share_of(
                "coded volleys with a complex reflection", [Code.COMPLEX_REFLECTION in v.codes for v in coded], 0.0, 0.3
            ),
            share_of("coded volleys that confront", [Code.CONFRONT in v.codes for v in coded], 0.2, 0.0),
        ),
    }
