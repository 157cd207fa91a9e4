"""Each baseline and ablation is what its paper says it is."""

import asyncio
import json

import pytest
from scripted import ScriptedModel

from offline_mi import counsel, load_profile
from offline_mi.counselor.baselines import induce, teachable_moments
from offline_mi.counselor.records import Walk
from offline_mi.counselor.search import search
from offline_mi.session.records import Header
from offline_mi.session.session import Demonstration
from offline_mi.vocabulary.dialogue import client_says, counselor_says
from offline_mi.vocabulary.errors import InputError
from offline_mi.vocabulary.methods import Star
from offline_mi.vocabulary.settings import Settings
from offline_mi.vocabulary.topics import default_tree

REFERENCE = (
    counselor_says("How are the evenings going for you?"),
    client_says("They drift by in the garage, mostly."),
    counselor_says("What do you enjoy about being out there?"),
    client_says("The quiet."),
)
SAM = load_profile("p12").model_copy(update={"reference": REFERENCE})
PARTS = {
    "persona": SAM.persona[0],
    "secrets": SAM.motivation.text,
    "actions": "- Deny:",
    "reference": "garage",
    "traits": "talkative",
    "direction": "Direction:",
}


def played(turns=2, **settings):
    model = ScriptedModel(*(f"It's only a few beers{', really' * n}." for n in range(5)))
    header = Header(role="observer", profile=SAM, settings=Settings.of(seed=1, **settings))
    session = Demonstration.begin(header, save=False, load=lambda *_: model)
    return list(session.run(max_turns=turns)), model


@pytest.mark.parametrize(
    ("client", "told"),
    [
        ("Base", ""),
        ("Example-Based", "reference"),
        ("profile", "persona secrets"),
        ("ProAct", "persona secrets actions"),
        ("Pro+Dial", "persona secrets actions reference"),
        ("CSF", "persona direction"),
        ("cami", "persona direction"),
    ],
)
def test_a_baseline_client_writes_one_draft_from_what_it_is_told(client, told):
    (exchange,), model = played(client=client, writers=8)
    (prompt,) = model.prompts()
    assert {name for name, text in PARTS.items() if text in prompt} == set(told.split())
    assert exchange.client.converged is None


def test_schedule_st_changes_state_after_every_ten_turns():
    exchanges, _ = played(22, client="schedule-st", counselor="base")
    assert [exchange.client.state.stage for exchange in exchanges] == [0] * 5 + [1] * 5 + [2]


@pytest.mark.parametrize(
    ("client", "drafts", "votes", "remembers"),
    [
        ("masc", 15, True, True),
        ("masc-no-debate", 1, True, True),
        ("masc-no-voting", 15, False, False),
        ("masc-no-memory", 15, True, False),
    ],
)
def test_each_ablation_drops_its_stage(client, drafts, votes, remembers):
    (exchange,), model = played(preset="paper", client=client)
    first = exchange.client.history[0]
    assert (sum(map(len, first.steps)), bool(first.verdicts)) == (drafts, votes)
    assert any("was wrong" in prompt for prompt in model.prompts()) == remembers


@pytest.mark.parametrize(
    ("counselor", "has"),
    [
        ("base", ""),
        ("diir", "rule"),
        ("cos", "candidates"),
        ("cami-te", "candidates state"),
        ("cami", "candidates state topic"),
    ],
)
def test_a_counselor_has_only_its_own_stages(counselor, has):
    turns = [exchange.counselor for exchange in played(16, counselor=counselor, client="csf")[0]]
    assert {name for name in ("rule", "candidates", "state", "topic") if any(getattr(t, name) for t in turns)} == set(
        has.split()
    )


@pytest.mark.parametrize(("counselor", "hears_the_real_client"), [("replay", False), ("shared", True)])
def test_a_replay_says_the_real_turns_and_ends_with_them(counselor, hears_the_real_client):
    exchanges, model = played(50, counselor=counselor, client="csf")
    assert [exchange.counselor.text for exchange in exchanges] == [turn.text for turn in REFERENCE[::2]]
    assert ("garage" in model.prompts()[-1]) == hears_the_real_client


def test_an_unchecked_counselor_never_meets_a_real_person():
    with pytest.raises(InputError, match="studies only"):
        counsel("smoking", counselor="base", load=lambda *_: ScriptedModel())


@pytest.mark.parametrize(("student", "kept"), [("What do you like about it?", 1), ("Okay, thanks.", 0)])
def test_an_induced_rule_is_kept_only_if_following_it_does_as_the_expert_did(network, student, kept):
    model = ScriptedModel(student, rule=[json.dumps({"when": "the client is vague", "then": "ask what they enjoy"})])
    assert len(asyncio.run(induce(model, network, teachable_moments(REFERENCE), 0))) == kept


def test_the_search_follows_what_the_client_cares_about_and_drops_what_was_declined(network):
    said = ["There's nothing wrong with my health.", "What I really worry about is all the debt on my credit cards."]
    dialogue = [turn for text in said for turn in (counselor_says("Go on."), client_says(text))]
    walk, clue = search(network, default_tree(), Walk(), dialogue)
    assert (walk.path[-1][-1], clue.said, clue.is_fresh) == ("Debt", said[1], True)
    assert (
        search(network, default_tree(), Walk(declined=(("Economy",),), turns_engaging=5), dialogue)[0].path[-1][0]
        != "Economy"
    )


def test_the_counselors_settings_in_the_first_saved_sessions_still_load():
    assert Star.model_validate({"narrow_strategies": True, "drafts": 4, "moves_per_turn": 3}) == Settings.of().star
