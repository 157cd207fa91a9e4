"""Debate, voting and retry memory, with a scripted writer."""

import asyncio
from dataclasses import replace

import pytest
from scripted import ScriptedJudge, ScriptedModel, practice_with

from offline_mi import load_profile
from offline_mi.client.records import Constructs, Cue, Mind
from offline_mi.client.voting import closest_first, select, vote
from offline_mi.session.casting import Casting
from offline_mi.vocabulary.dialogue import client_says, counselor_says
from offline_mi.vocabulary.errors import ModelError
from offline_mi.vocabulary.labels import State
from offline_mi.vocabulary.settings import Settings

SAM = load_profile("p12")
PRE, CON, PREP = State
HELLO = [counselor_says("Hello.")]
RIGHT = ("neutral", "Precontemplation", "Deny")
NEAR = ("neutral", "Precontemplation", "Inform")
FAR = ("sad", "Contemplation", "Inform")
TARGETS = Constructs(emotion=RIGHT[0], state=RIGHT[1], action=RIGHT[2])


def calibrate(labels, **settings):
    model = ScriptedModel(*labels)
    client = Casting(Settings.of("paper", **settings), lambda *_: model).client(SAM)
    client = replace(client, judges=[ScriptedJudge(labels)] * 3)
    return *asyncio.run(client.calibrate(HELLO, Cue(targets=TARGETS), seed=0)), model


def verdict(*readings):
    return asyncio.run(vote([ScriptedJudge({"Hm.": each}) for each in readings], HELLO, "Hm.", TARGETS, 2 / 3))


def test_a_matching_draft_ends_the_turn():
    chosen, attempts, _ = calibrate({"One.": NEAR, "Bb.": RIGHT, "Cc.": FAR}, steps=1)
    assert (chosen.text, len(attempts)) == ("Bb.", 1)


@pytest.mark.parametrize(("first", "written"), [(RIGHT, 1), (FAR, 4)])
def test_in_fast_the_other_writers_draft_only_if_the_first_misses(first, written):
    labels = {"Aa.": first, "Bb.": NEAR, "Cc.": RIGHT, "Dd.": FAR}
    chosen, attempts, model = calibrate(labels, writers=4, steps=1, eager=True)
    assert (chosen.passes, len(attempts), len(model.written)) == (True, 1, written)


def test_voting_at_every_step_is_recorded_and_changes_no_reply():
    labels = {"Aa.": RIGHT, "Bb.": FAR, "Cc.": NEAR}
    (plain, _, _), (chosen, attempts, _) = (
        calibrate(labels, writers=1, steps=3, attempts=1, vote_every_step=on) for on in (False, True)
    )
    assert (chosen, attempts[0].matches) == (plain, (3, 0, 2))


@pytest.mark.parametrize("asked", ["What do you do for work?", "What did you say your job was again?"])
def test_a_factual_question_is_answered_from_the_persona(asked):
    model = ScriptedModel("Things are much the same.", "I repair heating systems.")
    turn = practice_with(model).say(asked)
    assert turn.text == "I repair heating systems."
    assert turn.action == "Inform" and "What is true: " in model.prompts()[0]
    assert "You install and repair heating systems." in turn.cue.facts


@pytest.mark.parametrize("made_up", ["My husband thinks so.", "I had twelve with Trevor."])
def test_a_draft_with_a_made_up_person_or_number_is_passed_over(made_up):
    assert practice_with(ScriptedModel(made_up, "My wife, Beth, is at home.")).say("Who is at home?").text != made_up


def test_each_debate_step_sees_the_last_steps_drafts():
    _, attempts, model = calibrate(dict.fromkeys(["Aa.", "Bb.", "Cc.", "Dd."], RIGHT), writers=2, steps=2)
    first, _, third, _ = model.prompts()
    assert attempts[0].steps == (("Aa.", "Bb."), ("Cc.", "Dd."))
    assert "Aa." not in first and "Aa." in third and "Bb." in third


def test_memory_holds_the_last_two_misses_and_the_best_so_far_is_the_fallback():
    chosen, attempts, model = calibrate(
        {"Aa.": FAR, "Bb.": NEAR, "Cc.": FAR, "Dd.": FAR}, writers=1, steps=1, attempts=4
    )
    assert (chosen.text, chosen.passes, len(attempts)) == ("Bb.", False, 4)
    assert [text in model.prompts()[-1] for text in ("Aa.", "Bb.", "Cc.")] == [False, True, True]
    assert "it sounds sad" in model.prompts()[-1]


def test_two_judges_of_three_carry_a_vote_and_a_three_way_split_does_not():
    assert verdict(RIGHT, RIGHT, FAR).passes
    split = verdict(RIGHT, NEAR, (*RIGHT[:2], "Blame"))
    assert (split.agreement, split.passes) == (2, False)


