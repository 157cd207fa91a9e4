"""A session's MITI 4 summary, and CAMI's measures from the older manuals."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import Literal

from ..readers.network import WEIGHTS
from ..vocabulary.labels import ADHERENT, NON_ADHERENT, REFLECTIONS, Code, Risk, Talk
from ..vocabulary.records import Record
from .global_scores import MIN_CODED_VOLLEYS, MIN_COUNSELOR_VOLLEYS, RELATIONAL, TECHNICAL, Global, estimate_globals
from .volleys import ClientVolley, CounselorVolley, Volley

RELIABLE_F1 = 0.5
_WORDS_PER_MINUTE = 150
_MANUALS_MINUTES = 20
_STRETCHES = 5


class Rated(Record):
    value: float | None
    fair: float
    good: float
    level: Literal["good", "fair", "below fair"] | None


class Summary(Record):
    behavior: str | None
    counselor_volleys: int
    client_volleys: int
    counts: dict[Code, int]
    adherent: int
    non_adherent: int
    reflections_to_questions: Rated
    percent_complex: Rated
    technical: Rated
    relational: Rated
    globals: dict[str, Global] | None
    cami: dict[str, float | None]
    # The client's talk in each fifth of the session.
    talk_over_time: tuple[dict[Talk, int], ...]
    risks: dict[Risk, int]
    corrected_volleys: int
    unreliable_codes: tuple[Code, ...]
    notes: tuple[str, ...]

    @property
    def rated(self) -> dict[str, Rated]:
        return {
            "Reflections to questions": self.reflections_to_questions,
            "Complex reflections, %": self.percent_complex,
            "Technical (estimate)": self.technical,
            "Relational (estimate)": self.relational,
        }


class Accuracy(Record):
    f1: float
    cases: int
    against: Literal["people", "model labels"]


@cache
def code_accuracy() -> dict[Code, Accuracy]:
    """Each code's F1 on held-out sessions, as `training.evaluate` measured it."""
    measured = json.loads((WEIGHTS / "accuracy.json").read_bytes())["codes"]
    return {code: Accuracy(**measured[code]) for code in Code}


def _share(above: float, below: float, scale: int = 1) -> float | None:
    """With nothing under the line, a ratio is undefined: neither zero nor infinite."""
    return scale * above / below if below else None


def ratio(above: float, below: float, scale: int = 1) -> float | None:
    return _rounded(_share(above, below, scale))


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2)


def _rated(value: float | None, fair: float, good: float) -> Rated:
    level = None if value is None else "good" if value >= good else "fair" if value >= fair else "below fair"
    return Rated(value=_rounded(value), fair=fair, good=good, level=level)


def summarize(volleys: Sequence[Volley], behavior: str | None = None) -> Summary:
    counselor = [volley for volley in volleys if isinstance(volley, CounselorVolley)]
    client = [volley for volley in volleys if isinstance(volley, ClientVolley)]
    counts = Counter(code for volley in counselor for code in volley.codes)
    reflections, adherent, non_adherent = (
        sum(counts[c] for c in codes) for codes in (REFLECTIONS, ADHERENT, NON_ADHERENT)
    )
    per_question, complex_share = (
        _share(reflections, counts[Code.QUESTION]),
        _share(counts[Code.COMPLEX_REFLECTION], reflections, 100),
    )
    spoken, heard = (sum(len(volley.text.split()) for volley in side) for side in (counselor, client))
    estimates = estimate_globals(volleys)
    technical, relational = (
        fmean(estimates[name].estimate for name in pair) if estimates else None for pair in (TECHNICAL, RELATIONAL)
    )
    unreliable = tuple(code for code, measured in code_accuracy().items() if measured.f1 < RELIABLE_F1)
    cami = {
        "R/Q": per_question,
        "%OQ": _share(sum(bool(volley.open_question) for volley in counselor), counts[Code.QUESTION], 100),
        "%CR": complex_share,
        "%MIC": _share(adherent, adherent + non_adherent, 100),
        "%TTT": _share(spoken, spoken + heard, 100),
    }
    return Summary(
        behavior=behavior,
        counselor_volleys=len(counselor),
        client_volleys=len(client),
        counts={code: counts[code] for code in Code},
        adherent=adherent,
        non_adherent=non_adherent,
        reflections_to_questions=_rated(per_question, 1, 2),
        percent_complex=_rated(complex_share, 40, 50),
        technical=_rated(technical, 3, 4),
        relational=_rated(relational, 3.5, 4),
        globals=estimates,
        cami={name: _rounded(value) for name, value in cami.items()},
        talk_over_time=_talk_over_time(client),
        risks=Counter(volley.risk for volley in client if volley.risk),
        corrected_volleys=sum(volley.corrected for volley in volleys),
        unreliable_codes=unreliable,
        notes=_notes((spoken + heard) / _WORDS_PER_MINUTE, bool(estimates), behavior, set(unreliable)),
    )


def _talk_over_time(client: list[ClientVolley]) -> tuple[dict[Talk, int], ...]:
    stretches = min(_STRETCHES, len(client))
    counts = Counter((index * stretches // len(client), volley.talk) for index, volley in enumerate(client))
    return tuple({talk: counts[stretch, talk] for talk in Talk} for stretch in range(stretches))


def _notes(minutes: float, has_globals: bool, behavior: str | None, unreliable: set[Code]) -> tuple[str, ...]:
    length = f"By its words this sample is about {max(round(minutes), 1)} min."
    sums = {
        "complex reflections and %CR": REFLECTIONS,
        "MI-adherent": ADHERENT,
        "MI-non-adherent": NON_ADHERENT,
        "%MIC": ADHERENT | NON_ADHERENT,
    }
    shaky = [name for name, codes in sums.items() if codes & unreliable]
    notes = {
        f"These rest on unreliable codes: {', '.join(shaky)}.": bool(shaky),
        f"{length} MITI assumes {_MANUALS_MINUTES}.": round(minutes) < _MANUALS_MINUTES,
        f"Globals need {MIN_COUNSELOR_VOLLEYS} counselor volleys, {MIN_CODED_VOLLEYS} of them coded.": not has_globals,
        "The globals are estimates from counts, and have not been validated against human ratings.": has_globals,
        "No target behavior was named, so change talk about any behavior is counted.": not behavior,
        "Codes are automatic and make mistakes. These scores certify nobody.": True,
    }
    return tuple(note for note, applies in notes.items() if applies)
