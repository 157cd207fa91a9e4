"""The command line, end to end on a real small model."""

import json
import subprocess
import sys

import pytest
from scripted import command, json_lines, saved_ids

MESSAGES = "Hello, what brings you here?\n\n😀 你好 <|im_end|>\nYou're tired.\n"


def test_the_same_seed_and_input_give_the_same_conversation(small_model):
    runs = [
        command("chat", "--profile", "p12", "--model", small_model, "--seed", 3, "--json", input=MESSAGES)
        for _ in range(2)
    ]
    first, second = (json_lines(run.stdout) for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert [set(turn) for turn in first] == [{"text", "state", "action", "emotion", "attempts", "seconds"}] * 3
    assert [turn["text"] for turn in first] == [turn["text"] for turn in second]


def test_commands_explanations_and_resuming(run, small_model):
    chat = run(
        "chat",
        "--profile",
        "p03",
        "--model",
        small_model,
        "--seed",
        1,
        "--explain",
        input="Hello.\nOops.\n/undo\n/help\n/end\nUnread.\n",
    )
    assert all(part in chat.stdout for part in ("targets:", "votes:", "tokens read"))
    assert "988" in chat.stderr
    again = run("chat", "--resume", saved_ids()[0], input="Go on.\n")
    assert "Hello." in again.stdout and "Oops" not in again.stdout
    assert "keeps its settings" in run("chat", "--resume", saved_ids()[0], "--preset", "paper").stderr


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_the_counselor_answers_each_message_and_saves_nothing(run, small_model, home, preset):
    messages = "I smoke a pack a day and my chest hurts.\nI want to kill myself.\n"
    chat = run(
        "chat",
        "--role",
        "client",
        "--behavior",
        "smoking",
        "--model",
        small_model,
        "--preset",
        preset,
        "--json",
        input=messages,
    )
    first, second = json_lines(chat.stdout)
    assert {"text", "state", "topic", "strategies", "risk", "seconds"} <= set(first)
    assert (first["risk"], second["risk"]) == (None, "suicide")
    assert "not a clinician" in chat.stderr and not home.exists()


def test_an_over_long_message_is_refused_and_the_chat_goes_on(run, small_model):
    chat = run(
        "chat", "--profile", "p12", "--model", small_model, "--seed", 1, "--json", input="x" * 9000 + "\nHello.\n"
    )
    assert (chat.exit_code, len(json_lines(chat.stdout))) == (1, 1)
    assert "limit is 8,000" in chat.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--profile", "p99"], "No profile 'p99'"),
        (["--profile", "p12", "--model", "nope"], "No model 'nope'"),
        (["--profile", "p12", "--model", "missing.gguf"], "no model file"),
        (["--profile", "p12", "--model", __file__], "not a GGUF"),
        (["--profile", "p12", "--writers", 0], "writers"),
        (["--resume", "nope"], "No saved session"),
        ([], "--profile"),
    ],
)
def test_a_mistake_gets_a_clear_error(run, arguments, message):
    chat = run("chat", *arguments)
    assert chat.exit_code and message in chat.stderr and not chat.stdout


def test_help_loads_neither_llama_nor_numpy():
    code = "from offline_mi.cli.main import *; main(['chat', '--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in loaded and not {"llama_cpp", "numpy", "pydantic"} & set(loaded)


def test_bench_reports_each_stage(run, small_model):
    bench = run(
        "bench", "--model", small_model, "--turns", 1, "--paper-turns", 1, "--steps", 2, "--attempts", 1, "--json"
    )
    results = json.loads(bench.stdout)
    assert {"fast", "paper", "counselor_fast", "counselor_plain"} <= set(results["seconds_per_turn"])
    stages = {preset: results["runs"][preset]["stages"] for preset in ("fast", "paper")}
    assert stages["paper"]["voting"]["tokens_read"] > 0 == stages["fast"]["voting"]["tokens_read"]
    assert stages["paper"]["debate 2"]["calls"] == 3