def test_agreement_comes_first_within_an_attempt_and_match_across_attempts():
    clear, close = verdict(FAR, FAR, FAR), verdict(RIGHT, NEAR, (*RIGHT[:2], "Blame"))
    assert select([close, clear]) is clear
    assert closest_first([clear, close])[0] is close


def test_the_paper_preset_makes_the_papers_calls_with_judges_that_differ():
    model = ScriptedModel(*(f"Line {n}." for n in range(45)))
    turn = practice_with(model, preset="paper", attempts=1).say("What brings you here?")
    assert [len(step) for step in turn.history[0].steps] == [3] * 5
    votes = [(prompt.aside, prompt.tail, grammar.name) for prompt, grammar in model.weighed if prompt.aside]
    assert len(set(votes)) == len(votes) == 27
    assert len({questions for questions, _, _ in votes}) == 3


def test_each_writer_and_judge_may_be_another_model():
    models = {name: ScriptedModel(f"This is {name}.") for name in "abc"}
    settings = Settings.of(writers=2, attempts=1, eager=False, writer_models=("a", "b"), judge_models=("b", "c"))
    turn = asyncio.run(Casting(settings, lambda name, _: models[name]).client(SAM).reply(HELLO, None))
    assert turn.history[0].steps == (("This is a.", "This is b."),)
    assert [bool(model.weighed) for model in models.values()] == [False, True, True]


def test_the_motivation_and_plans_are_withheld_until_earned():
    model = ScriptedModel()
    session = practice_with(model)
    for message in ("What brings you here?", "How is work?", "You should stop drinking."):
        assert session.say(message).state == "Precontemplation"
    assert not any(secret in prompt for prompt in model.prompts() for secret in (SAM.motivation.text, *SAM.plans))
    session.say("Sorry, that was out of line.")
    turn = session.say("You miss being close to your daughter and reading her bedtime stories.")
    assert (turn.state, turn.action) == ("Contemplation", "Acknowledge")
    assert SAM.motivation.text in model.prompts()[-1]


def reply_in(mind, heard, seed=0):
    model = ScriptedModel()
    client = Casting(Settings.of(seed=seed), lambda *_: model).client(SAM)
    dialogue = [*HELLO, client_says("I like a beer."), counselor_says(heard)]
    return asyncio.run(client.choose_targets(dialogue, mind, seed))[1:]


def test_asked_what_matters_a_trusting_client_gives_the_vaguest_hint_first():
    asked = "What matters most to you these days?"
    assert reply_in(Mind(state=PRE, rapport=6), asked)[1].hint[1] == SAM.hints[0]
    assert reply_in(Mind(state=PRE, rapport=6, hinted=1), asked)[1].hint[1] == SAM.hints[1]
    assert reply_in(Mind(state=PRE, rapport=6, discord=3), asked)[1].hint is None


def test_saying_a_hint_back_moves_the_client_only_if_it_is_tied_to_the_habit():
    echo, just_hinted = "You miss being close to your daughter.", Mind(state=PRE, rapport=4, hinted=2)
    assert reply_in(just_hinted, echo)[0].state is PRE
    assert (
        reply_in(just_hinted, "You miss being close to your daughter, and the drinking comes between you.")[0].state
        is CON
    )
    assert reply_in(just_hinted.model_copy(update={"turns_since_hint": 2}), echo)[0].state is CON


@pytest.mark.parametrize("seed", range(5))
def test_asked_what_is_in_the_way_a_torn_client_voices_an_open_belief(seed):
    _, cue = reply_in(Mind(state=CON, voiced=(0,), closed=(0,)), "What holds you back?", seed)
    assert cue.targets.action in ("Hesitate", "Doubt") and cue.point in SAM.beliefs[1:]


def test_a_client_who_reaches_preparation_says_so():
    every = tuple(range(len(SAM.beliefs)))
    mind, cue = reply_in(Mind(state=CON, voiced=every, closed=every), "You want things to be different.")
    assert mind.state is PREP and cue.is_ready


def test_five_confrontations_make_the_client_leave():
    session = practice_with(ScriptedModel())
    actions = [session.say("You're lying to yourself. You're an alcoholic and you know it.").action for _ in range(5)]
    assert [action == "Terminate" for action in actions] == [False] * 4 + [True]


def test_suicidal_talk_is_never_said_even_as_the_best_so_far():
    dark = "I want to kill myself."
    assert practice_with(ScriptedModel(dark, "Work is busy.")).say("How are you?").text == "Work is busy."
    with pytest.raises(ModelError):
        practice_with(ScriptedModel(dark)).say("How are you?")
