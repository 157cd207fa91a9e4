"""Whatever is in a file, the readers that we wrote give a result or a clear error."""

from contextlib import suppress
from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_mi import load_profile
from offline_mi.transcripts.files import recordings_in
from offline_mi.transcripts.roles import with_roles
from offline_mi.vocabulary.errors import InputError
from offline_mi.vocabulary.profile_files import as_toml, profiles_in

SAM = load_profile("p12")
SHEET = "My case\n\nBehavior;smoking\ngoal;quitting\npersona;You drive.;You sing.\n"
SHEET += ";You cook.\nmotivation;You cough.\ntopic;COPD\nreceptivity;2\n"
TRANSCRIPTS = {
    "a.txt": "T: Hello?\nC: Hi.\n\n[Dana Lee] 14:02:31\nMore.\nSpeaker 1  53:33\nYes.\n",
    "a.vtt": "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\n<v Counselor>Hello?</v>\n\n"
    "00:02.000 --> 00:03.000\nClient: Hi.\n",
    "a.csv": 'session,volley,speaker,text,miti_codes,format\n1,1,counselor,"Hello, you?",Q,1\n1,2,client,Hi.,,1\n',
    "a.json": '{"segments": [{"speaker": "T", "text": "Hello?", "start": 0}, {"speaker": "C", "text": "Hi."}]}',
}
PROFILES = {
    "a.toml": as_toml(SAM),
    "a.json": SAM.model_dump_json(),
    "a.csv": SHEET,
    "a.jsonl": '{"topic": "less", "Behavior": "smoking", "Personas": ["You sing."], "suggestibilities": [3], '
    '"Motivation": ["Flu", "Diseases", "Health", "You cough."], "speakers": ["client"], "utterances": ["Hi."]}',
}
PIECES = [*'\n\r\t\0",;:|[]{}<>=\\ \ufeff', "null", "1e999", "NaN", "-1", "[]", "{}", "-->", "\\ud800", "9" * 5000, ""]


@st.composite
def damaged(draw, samples):
    name, text = draw(st.sampled_from(sorted(samples.items())))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 12)) :]
    return PurePath(name), text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-16"])))


@settings(max_examples=400)
@given(damaged(TRANSCRIPTS))
def test_a_damaged_transcript(file):
    with suppress(InputError):
        for recording in recordings_in(*file):
            assert all(turn.text and "\n" not in turn.text for turn in with_roles(recording, "a", [], []).volleys)


@settings(max_examples=400)
@given(damaged(PROFILES))
def test_a_damaged_profile(file):
    with suppress(InputError):
        for profile in profiles_in(*file):
            assert profiles_in(PurePath("a.toml"), as_toml(profile).encode()) == [profile]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_profile_loads_as_a_spreadsheet_saves_it(encoding):
    (profile,) = profiles_in(
        PurePath("dana.csv"), SHEET.replace("sing", "sauté").replace("\n", ";;\r\n").encode(encoding)
    )
    assert (profile.persona, profile.receptivity) == (("You drive.", "You sauté.", "You cook."), 2)
