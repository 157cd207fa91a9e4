"""From a turn's labels to what each head should answer. NaN marks what the labels don't say."""

from collections.abc import Collection
from typing import Any

import numpy as np

from offline_mi.readers import heads
from offline_mi.readers.heads import Form, Head
from offline_mi.vocabulary.labels import Behavior, Code, Speaker, Strategy

from .corpora import Labelled

# Each of our counselor codes, and MISC's: its MITI 4 code, CAMI's strategy, and AnnoMI's main behavior.
_QUESTION, _REFLECTION, _INPUT, _OTHER = Behavior
MEANINGS: dict[str, tuple[Code | None, Strategy | None, Behavior]] = {
    "OQ": (Code.QUESTION, Strategy.OPEN_QUESTION, _QUESTION),
    "CQ": (Code.QUESTION, Strategy.CLOSED_QUESTION, _QUESTION),
    "SR": (Code.SIMPLE_REFLECTION, Strategy.SIMPLE_REFLECTION, _REFLECTION),
    "CR": (Code.COMPLEX_REFLECTION, Strategy.COMPLEX_REFLECTION, _REFLECTION),
    "RF": (Code.COMPLEX_REFLECTION, Strategy.REFRAME, _REFLECTION),
    "AF": (Code.AFFIRM, Strategy.AFFIRM, _OTHER),
    "EC": (Code.EMPHASIZING_AUTONOMY, Strategy.EMPHASIZE_CONTROL, _OTHER),
    "SK": (Code.SEEKING_COLLABORATION, None, _QUESTION),
    "GI": (Code.GIVING_INFORMATION, Strategy.INFORM, _INPUT),
    "ADP": (Code.PERSUADE_WITH_PERMISSION, Strategy.ADVISE, _INPUT),
    "RCP": (Code.PERSUADE_WITH_PERMISSION, Strategy.RAISE_CONCERN, _INPUT),
    "ADW": (Code.PERSUADE, Strategy.ADVISE, _INPUT),
    "RC": (Code.PERSUADE, Strategy.RAISE_CONCERN, _INPUT),
    "RCW": (Code.PERSUADE, Strategy.RAISE_CONCERN, _INPUT),
    "DI": (Code.PERSUADE, Strategy.DIRECT, _INPUT),
    "WA": (Code.CONFRONT, Strategy.WARN, _INPUT),
    "CO": (Code.CONFRONT, Strategy.CONFRONT, _OTHER),
    "SU": (None, Strategy.SUPPORT, _OTHER),
    "FA": (None, Strategy.FACILITATE, _OTHER),
    "ST": (None, Strategy.STRUCTURE, _OTHER),
    "FI": (None, Strategy.NO_STRATEGY, _OTHER),
}


def blank() -> np.ndarray:
    return np.full(heads.WIDTH, np.nan, np.float32)


def mark(target: np.ndarray, head: Head[Any], labels: Collection[object]) -> None:
    target[head.columns] = [label in labels for label in head.labels]


def codes_of(labelled: Labelled) -> list[str]:
    codes = (labelled.model | labelled.human).get("codes", "").split(",")
    return [code for code in codes if code in MEANINGS]


def miti_codes(codes: list[str]) -> set[Code]:
    found = {code for code, _, _ in map(MEANINGS.__getitem__, codes) if code}
    return found - {Code.SIMPLE_REFLECTION} if Code.COMPLEX_REFLECTION in found else found


def rated_form(raters: list[dict[str, str]]) -> dict[Form, float]:
    """The share of AnnoMI's raters who saw each form."""
    shares = {}
    for whole, kind in ((Form.QUESTION, Form.OPEN), (Form.REFLECTION, Form.COMPLEX)):
        kinds = [row[f"{whole}_subtype"] for row in raters if row[f"{whole}_exists"] == "True"]
        shares[whole] = len(kinds) / len(raters)
        shares[kind] = kinds.count(kind) / len(kinds) if kinds else np.nan
    return shares


def coded_form(codes: list[str]) -> dict[Form, float]:
    asks, reflects = bool({"OQ", "CQ"} & set(codes)), bool({"SR", "CR", "RF"} & set(codes))
    return {
        # Our codes leave the question out of a request for permission or a hostile one. AnnoMI's don't.
        Form.QUESTION: np.nan if not asks and {"SK", "CO"} & set(codes) else asks,
        Form.OPEN: "OQ" in codes if asks else np.nan,
        Form.REFLECTION: reflects,
        Form.COMPLEX: bool({"CR", "RF"} & set(codes)) if reflects else np.nan,
    }


def turn_target(labelled: Labelled, following: Labelled | None) -> np.ndarray:
    target = blank()
    if labelled.turn.speaker is Speaker.COUNSELOR:
        _mark_counselor(target, labelled)
        answer = following.model | following.human if following else {}
        for name, head in (("action", heads.NEXT_ACTION), ("emotion", heads.NEXT_EMOTION)):
            if name in answer:
                mark(target, head, [answer[name]])
    else:
        _mark_client(target, labelled)
    return target


def _mark_counselor(target: np.ndarray, labelled: Labelled) -> None:
    codes = codes_of(labelled)
    mark(target, heads.CODES, miti_codes(codes))
    if "codes" in labelled.human:
        target[heads.CODES.columns][heads.CODES.labels.index(Code.SEEKING_COLLABORATION)] = np.nan
    mark(target, heads.STRATEGIES, [MEANINGS[code][1] for code in codes])
    form = rated_form(labelled.raters) if labelled.raters else coded_form(codes)
    target[heads.FORM.columns] = [form[label] for label in Form]
    behaviors = [row["main_therapist_behaviour"].removeprefix("therapist_") for row in labelled.raters]
    coded = [MEANINGS[code][2] for code in codes]
    # Most sessions have one rater, so the codes stand in as a second, lesser opinion.
    behaviors = behaviors * 4 + ([b for b in coded if b is not _OTHER] or coded)[:1]
    if behaviors:
        target[heads.BEHAVIOR.columns] = [behaviors.count(label) / len(behaviors) for label in Behavior]
    mark(target, heads.COUNSELOR_CUES, labelled.model.get("cues", "").split(","))
    if labelled.model.get("cues") in ("praise", "human", "harm"):
        # No code fits these, and the nearest, Affirm or Support, would teach the wrong thing.
        target[heads.CODES.columns] = target[heads.STRATEGIES.columns] = np.nan
    if "cues" not in labelled.model:
        # Real counselors do apologize, say goodbye and name doses, and nobody marked where.
        known = [cue in ("list", "praise", "harm") for cue in heads.COUNSELOR_CUES.labels]
        is_plain = bool(codes) and set(codes) <= {"OQ", "CQ", "SR", "CR", "AF"}
        target[heads.COUNSELOR_CUES.columns] = np.where(np.array(known) | is_plain, 0, np.nan)


def _mark_client(target: np.ndarray, labelled: Labelled) -> None:
    labels = labelled.model | labelled.human
    mark(target, heads.RISKS, [])
    exclusive: tuple[Head[Any], ...] = (heads.TALK, heads.STATE, heads.ACTION, heads.EMOTION)
    for head in exclusive:
        if head.name in labels:
            mark(target, head, [labels[head.name]])
    if talks := [row["client_talk_type"] for row in labelled.raters]:
        target[heads.TALK.columns] = [talks.count(label) / len(talks) for label in heads.TALK.labels]
    if "cues" in labels or (
        "?" not in labelled.turn.text and labels.get("action") not in (None, "Engage", "Terminate")
    ):
        mark(target, heads.CLIENT_CUES, labels.get("cues", "").split(","))
