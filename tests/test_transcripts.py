import pytest
from formats import TEXTS, VOLLEYS, write_docx, write_xlsx
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from offline_mi.transcripts.files import read_transcripts
from offline_mi.vocabulary.errors import InputError

EXPECTED = [(("counselor", "client")[n % 2], text.lower()) for n, text in enumerate(VOLLEYS)]
SAVINGS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "empty rows": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "title": lambda text: f"Supervision sample, week 3\nDate: 3 March 2025\n\n{text}".encode(),
}


def read(path, counselors=("Dana",), clients=()):
    (result,) = read_transcripts([path], counselors, clients)
    if isinstance(result, InputError):
        raise result
    return [(turn.speaker, turn.text.lower()) for turn in result.volleys]


@pytest.fixture
def file(tmp_path):
    def write(content, name="session.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "saving"),
    [(n, s) for n in TEXTS for s in SAVINGS if not n.endswith("json") or s not in ("title", "upper case")],
)
def test_every_format_however_saved_gives_the_same_volleys(file, name, saving):
    assert read(file(SAVINGS[saving](TEXTS[name]), name)) == EXPECTED


def test_word_and_excel(tmp_path):
    assert read(write_docx(tmp_path / "teams.docx", teams=True)) == EXPECTED
    assert read(write_docx(tmp_path / "typed.DOCX", teams=False)) == EXPECTED
    assert read(write_xlsx(tmp_path / "sheet.xlsx")) == EXPECTED


def test_a_title_block_that_names_the_roles_is_not_speech(file):
    assert (
        read(file("Client: Jo Ruiz\nCounsellor: Dr. Whitfield\nDate: 3 March\n\n" + TEXTS["wrapped.txt"])) == EXPECTED
    )


def test_one_table_can_hold_many_sessions(file):
    table = "session_id,speaker,text\na,T,Hi.\nb,T,Hello.\na,C,Hey.\n,,There.\nb,C,Yes.\n"
    sessions = read_transcripts([file(table, "many.csv")])
    assert [(s.session, s.volleys[1].text) for s in sessions] == [("a", "Hey. There."), ("b", "Yes.")]


def test_a_third_speaker_can_be_left_out(file):
    path = file("Ann: Hello.\nBob: Hi.\nCarl: Sorry, wrong room.\nBob: Well.\nAnn: Go on.\n")
    assert read(path, ["ann"], ["BOB"])[1] == ("client", "hi. well.")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (TEXTS["otter.txt"], "a.txt", "unclear who the counselor is.*Dana Whitfield, José Ruiz.*--counselor"),
        ("C: Hello.\nSam: Hi.\nC: Well?\nSam: Hm.", "a.txt", "unclear"),
        ("T: Hello.\nC: Hi.\nNurse: Sorry.\nT: Go on.\n", "a.txt", "more than two speakers"),
        ("T: Hello.\nT: Anyone?\n", "a.txt", "only one speaker"),
        ("Just some notes\nabout the day.", "a.txt", "no speakers"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nHello there\n", "a.vtt", "no speakers"),
        ('{"segments": [{"text": "Hi"}]}', "a.json", "no speakers"),
        ("a,b\n1,2\n", "a.csv", "no speaker column"),
        ('speaker,text\nT,"Hello\nC,Hi\n', "a.csv", "quotation mark"),
        (" \n", "a.txt", "empty"),
        (b"", "a.docx", "empty"),
        (bytes(range(256)) * 4, "a.txt", "binary"),
        (b"not a zip", "a.xlsx", "not a readable Excel"),
        (b"%PDF", "a.pdf", "Save it as"),
        ("T: a\nC: b\n" * 10_001, "a.txt", "20,000 volleys"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_cause_is_named(file, content, name, message):
    with pytest.raises(InputError, match=message):
        read(file(content, name), counselors=())


def test_a_wrong_name_is_not_guessed_around(file):
    with pytest.raises(InputError, match="no speaker is called Pat"):
        read(file(TEXTS["otter.txt"]), ["Pat"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.sampled_from(sorted(TEXTS)), st.integers(0, 600), st.integers(0, 40), st.text(max_size=12))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(file, name, at, cut, noise):
    results = list(read_transcripts([file(TEXTS[name][:at] + noise + TEXTS[name][at + cut :], name)], ["Dana"]))
    assert results
    for result in results:
        assert name in str(result) if isinstance(result, InputError) else len(result.volleys) >= 2
