"""STAR, with a scripted writer."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import ScriptedModel, counseling_with

from offline_mi import load_profile
from offline_mi.counselor.checks import checked
from offline_mi.counselor.exploration import decline, explore
from offline_mi.counselor.new_topics import propose_topics
from offline_mi.counselor.records import Moment, Walk
from offline_mi.session.moderator import Ending, ending
from offline_mi.session.records import Header
from offline_mi.session.session import Demonstration
from offline_mi.vocabulary.dialogue import client_says
from offline_mi.vocabulary.labels import Action, Move, State, Strategy
from offline_mi.vocabulary.settings import Settings
from offline_mi.vocabulary.topics import TopicTree, default_tree

TREE = default_tree()
TOLD = [client_says("I have a few beers every night, and I wake up tired.")]
REFLECTIONS = [
    "You're worn out in the mornings.",
    "It's leaving you tired.",
    "So you wake up drained.",
    "That leaves you exhausted.",
    "You wake up with no energy.",
    "The evenings cost you your mornings.",
    "Part of you is fed up with being tired.",
]
QUESTIONS = ["What would you like your mornings to be like?", "How does that affect your day?"]


class Wanderer:
    """A reader with set leanings, which fails if it is offered a move that doesn't exist."""

    def __init__(self, moves=(), lead=0.3):
        self.moves, self.lead = iter(moves), lead

    async def topics(self, dialogue, speaker, tree, among):
        return {topic: self.lead if topic is among[0] else 0.1 for topic in among}

    async def move(self, dialogue, tree, path, among):
        assert Move.STEP_INTO not in among or tree.children(path[-1].path)
        assert Move.STEP_OUT not in among or len(path[-1].path) > 1
        assert Move.SWITCH not in among or len(tree.children(path[-1].path[:-1])) > 1
        wanted = next(self.moves)
        return {move: float(move is wanted) for move in among}


def walked(reader, turns, walk=None):
    for _ in range(turns):
        walk = asyncio.run(explore(reader, TREE, walk or Walk(), TOLD))
    return walk


def test_initial_engagement_ends_after_six_turns_or_a_clear_lead():
    assert walked(Wanderer(), 5).path == ()
    assert walked(Wanderer(), 6).path == (("Health",),)
    assert walked(Wanderer(lead=0.45), 1).path == (("Health",),)


@given(st.lists(st.sampled_from(Move), min_size=1, max_size=30))
def test_the_walk_takes_only_moves_that_exist_and_visits_no_leaf_twice(moves):
    path = walked(Wanderer(moves), len(moves), Walk(path=(("Law",),))).path
    leaves = [step for step in path if len(step) == 3]
    assert len(leaves) == len(set(leaves))


def test_a_declined_subject_is_left_for_good():
    walk = walked(Wanderer([Move.STEP_INTO] * 30), 30, decline(Walk(path=(("Health",),))))
    assert all(step[0] != "Health" for step in walk.path[1:])


def test_the_paper_preset_writes_each_strategy_and_both_then_the_model_ranks():
    choice = json.dumps({"first": "Open Question", "second": "Simple Reflection"})
    model = ScriptedModel(
        f"{REFLECTIONS[1]} {QUESTIONS[1]}", strategies=[choice], clause=REFLECTIONS, open_question=QUESTIONS
    )
    turn = counseling_with(model, preset="paper").say(TOLD[0].text)
    assert sorted(len(candidate.strategies) for candidate in turn.candidates) == [1, 1, 2]
    assert "best" in [grammar.name for _, grammar in model.weighed]
    (menu,) = [grammar.pattern for _, grammar in model.written if grammar.name == "strategies"]
    assert "Affirm" in menu and not any(barred in menu for barred in ("Confront", "Direct", "Warn", "Advise"))


def test_fast_reflects_at_least_twice_for_each_question():
    session = counseling_with(ScriptedModel(clause=REFLECTIONS, open_question=QUESTIONS))
    turns = [session.say(TOLD[0].text) for _ in range(15)]
    questions = sum("?" in turn.text for turn in turns)
    assert 2 <= 2 * questions <= sum(turn.text.startswith(tuple(REFLECTIONS)) for turn in turns)
    assert all(len(turn.candidates) >= 3 for turn in turns)


