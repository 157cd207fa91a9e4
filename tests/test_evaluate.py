"""`evaluate` and `ratings`, with the real evaluator."""

import csv
import json
import re

import openpyxl
import pytest
from scipy.stats import ttest_rel
from scripted import ScriptedModel

from offline_mi import evaluate, load_profile, simulate
from offline_mi.evaluation.evaluator import TrainedEvaluator
from offline_mi.evaluation.judge import ModelEvaluator
from offline_mi.evaluation.results import validity
from offline_mi.study.running import ThisMachine
from offline_mi.vocabulary.dialogue import client_says, counselor_says
from offline_mi.vocabulary.errors import InputError
from offline_mi.vocabulary.prompts import phrases

LINES = ("It's only a few, and <b>everybody</b> does it.", "I worry about my kids a lot.", "You want to be there.")
SCALES = list(phrases("evaluation/scales"))


@pytest.fixture(scope="module")
def evaluator():
    return TrainedEvaluator()


def run_study(folder, model, **choices):
    def machine(due):
        return ThisMachine(due[0].settings, 1, lambda *_: ScriptedModel(*LINES))

    choices = {"counselors": ["cami", "base"], "max_turns": 8} | choices
    simulate(["p01", "p04", "p12"], folder, machine=machine, model=str(model), **choices)
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory, small_model):
    return run_study(tmp_path_factory.mktemp("study"), small_model)


def test_the_evaluator_tells_a_sessions_own_profile_from_another(evaluator):
    dialogue = [
        counselor_says("Tell me about yourself."),
        client_says("I install and repair heating systems for a living."),
    ]
    assert [evaluator.read(dialogue, load_profile(id)).keeps_to("persona") for id in ("p12", "p03")] == [True, False]
    assert evaluator.stance("I'm single and I live all on my own.", ["You live with your wife."]) == "contradicts"


def test_tables_csv_and_report_agree_and_mark_what_failed_its_test(run, study, tmp_path):
    report, sheet, labels = (tmp_path / name for name in ("report.html", "figures.csv", "labels.jsonl"))
    results = json.loads(
        run("evaluate", study, "--json", "--report", report, "--csv", sheet, "--annotations", labels).stdout
    )
    assert results["sessions"] == {"base / masc": 3, "cami / masc": 3}
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    (row,) = [row for row in rows if (row["method"], row["measure"]) == ("cami / masc", "Action KL")]
    assert float(row["value"]) == results["tables"]["divergence"]["rows"]["cami / masc"]["Action KL"]["value"]
    failed = {name for name, test in validity()["tests"].items() if not test["reliable"]}
    assert {row["measure"] for row in rows if row["unreliable"]} == failed & {row["measure"] for row in rows}
    page = report.read_text("utf-8")
    assert page.count("<figure>") == 5 and "everybody" not in page and not re.search(r'(src|href)="http', page)
    assert "neuroticism" in json.loads(labels.read_text().splitlines()[0])["big_five"]


def test_a_real_transcript_is_measured_and_can_be_the_reference(tmp_path):
    (path := tmp_path / "clinic.txt").write_text("Counselor: What brings you here?\nClient: I smoke too much.\n")
    tables = evaluate(path, real=[path]).results.tables
    assert tables["competence"].rows["real: clinic"]["%TTT"].value == 50
    assert tables["divergence"].rows["real: clinic"]["State KL"].value == pytest.approx(0)


def test_other_settings_are_never_averaged_together_and_unfinished_sessions_are_left_out(study, tmp_path, small_model):
    other = run_study(tmp_path / "other", small_model, counselors=["base"], max_turns=4)
    log = next(other.glob("*.jsonl"))
    log.write_bytes(log.read_bytes()[:-5])
    results = evaluate(study, other).results
    assert sorted(results.sessions.values()) == [2, 3, 3] and "1 unfinished" in results.notes[0]


def test_a_judge_answers_every_question_but_never_scores_what_it_chose(evaluator, tmp_path, small_model):
    dialogue = [counselor_says("Hello."), client_says("I have four beers a night.")]
    reading = ModelEvaluator(ScriptedModel(), evaluator).read(dialogue, load_profile("p12"))
    # The scripted model's odds for 1 to 5 fall as 1, 1/2 and so on.
    assert reading.receptivity == reading.experience["Depth"] == pytest.approx(5 / sum(1 / n for n in range(1, 6)))
    assert reading.findings[0].stance == "agrees"
    chosen = run_study(tmp_path, small_model, counselors=["base"], max_turns=2, decide="model")
    with pytest.raises(InputError, match="chose the replies"):
        evaluate(chosen, judge="smollm2-135m")


@pytest.fixture
def key(run, study, tmp_path):
    run("ratings", "export", study, "--out", tmp_path / "rate", "--seed", 1)
    return tmp_path / "rate" / "key.json"


def test_raters_see_no_method(key):
    page = (key.parent / "for-raters" / "sessions.html").read_text("utf-8")
    assert page.count("<section>") == 6 and not re.search(r"\b(cami|masc|p12)\b|<b>every", page, re.IGNORECASE)


def test_filled_forms_give_means_agreement_and_paired_tests(run, key, tmp_path):
    points = {"cami / masc": {"p01": 5, "p04": 4, "p12": 4}, "base / masc": {"p01": 2, "p04": 3, "p12": 1}}
    given = {code: points[o["method"]][o["profile"]] for code, o in json.loads(key.read_text())["sessions"].items()}
    book = openpyxl.load_workbook(key.parent / "for-raters" / "form.xlsx")
    for code, first, *_ in book.active.iter_rows(min_row=2):
        first.value = given[code.value]
    book.save(tmp_path / "a.xlsx")
    typed = ["My ratings", "", ";".join(["SESSION", *SCALES]), *(f"{code.lower()};{n}" for code, n in given.items())]
    (tmp_path / "b.csv").write_text("\r\n".join(typed), "utf-16")
    found = json.loads(run("ratings", "read", key, tmp_path / "a.xlsx", tmp_path / "b.csv", "--json").stdout)
    assert found["means"]["base / masc"][SCALES[0]]["value"] == 2 and found["agreement"][SCALES[0]] == pytest.approx(1)
    assert found["comparisons"][0]["p"] == pytest.approx(ttest_rel([5, 4, 4], [2, 3, 1]).pvalue)


@pytest.mark.parametrize(("row", "message"), [("S001,6", "takes 1 to 5"), ("S099,3", "not a session")])
def test_a_wrong_rating_names_its_row(run, key, tmp_path, row, message):
    (tmp_path / "a.csv").write_text(",".join(["Session", *SCALES]) + f"\n{row}\n")
    error = run("ratings", "read", key, tmp_path / "a.csv").stderr
    assert "row 2" in error and message in error
