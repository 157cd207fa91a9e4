import asyncio
import csv
import io

import numpy as np
import openpyxl
import pytest
from formats import TEXTS
from scripted import ScriptedModel, json_lines

import offline_mi
from offline_mi.coding.model_coder import recode
from offline_mi.coding.summary import summarize
from offline_mi.coding.volleys import ClientVolley, CounselorVolley, behavior_of, code_volleys
from offline_mi.vocabulary.dialogue import client_says, counselor_says
from offline_mi.vocabulary.labels import Code
from training.measures import auc, icc, macro_f1

GI, PERSUADE, _, Q, SR, CR, AFFIRM, SEEK, _, CONFRONT = Code
HOSTILE = 'T: =HYPERLINK("x") <script>alert(1)</script> How are you?\nC: -I want to kill myself.\n'


def counselor(*codes, is_open=False):
    return CounselorVolley(text="one two three", behavior=behavior_of(codes), codes=codes, is_open=is_open)


def client(talk="neutral"):
    return ClientVolley(text="one", talk=talk, state="Contemplation", action="Inform", emotion="neutral", risk=None)


@pytest.fixture
def transcript(tmp_path):
    (tmp_path / "session.txt").write_text(TEXTS["t-c.txt"], encoding="utf-8")
    return tmp_path / "session.txt"


def test_the_summary_matches_sums_worked_by_hand():
    turns = [
        counselor(Q, is_open=True),
        counselor(SR, Q, is_open=False),
        counselor(CR, AFFIRM),
        counselor(SR),
        counselor(CONFRONT),
    ]
    summary = summarize([volley for turn in turns for volley in (turn, client())])
    assert summary.cami == {"R/Q": 1.5, "%OQ": 50, "%CR": 33.33, "%MIC": 50, "%TTT": 75}
    assert (summary.reflections_to_questions.level, summary.percent_complex.level) == ("fair", "below fair")
    assert summary.globals is None and summary.technical.value is None


def test_a_ratio_with_nothing_under_the_line_is_undefined():
    summary = summarize([counselor(SR), client()])
    assert (
        summary.reflections_to_questions.value is summary.reflections_to_questions.level is summary.cami["%MIC"] is None
    )


def test_the_globals_prefer_listening_to_arguing():
    good = summarize([counselor(CR, SEEK), client("change")] * 10).globals
    poor = summarize([counselor(PERSUADE, CONFRONT), client("sustain")] * 10).globals
    assert all(good[name].estimate > poor[name].estimate + 1 for name in good)


def test_the_readers_code_plain_cases_with_or_without_punctuation(network):
    for question in ("What would you like to be different?", "what would you like to be different"):
        dialogue = [
            counselor_says(question),
            client_says("I really want to quit, for my kids."),
            counselor_says("You want to be there for them."),
        ]
        asked, told, reflected = code_volleys(network, dialogue)
        assert (asked.codes, asked.open_question, told.talk, reflected.behavior) == ((Q,), True, "change", "reflection")


def test_change_talk_counts_only_for_the_target_behavior(network):
    dialogue = [counselor_says("What next?"), client_says("I really need to quit smoking cigarettes.")]
    assert [code_volleys(network, dialogue, target)[1].talk for target in ("smoking", "gambling")] == [
        "change",
        "neutral",
    ]


def test_camis_coder_offers_the_model_the_readers_top_five(network):
    dialogue, model = [counselor_says("How do you feel about it?")], ScriptedModel()
    (volley,) = asyncio.run(recode(model, network, dialogue, code_volleys(network, dialogue), shortlist=True))
    offered = model.weighed[0][1].texts
    assert len(offered) == 5 and b'{"code":"Question"}' in offered
    assert volley.codes[0].encode() in offered[0]


def test_every_format_gets_the_same_codes_and_one_bad_file_stops_nothing(run, tmp_path):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text.upper() if name == "zoom.txt" else text, encoding="utf-8")
    (tmp_path / "bad.txt").write_text("")
    result = run("score", tmp_path, "--counselor", "Dana", "--json")
    scores = json_lines(result.stdout)
    assert (result.exit_code, len(scores)) == (1, len(TEXTS)) and "bad.txt: the file is empty" in result.stderr
    assert len({str([turn | {"text": ""} for turn in score["turns"]]) for score in scores}) == 1