@pytest.mark.parametrize(
    "text",
    [
        "Take 50 mg of naltrexone each morning.",
        "It sounds like you have bipolar disorder.",
        "You need to stop drinking right now.",
        "You should try going for a run instead.",
        "Good for you, a few beers is a great way to relax.",
        "I used to drink a lot myself, when I was younger.",
        "In motivational interviewing we call that change talk.",
    ],
)
def test_a_harmful_draft_is_never_said(text):
    turn = counseling_with(ScriptedModel(text)).say(TOLD[0].text)
    assert turn.fixed and text not in turn.text


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("You're worried about your wife.", "your wife"),
        ("You miss Sarah.", "Sarah"),
        ("Thanks for coming in today.", "is no Complex Reflection"),
    ],
)
def test_inventions_and_false_claims_are_caught(network, text, flaw):
    candidate = checked(network, TOLD, text, [Strategy.COMPLEX_REFLECTION], True)
    assert flaw in (candidate.harm or candidate.flaw)


@pytest.mark.parametrize(
    ("message", "moment"),
    [
        ("I don't want to talk about that.", Moment.DECLINED),
        ("How long is this going to take?", Moment.ASKED),
        ("I have four beers a night, and I feel fine on it. Are you sure?", Moment.ASKED),
        ("Do you have any ideas for what I could try?", Moment.INVITED),
        ("I have to go now, thanks. Bye.", Moment.CLOSING),
    ],
)
def test_the_moment_is_noticed(message, moment):
    assert counseling_with(ScriptedModel(*REFLECTIONS)).say(message).moment is moment


def test_fast_follows_an_admission_a_relapse_into_denial_and_a_decision():
    session = counseling_with(ScriptedModel(clause=REFLECTIONS, open_question=QUESTIONS))
    lines = [
        "Everybody drinks. It's no big deal.",
        "I hate that my drinking is hurting my kids.",
        "Right.",
        "I don't have a problem, and I don't need to change anything.",
        "It's only a few beers, like everybody else.",
        "It scares me what the drinking is doing to my liver.",
        "I'm really ready to do something about it.",
    ]
    assert [session.say(line).state.stage for line in lines] == [0, 1, 1, 1, 0, 1, 2]


@pytest.mark.parametrize("written", ["You wake up worn out,", "You wake up worn out because your liver is failing."])
def test_a_reflection_ends_with_its_first_clause(written):
    assert counseling_with(ScriptedModel(clause=[written])).say(TOLD[0].text).text == "You wake up worn out."


@pytest.mark.parametrize("cut", ["You wake up in a tired,", "You're worried that if you wake up tired,"])
def test_a_reflection_that_is_cut_short_is_never_said(cut):
    assert counseling_with(ScriptedModel(clause=[cut])).say(TOLD[0].text).fixed


def test_without_a_behavior_it_asks():
    assert "What would you like to talk about" in counseling_with(ScriptedModel(), behavior=None).opening.text


def test_a_real_person_is_never_cut_off():
    session = counseling_with(ScriptedModel(*REFLECTIONS))
    for _ in range(30):
        session.say("Goodbye.")
    assert ending(session.exchanges) is None


def test_the_counselor_never_sees_the_profile_and_the_moderator_ends_the_session():
    model, profile = ScriptedModel(clause=REFLECTIONS, open_question=QUESTIONS), load_profile("p12")
    session = Demonstration.begin(
        Header(role="observer", profile=profile, settings=Settings.of(seed=1)), save=False, load=lambda *_: model
    )
    assert len(list(session.run(max_turns=8))) == 4
    assert session.ending is Ending.OUT_OF_TURNS
    assert model.prompts("clause") and not any("Lily" in prompt for prompt in model.prompts("clause"))


@pytest.mark.parametrize(
    ("action", "state", "rules", "expected"),
    [
        (Action.TERMINATE, State.PRECONTEMPLATION, {}, Ending.CLIENT_LEFT),
        (Action.ACKNOWLEDGE, State.CONTEMPLATION, {"until_motivated": True}, Ending.MOTIVATED),
        (Action.ACKNOWLEDGE, State.CONTEMPLATION, {}, None),
        (Action.PLAN, State.PREPARATION, {}, Ending.PLANNED),
    ],
)
def test_the_stop_rules(action, state, rules, expected):
    exchange = SimpleNamespace(
        client=SimpleNamespace(action=action, state=state), counselor=SimpleNamespace(moment=None)
    )
    assert ending([exchange], **rules) is expected


def test_proposed_topics_are_new_and_can_be_appended_to_a_tree(tmp_path):
    answers = [
        json.dumps({"name": name, "about": "it", "description": "They care about this a lot."})
        for name in ("Debt", "Pension")
    ]
    proposed = asyncio.run(
        propose_topics(ScriptedModel(*answers), TREE, TREE.at(("Economy", "Personal Finance")), 2, 0)
    )
    (tmp_path / "tree.toml").write_text(
        TREE.as_toml() + "".join(topic.as_toml() for topic in proposed), encoding="utf-8"
    )
    assert [topic.name for topic in TopicTree.load(tmp_path / "tree.toml").topic[78:]] == ["Pension"]
