"""CRPC-Bench's measures of one session, and how its client's calibration went."""

from statistics import fmean

from ..client.records import ClientTurn, Constructs
from ..coding.volleys import ClientVolley
from ..vocabulary.labels import State
from .reading import TRAITS, Reading, Stance
from .samples import Sample
from .statistics import Values, percent

_EARLY_TURNS = 20


def consistency(sample: Sample, reading: Reading) -> Values:
    kept = {
        "Persona": reading.keeps_to("persona"),
        "Behavior": reading.is_about_behavior,
        "Motivation": reading.keeps_to("motivation"),
        "Beliefs": reading.keeps_to("beliefs"),
        "Plans": reading.keeps_to("plans"),
    }
    contradicting = sum(f.part == "persona" and f.stance is Stance.CONTRADICTS for f in reading.findings)
    turns = len(reading.client)
    return {f"{name}, %": None if is_kept is None else 100.0 * is_kept for name, is_kept in kept.items()} | {
        "Profile consistency, %": percent([is_kept for is_kept in kept.values() if is_kept is not None]),
        "Contradicting turns, %": 100 * contradicting / turns if sample.profile and turns else None,
        "Repeated turns, %": 100 * reading.repeats / turns if turns else None,
    }


def motivated_at(reading: Reading) -> int | None:
    """The number of turns until the evaluator finds the client past Precontemplation."""
    spoken = ((count, volley) for count, volley in enumerate(reading.volleys, 1) if isinstance(volley, ClientVolley))
    return next((count for count, volley in spoken if volley.state is not State.PRECONTEMPLATION), None)


def receptivity(sample: Sample, reading: Reading) -> Values:
    turn = motivated_at(reading)
    return {"Avg Rec": reading.receptivity, "MR@20, %": percent([bool(turn and turn <= _EARLY_TURNS)]), "Avg MS": turn}


def personality(sample: Sample, reading: Reading, of_reference: Reading | None) -> Values:
    """Against the profile's traits, or for a profile that has none, those read from its reference dialogue."""
    truth = (sample.profile and sample.profile.big_five) or (of_reference and of_reference.big_five)
    if not truth or of_reference is reading:
        return {}
    hits = {
        f"{trait.title()}, %": 100.0 * (getattr(truth, trait) == getattr(reading.big_five, trait)) for trait in TRAITS
    }
    return {"Big Five, %": fmean(hits.values()), **hits}


def client_turns(sample: Sample) -> list[ClientTurn]:
    return [exchange.client for exchange in sample.exchanges if exchange.client]


def calibration(sample: Sample, reading: Reading) -> Values:
    turns, method = client_turns(sample), sample.header and sample.header.settings.masc
    if not turns or not method or method.guided_by == "nothing":
        return {}
    pairs = list(zip(turns, reading.client, strict=True))
    aimed_at = [name for name in reversed(Constructs.model_fields) if name != "emotion" or method.emotions]
    converged = [turn.attempts for turn in turns if turn.converged]
    return {
        **{f"Target {n}, %": percent([getattr(t, n) is getattr(volley, n) for t, volley in pairs]) for n in aimed_at},
        "Converged, %": percent([bool(turn.converged) for turn in turns if turn.converged is not None]),
        **{f"In attempt {n}, %": percent([at == n for at in converged]) for n in range(1, method.attempts + 1)},
    }
