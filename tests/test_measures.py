"""The arithmetic of each measure, against values worked by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_mi import load_profile
from offline_mi.coding.volleys import ClientVolley, CounselorVolley
from offline_mi.evaluation import client_measures, counselor_measures
from offline_mi.evaluation.convergence import curves
from offline_mi.evaluation.experience import estimate_experience
from offline_mi.evaluation.overlap import distinct, overlap_with
from offline_mi.evaluation.reading import Finding, Reading
from offline_mi.evaluation.samples import Sample
from offline_mi.evaluation.statistics import clustered_mean, divergence, icc
from offline_mi.vocabulary.dialogue import Turn
from offline_mi.vocabulary.labels import Action, Emotion, State
from offline_mi.vocabulary.settings import Settings

SAM = load_profile("p12")
PRE, CON, _ = State


def counselor(text, *codes, is_open=False):
    return CounselorVolley(text=text, behavior="other", codes=codes, is_open=is_open)


def client(text="a b c", talk="neutral", state=PRE, action="Inform"):
    return ClientVolley(text=text, talk=talk, state=state, action=action, emotion="neutral", risk=None)


def session(volleys, exchanges=(), **read):
    dialogue = [Turn(speaker=volley.speaker, text=volley.text) for volley in volleys]
    fields = {"topics": {}, "big_five": SAM.big_five, "receptivity": 3, "experience": {}, "repeats": 0} | read
    header = SimpleNamespace(settings=Settings.of())
    return Sample("s", "m", dialogue, SAM, header, exchanges), Reading(volleys=volleys, **fields)


def exchange(state=PRE, guess=None, topic=None, heard=(), **turn):
    return SimpleNamespace(
        turns=[Turn(speaker="counselor", text="x"), Turn(speaker="client", text="y", state=state)],
        counselor=SimpleNamespace(state=guess, topic=topic),
        client=SimpleNamespace(state=state, hearing=SimpleNamespace(topics=heard), **turn),
    )


def test_profiles_weigh_the_same_however_many_sessions_they_have():
    figure = clustered_mean([("a", 0), ("a", 0), ("a", 3), ("b", 5), ("c", None)])
    assert (figure.value, figure.low, figure.high, figure.sessions) == (3, 1, 5, 4)
    assert (clustered_mean([("a", 1), ("a", 3)]).low, clustered_mean([("a", None)]).value) == (None, None)


def test_kl_runs_from_real_to_simulated_and_is_smoothed():
    # Real is 3.5 to 1.5 of 5, and simulated is 4.5 to 0.5 of 5.
    expected = 0.7 * math.log(0.7 / 0.9) + 0.3 * math.log(0.3 / 0.1)
    assert divergence({"x": 3, "y": 1}, [("a", ["x"] * 4)]).value == pytest.approx(expected)


@given(st.lists(st.sampled_from("xyz"), min_size=1, max_size=30))
def test_kl_is_zero_from_itself_and_never_negative(labels):
    assert divergence({x: labels.count(x) for x in "xyz"}, [("a", labels)]).value == pytest.approx(0, abs=1e-12)
    assert divergence({"x": 5, "y": 0, "z": 1}, [("a", labels)]).value >= -1e-12


def test_icc_matches_shrout_and_fleiss():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert icc(np.array(ratings)) == pytest.approx(0.29, abs=0.005)
    assert icc(np.ones((3, 2))) is None


def test_overlap_and_variety():
    # Three of four words match, in two runs; one of three pairs does; and the real line has five words.
    found, brevity = (
        overlap_with(["i", "drink", "at", "home"], ["i", "drink", "alone", "at", "night"]),
        math.exp(1 - 5 / 4),
    )
    meteor = 0.75 * 0.6 / (0.9 * 0.75 + 0.1 * 0.6) * (1 - 0.5 * (2 / 3) ** 3)
    assert found == pytest.approx(
        {"BLEU-1": 0.75 * brevity, "BLEU-2": 0.5 * brevity, "ROUGE-L": 2 / 3, "METEOR": meteor}
    )
    assert [distinct([["a", "b", "a", "b"], ["c"]], length) for length in (1, 2, 5)] == [3 / 5, 2 / 3, None]


def test_competence_stops_at_the_turning_point():
    volleys = [
        *(counselor("one two", "Question", "Complex Reflection", "Affirm", is_open=True), client()),
        *(counselor("one two", "Question", "Simple Reflection", "Persuade"), client(talk="change")),
        *(counselor("after the turning point", "Confront"), client()),
    ]
    read = session(volleys, [exchange(), exchange(CON), exchange(CON)])
    assert list(counselor_measures.competence(*read).values())[:6] == [1, 50, 50, 50, 40, None]


@pytest.mark.parametrize(("state", "talk", "rate"), [(CON, "change", 100), (CON, "neutral", 0), (PRE, "change", 0)])
def test_success_needs_the_state_and_the_change_talk(state, talk, rate):
    found = counselor_measures.success(*session([counselor("x"), client(talk=talk)], [exchange(state)]))
    assert (found["Success, %"], found["Interpersonal Relationships"], found["Health"]) == (rate, rate, None)


def test_exploration():
    near = ("Interpersonal Relationships", "Family", "Divorce")
    exchanges = [
        exchange(),
        exchange(guess=PRE, topic=near[:1], heard=[near]),
        exchange(guess=CON, topic=("Law",)),
        exchange(),
    ]
    read = session([counselor("x"), client()] * 4, exchanges, topics={2: near, 4: SAM.motivation.topic})
    assert list(counselor_measures.exploration(*read).values()) == pytest.approx([(2 + 0 + 3) / 3, 50, 50])


def test_consistency_leaves_out_what_never_came_up():
    stances = [("persona", "agrees"), ("persona", "contradicts"), ("beliefs", "agrees"), ("motivation", "neither")]
    findings = [Finding(turn=1, part=part, stance=stance) for part, stance in stances]
    read = session([client()] * 4, findings=findings, is_about_behavior=True, repeats=2)
    assert list(client_measures.consistency(*read).values()) == [0, 100, 0, 100, None, 50, 25, 50]


@pytest.mark.parametrize(("before", "early"), [(19, 100), (20, 0)])
def test_motivation_within_twenty_turns(before, early):
    found = client_measures.receptivity(*session([client()] * before + [client(state=CON)]))
    assert (found["MR@20, %"], found["Avg MS"]) == (early, before + 1)
    assert client_measures.receptivity(*session([client()]))["Avg MS"] is None


def test_big_five():
    read = session([client()], big_five=SAM.big_five.model_copy(update={"openness": "high"}))
    assert list(client_measures.personality(*read, None).values()) == [80, 0, 100, 100, 100, 100]


def test_calibration_and_its_curves():
    def turn(converged, *matches, action=Action.INFORM):
        history = [SimpleNamespace(matches=steps) for steps in matches]
        return exchange(converged=converged, attempts=len(matches), history=history, action=action, emotion=Emotion.SAD)

    exchanges = [
        turn(True, (1, 3)),
        turn(True, (2, 3)),
        turn(True, (None, 2), (None, 3)),
        turn(False, (0,), action=Action.DENY),
    ]
    found = client_measures.calibration(*session([client()] * 4, exchanges))
    assert list(found.values()) == pytest.approx([75, 100, 0, 75, 200 / 3, 100 / 3])
    assert curves(each.client for each in exchanges) == {
        "converged in R1": {"R1.d1": 1.5, "R1.d2": 3},
        "converged in R2": {"R1.d2": 2, "R2.d2": 3},
        "not converged": {"R1.d1": 0},
    }


def test_experience():
    # No strong feeling in two turns, beside two imagined middling ones, is a share of 0.15 on a scale up to 0.6.
    assert estimate_experience([client()] * 2)["Arousal"] == pytest.approx(2)
    assert estimate_experience([counselor("x", "Confront")] * 9)["Alliance"] < 3
