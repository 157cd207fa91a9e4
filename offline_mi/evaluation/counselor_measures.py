"""CAMI's measures of one session. A simulated session counts up to the turn at which its client was motivated."""

from itertools import pairwise
from statistics import fmean

from ..coding.global_scores import RELATIONAL, TECHNICAL, estimate_globals
from ..coding.summary import summarize
from ..coding.volleys import ClientVolley
from ..vocabulary.labels import Engagement, Speaker, State, Talk
from ..vocabulary.topics import default_tree, nearness
from .reading import Reading
from .samples import Sample
from .statistics import Values, percent


def competence(sample: Sample, reading: Reading) -> Values:
    volleys = reading.volleys[: sample.turning_point]
    # With MITI's minimum of ten volleys, a method would be rated on its slow and failed sessions alone.
    estimates = estimate_globals(volleys, fewest_volleys=1) or {}
    return summarize(volleys).cami | {n: estimates[n].estimate if estimates else None for n in TECHNICAL + RELATIONAL}


def success(sample: Sample, reading: Reading) -> Values:
    client = [volley for volley in reading.volleys[: sample.turning_point] if isinstance(volley, ClientVolley)]
    is_simulated = any(exchange.client for exchange in sample.exchanges)
    has_moved = sample.turning_point if is_simulated else any(v.state is not State.PRECONTEMPLATION for v in client)
    rate = percent([bool(has_moved) and any(volley.talk is Talk.CHANGE for volley in client)])
    own = sample.profile.motivation.topic[0] if sample.profile else None
    return {"Success, %": rate} | {area.name: rate if area.name == own else None for area in default_tree().children()}


def exploration(sample: Sample, reading: Reading) -> Values:
    exchanges = sample.exchanges[: sample.turning_point and (sample.turning_point + 1) // 2]
    put = [(e.counselor.topic, e.client.hearing.topics) for e in exchanges if e.counselor and e.client]
    inferred = [(b.counselor.state, a.client.state) for a, b in pairwise(sample.exchanges) if a.client and b.counselor]
    return {
        "Exploration focus": _focus(sample, reading),
        "Topic read rightly, %": percent([bool(heard) and heard[0][: len(at)] == at for at, heard in put if at]),
        "State accuracy, %": percent([guess is truth for guess, truth in inferred if guess]),
    }


def experience(sample: Sample, reading: Reading) -> Values:
    return dict(reading.experience)


def _focus(sample: Sample, reading: Reading) -> float | None:
    """From 0, the client's own fine topic, to 3, another superclass or no topic. The greeting is left out."""
    if not sample.profile:
        return None
    distances = [
        Engagement.SAME_TOPIC - nearness(reading.topics.get(at, ()), sample.profile.motivation.topic)
        for at, turn in enumerate(sample.dialogue[: sample.turning_point])
        if at and turn.speaker is Speaker.COUNSELOR
    ]
    return fmean(distances) if distances else None
