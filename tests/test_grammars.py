import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_mi.engine.grammar import json_grammar, speech_grammar
from offline_mi.readers.schemas import SCHEMAS, schema_file
from offline_mi.vocabulary.labels import Action
from offline_mi.vocabulary.locations import BUNDLED


def allows(name, text):
    grammar = speech_grammar(name)
    state = grammar.after(grammar.start, text.encode())
    return state is not None and grammar.accepts(state)


def test_the_files_are_the_schemas():
    files = {path.stem: path.read_text() for path in (BUNDLED / "grammars").glob("*.json")}
    assert files == {name: schema_file(name) for name in SCHEMAS}


@given(st.sets(st.sampled_from(Action), min_size=1))
def test_a_narrowed_grammar_has_just_those_labels(actions):
    texts = json_grammar("action", action=sorted(actions)).texts
    assert {SCHEMAS["action"].model_validate_json(text).action for text in texts} == actions


@pytest.mark.parametrize("text", ["I'm fine. Really, I am!", "Dr. Lee sent me at 9:30.", "Two hours.", "José knows?"])
def test_speech_takes_whole_sentences(text):
    assert allows("speech", text)


@pytest.mark.parametrize(
    "text", ['"Fine."', "Fine.\nCounselor: Good.", "(sighs) Fine.", "*Fine.*", "I was going to", "I saw Dr."]
)
def test_speech_refuses_markup_other_speakers_and_fragments(text):
    assert not allows("speech", text)


def test_a_reflection_cannot_ask_and_an_open_question_cannot_be_closed():
    assert allows("statement", "You are tired.") and not allows("statement", "You are tired?")
    assert allows("open_question", "What matters most?")
    assert not allows("open_question", "Do you drink?") and not allows("open_question", "How much do you drink?")


def test_a_brief_turn_assents():
    assert allows("brief", "Yeah, it is.") and not allows("brief", "No, I don't.")
