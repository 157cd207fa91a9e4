"""Feedback, hints, going back, the debrief, progress and a trainer's own cases."""

import csv
import json

import pytest
from scripted import ScriptedModel, json_lines

from offline_mi import debrief, hint, load_profile, practice, progress
from offline_mi.session.history import copies_of, read_saved
from offline_mi.teaching.cases import draft_profile
from offline_mi.teaching.feedback import Tip, feedback_for
from offline_mi.vocabulary.dialogue import client_says, counselor_says
from offline_mi.vocabulary.errors import InputError

FLAT = "It's about the same as it has been."
QUESTIONS = ["How many do you have?", "Do you drink at work?", "Where do you buy it?"]
FOUND = "You miss being close to your daughter and reading her bedtime stories."


def session_with(*messages, **options):
    model = ScriptedModel(FLAT, clause=["To you, it's nothing new."], open_question=["What matters to you?"])
    session = practice("p12", seed=1, load=lambda *_: model, **options)
    for message in messages:
        session.say(message)
    return session, model


@pytest.mark.parametrize(
    ("before", "messages", "what", "tip"),
    [
        (FLAT, ["What would you like to be different?"], "open question", None),
        (FLAT, ["It sounds like you feel nothing has changed."], "reflection", None),
        (FLAT, ["You should cut down, and try going for a run instead."], "without permission", Tip.PERSUADED),
        (FLAT, ["You're lying to yourself. You're an alcoholic and you know it."], "confrontation", Tip.CONFRONTED),
        (FLAT, QUESTIONS[:2], "closed question", None),
        (FLAT, QUESTIONS, "question", Tip.QUESTIONS_IN_A_ROW),
        (
            "I really want to stop, because it's hurting my kids.",
            QUESTIONS[1:2],
            "closed question",
            Tip.MISSED_CHANGE_TALK,
        ),
    ],
)
def test_a_turn_is_named_and_draws_a_tip_only_when_it_matters(network, before, messages, what, tip):
    feedback = feedback_for(
        network, [turn for text in messages for turn in (client_says(before), counselor_says(text))]
    )
    assert what in feedback.what and feedback.kind is tip


def test_a_hint_is_written_without_the_profile_and_changes_nothing():
    session, model = session_with("Hello.")
    del model.written[:]
    found = hint(session)
    assert found.text.startswith("To you") and found.why and len(session.exchanges) == 1
    assert model.prompts("clause") and not any("Lily" in prompt for prompt in model.prompts("clause"))
    with pytest.raises(InputError, match="no hints in a test"):
        hint(session_with(test=True)[0])


def test_going_back_restores_the_client_and_keeps_the_first_try():
    session, _ = session_with("Hello.", FOUND, "Go on.")
    with session.branch(2) as again:
        assert again.say("How is work?").state == "Precontemplation"
    assert [len(read_saved(each.id).exchanges) for each in (session, again)] == [3, 2]
    assert [each.messages for each in progress()] == [3] and copies_of(session.id) == [again.id]
    with pytest.raises(InputError, match="no message 4"):
        session.branch(4)


def test_difficulty_sets_receptivity():
    assert [session_with(difficulty=level)[0].profile.receptivity for level in ("easy", "hard", None)] == [5, 1, 3]


def test_the_debrief_finds_the_best_moment_and_those_to_redo():
    session, _ = session_with("Hello.", "You should stop drinking.", "Sorry, that was out of line.", FOUND, *QUESTIONS)
    found = debrief(session)
    assert (found.best.number, found.nearness) == (4, "You found it, with message 4.")
    assert found.redo[0].number == 2 and all(moment.better.text for moment in found.redo) and len(found.redo) == 3
    assert [step.state.stage for step in found.timeline] == [0, 0, 0, 1, 1, 1, 1]


def test_learners_do_not_mix(run):
    for learner in ("Ana", " ana ", "Ben", None):
        session_with(*QUESTIONS[:2], "It sounds like you feel nothing has changed.", learner=learner)
    assert [len(progress(name)) for name in ("ANA", "Ben", None)] == [2, 1, 1]
    assert progress("Ben")[0].reflections_to_questions == 0.5
    assert [len(json.loads(run("sessions", "list", "--json", *more).stdout)) for more in ([], ["--all"])] == [1, 4]


def test_a_class_is_gathered_from_its_files_and_names_stay_text(run, tmp_path):
    (folder := tmp_path / "class").mkdir()
    for number, learner in enumerate(("=1+1", "</script><b>Ben")):
        (folder / f"{number}.html").write_bytes(
            page := debrief(session_with("Hello <i>you</i>.", learner=learner)[0]).as_html()
        )
        assert b"<i>" not in page and b"<b>Ben" not in page
    run("sessions", "progress", "--learner", "=1+1", "--report", folder / "again.html")
    run("sessions", "gather", folder, "--spreadsheet", tmp_path / "class.csv")
    rows = csv.DictReader((tmp_path / "class.csv").read_text("utf-8-sig").splitlines())
    assert [row["learner"] for row in rows] == ["</script><b>Ben", "'=1+1"]
    (folder / "other.html").write_text("<p>Hello")
    assert (
        "other.html is not a debrief" in run("sessions", "gather", folder, "--spreadsheet", tmp_path / "x.csv").stderr
    )


def test_the_terminal_gives_feedback_unless_it_is_a_test(run, small_model):
    typed = "What brings you here?\nDo you drink at work?\n/hint\n/back 2\n/debrief\n"
    chat, test = (
        run("chat", "--profile", "p12", "--model", small_model, "--seed", 1, *more, input=typed)
        for more in ([], ["--test"])
    )
    assert all(part in chat.stderr for part in ("1. open question", "CAMI would say", "The first try is kept"))
    assert "open question" not in test.stderr and "CAMI would say" not in test.stderr
    assert all("bedtime stories" in each.stdout and "closed question" not in each.stdout for each in (chat, test))
    assert len(json_lines(run("chat", "--profile", "p12", "--model", small_model, "--json", input=typed).stdout)) == 2


def test_a_profile_is_drafted_from_a_paragraph():
    said = {"persona": ["You drive a bus."], "motivation": "You fear the debt on your credit cards."}
    draft = {
        "name": "Dana",
        "age": "",
        "habit_as_one_noun": "gambling",
        "goal": "stopping",
        "voice": "You mumble.",
        "receptivity": 2,
    }
    lists = {"persona": said["persona"] * 3, "beliefs": ["You believe you will win."], "plans": ["You could stop."]}
    profile = draft_profile(ScriptedModel(profile=[json.dumps(draft | said | lists)]), "Dana gambles.", 0)
    assert (profile.id, profile.age, profile.motivation.topic[-1], profile.credit) == (
        "dana",
        None,
        "Debt",
        "model-written",
    )


def test_a_profile_is_made_from_answers(run, tmp_path):
    answers = "Dana\nsmoking\nquitting\n2\nYou drive a bus.\n\nYou fear lung cancer.\n\nYou could use patches.\n\n"
    run("profiles", "new", "--out", tmp_path / "dana.toml", input=answers)
    profile = load_profile(tmp_path / "dana.toml")
    assert (profile.receptivity, profile.motivation.topic[-1], len(profile.plans)) == (2, "Lung Cancer", 1)