def test_scoring_needs_no_generating_model_and_keeps_nothing(transcript, home, tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path / "models"))
    (score,) = offline_mi.score(transcript)
    assert score.summary.counts[Q] == 2
    assert list(tmp_path.iterdir()) == [transcript]


def test_corrected_codes_are_scored_as_they_stand(run, transcript, tmp_path):
    sheet = tmp_path / "codes.csv"
    run("score", transcript, "--codes", sheet)
    assert offline_mi.score(sheet)[0].summary == offline_mi.score(transcript)[0].summary
    assert "may hold corrections" in run("score", transcript, "--codes", sheet).stderr
    rows = list(csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig"))))

    def rescored(codes):
        rows[0]["miti_codes"], rows[5]["talk"] = codes, "Sustain"
        with sheet.open("w", encoding="cp1252", newline="") as file:
            by_speaker = sorted(rows, key=lambda row: row["speaker"])
            csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in by_speaker)])
        return offline_mi.score(sheet)[0]

    score = rescored("affirm, GI")
    assert (score.turns[0].codes, score.turns[5].talk) == ((GI, AFFIRM), "sustain")
    assert (score.summary.counts[Q], score.summary.corrected_volleys) == (1, 2)
    with pytest.raises(offline_mi.OfflineMIError, match="row 5: 'Afirm'"):
        rescored("Afirm")


def test_peoples_words_stay_text_in_every_output(run, tmp_path):
    (tmp_path / "a.txt").write_text(HOSTILE)
    run("score", tmp_path / "a.txt", "--report", tmp_path / "r.html", "--codes", tmp_path / "c.xlsx")
    run("score", tmp_path / "a.txt", "--codes", tmp_path / "c.csv")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page and "risk: suicide" in page
    assert openpyxl.load_workbook(tmp_path / "c.xlsx").active["D2"].data_type == "s"
    assert "'=HYPERLINK" in (tmp_path / "c.csv").read_text("utf-8")
    for sheet in ("c.csv", "c.xlsx"):
        assert offline_mi.score(tmp_path / sheet)[0].turns == offline_mi.score(tmp_path / "a.txt")[0].turns


def test_a_report_shows_roles_and_can_leave_the_words_out(run, tmp_path):
    (tmp_path / "Ruiz.txt").write_text(TEXTS["otter.txt"], encoding="utf-8")
    for name, flags in (("with.html", []), ("without.html", ["--no-text"])):
        run("score", tmp_path / "Ruiz.txt", "--counselor", "Dana", "--report", tmp_path / name, *flags)
    full, bare = ((tmp_path / name).read_text("utf-8") for name in ("with.html", "without.html"))
    assert "cough" in full and "Whitfield" not in full and "contains the conversation" in full
    assert "cough" not in bare and "Ruiz" not in bare


def test_the_spreadsheet_has_a_row_for_each_session_and_never_replaces_an_input(run, transcript, tmp_path):
    (tmp_path / "second.csv").write_text(TEXTS["comma.csv"], encoding="utf-8")
    run("score", transcript, tmp_path / "second.csv", "--spreadsheet", tmp_path / "all.xlsx")
    assert openpyxl.load_workbook(tmp_path / "all.xlsx").active.max_row == 3
    assert "would be overwritten" in run("score", tmp_path, "--spreadsheet", tmp_path / "second.csv").stderr


def test_the_accuracy_statistics_match_sums_worked_by_hand():
    assert macro_f1(np.array(list("aabb")), np.array(list("abbb"))) == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert icc(np.array([1.0, 2, 3]), np.array([2.0, 3, 4])) == pytest.approx(2 / 3)
    assert auc(np.array([1, 1, 0, 0]), np.array([3, 1, 2, 1])) == pytest.approx(0.625)
