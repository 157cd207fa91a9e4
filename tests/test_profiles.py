import json
from collections import Counter

import pytest

from offline_mi import list_profiles, load_profile
from offline_mi.vocabulary.errors import InputError
from offline_mi.vocabulary.profile_files import as_toml
from offline_mi.vocabulary.topics import default_tree

CAMI = {
    "idx": 1,
    "topic": "smoking less",
    "Behavior": "smoking",
    "Personas": ["You drive a bus."],
    "Beliefs": [],
    "Acceptable Plans": [],
    "Motivation": ["Asthma", "Diseases", "Health", "You want to breathe freely."],
    "suggestibilities": [3, 4, 4],
    "speakers": ["client", "counselor", "client"],
    "utterances": ["I only came because I was sent here.", "And your chest?", "My asthma does frighten me, yes."],
    "states": ["Precontemplation", "Precontemplation", "Contemplation"],
}


def test_the_shipped_profiles_cover_the_tree_and_every_receptivity():
    profiles = list_profiles()
    assert [p.id for p in profiles] == [f"p{n:02}" for n in range(1, 39)]
    assert sorted(Counter(p.motivation.topic[0] for p in profiles).values()) == [1, 2, 6, 8, 21]
    assert {p.receptivity for p in profiles} == {1, 2, 3, 4, 5}
    assert Counter(len(topic.path) for topic in default_tree().topic) == {1: 5, 2: 14, 3: 59}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_profile_loads_however_notepad_saved_it(tmp_path, encoding):
    profile = load_profile("p12").model_copy(update={"name": "Zoë", "voice": "You’re dry."})
    (tmp_path / "own.toml").write_text(as_toml(profile), encoding=encoding, newline="\r\n")
    assert load_profile(tmp_path / "own.toml") == profile


def test_mostly_english_utf8_is_not_taken_for_a_code_page(tmp_path):
    profile = load_profile("p12").model_copy(update={"voice": "蕉宠拒懂" * 9})
    (tmp_path / "own.toml").write_text(as_toml(profile), encoding="utf-8")
    assert load_profile(tmp_path / "own.toml") == profile


def test_a_cami_line_loads_and_its_style_stops_before_the_turning_point(tmp_path):
    (tmp_path / "cami.jsonl").write_text(f"{json.dumps(CAMI | {'Behavior': 'vaping'})}\n{json.dumps(CAMI)}\n")
    profile = load_profile(f"{tmp_path / 'cami.jsonl'}:2")
    assert (profile.behavior, profile.receptivity, profile.final_state) == ("smoking", 3, "Contemplation")
    assert profile.motivation.topic == ("Health", "Diseases", "Asthma")
    assert profile.style == ("I only came because I was sent here.",)
    for source, message in ((":3", "line 3"), (":0", "line 0"), ("", "holds 2 profiles")):
        with pytest.raises(InputError, match=message):
            load_profile(f"{tmp_path / 'cami.jsonl'}{source}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"receptivity": 9}, "receptivity"),
        ({"belifs": []}, "belifs: no such field"),
        ({"motivation": {"topic": "Astma", "text": "x"}}, "Did you mean Health > Diseases > Asthma"),
        ({"initial_state": "preparation", "final_state": "contemplation"}, "comes before"),
        ({"id": "../escape"}, "id"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, change, message):
    (tmp_path / "own.json").write_text(json.dumps(load_profile("p01").model_dump() | change))
    with pytest.raises(InputError, match=message):
        load_profile(tmp_path / "own.json")


def test_show_hides_the_answers_unless_asked(run):
    motivation = load_profile("p12").motivation.text
    shown = run("profiles", "show", "p12").output
    assert not any(secret in shown for secret in (motivation, *load_profile("p12").hints))
    assert motivation in run("profiles", "show", "P12", "--answers").output


def test_a_profile_copied_with_its_answers_is_whole(run, tmp_path):
    (tmp_path / "p12.toml").write_text(run("profiles", "show", "p12", "--answers").output, encoding="utf-8")
    copy = load_profile(str(tmp_path / "p12.toml"))
    assert copy.hints and copy.excuses and copy == load_profile("p12")


def test_an_imported_profile_is_found_by_id_and_never_replaces_another(run, tmp_path):
    (tmp_path / "bus driver.json").write_text(json.dumps(CAMI))
    assert run("profiles", "import", tmp_path / "bus driver.json").exit_code == 0
    assert load_profile("bus-driver").goal == "smoking less"
    assert "already" in run("profiles", "import", tmp_path / "bus driver.json").stderr
