"""What is stored, and what touches the network."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from scripted import ScriptedModel, command, json_lines, practice_with, saved_ids

from offline_mi import resume
from offline_mi.engine.catalogue import listed
from offline_mi.engine.pull import pull
from offline_mi.session import vault
from offline_mi.session.history import read_saved
from offline_mi.vocabulary.errors import PassphraseError

SECRET = "my zebra umbrella secret"
# It runs before the program does, and notes every attempt to look up or reach another machine.
WATCH = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["CONNECTIONS"], "a") as file:
            print(event, arguments, file=file)
        raise OSError("no network")
sys.addaudithook(watch)
"""


def said(secret=SECRET):
    with practice_with(ScriptedModel(), save=True) as session:
        session.say(secret)
    return session.id


def holding(folder, text=SECRET):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.fixture
def passphrase(monkeypatch):
    monkeypatch.setattr(vault, "_typed", [])

    def use(words):
        vault._typed.clear()
        monkeypatch.setenv("OFFLINE_MI_PASSPHRASE", words)

    use("correct horse é")
    return use


def test_encryption_covers_old_and_new_sessions_and_can_be_undone(run, home, passphrase):
    old = said()
    run("sessions", "encrypt")
    new = said()
    with resume(old, load=lambda *_: ScriptedModel()) as session:
        session.say("Go on.")
    assert not holding(home) and not holding(home, "heating systems")
    assert [len(read_saved(each).exchanges) for each in (old, new)] == [2, 1]
    run("sessions", "decrypt")
    passphrase("")
    assert len(holding(home)) == 2 and SECRET in run("sessions", "show", new).stdout


@pytest.mark.parametrize("words", ["", "wrong passphrase"])
def test_without_the_passphrase_nothing_is_read_or_saved_in_the_clear(run, home, passphrase, words):
    run("sessions", "encrypt")
    session_id = said()
    passphrase(words)
    assert "passphrase" in run("sessions", "show", session_id).stderr
    assert run("sessions", "decrypt").exit_code == 1
    with pytest.raises(PassphraseError):
        said()
    assert saved_ids() == [session_id] and not holding(home)


def test_an_open_session_keeps_encryption_from_being_turned_on(run, passphrase):
    with practice_with(ScriptedModel(), save=True):
        assert "another window" in run("sessions", "encrypt").stderr
    assert not vault.current_seal()


def test_sessions_expire_only_when_the_clinic_says_so(home):
    old, new = said(), said("Hello.")
    os.utime(home / "sessions" / f"{old}.jsonl", (time.time() - 31 * 86_400,) * 2)
    assert saved_ids() == [old, new]
    (home / "settings.toml").write_text("retention_days = 30")
    assert saved_ids() == [new] and not list(home.rglob(f"*{old}*"))


def test_doctor_reports_the_numbers_and_a_bad_model_but_no_conversation(run, home, tmp_path, monkeypatch):
    said()
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path))
    (tmp_path / "smollm2-135m.gguf").write_text("GGUF")
    (home / "settings.toml").write_text('crisis_line = "116 123"')
    result = run("doctor", "--json")
    report = json.loads(result.stdout)
    assert (report["crisis_line"], report["saved_sessions"], report["problems"]) == ("116 123", 1, ["smollm2-135m"])
    assert result.exit_code == 1 and "zebra" not in result.output


@pytest.fixture
def watched(tmp_path, monkeypatch):
    (tmp_path / "hook").mkdir()
    (tmp_path / "hook" / "sitecustomize.py").write_text(WATCH)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "hook"))
    monkeypatch.setenv("CONNECTIONS", str(tmp_path / "connections"))
    return tmp_path / "connections"


def test_no_command_opens_a_connection_or_leaves_words_behind(watched, tmp_path, monkeypatch, small_model, home):
    for name in ("e5-small", "nli-minilm"):
        pull(listed(name))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for name in ("TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(elsewhere))
    (transcript := tmp_path / "t.txt").write_text(f"Counselor: Hello?\nClient: {SECRET}\n")
    model, out = ["--model", "smollm2-135m", "--seed", 1], tmp_path / "study"
    for arguments in (
        ["chat", "--profile", "p12", "--no-save", *model],
        ["chat", "--role", "client", *model],
        ["score", transcript, "--codes", tmp_path / "codes.xlsx"],
        ["simulate", "--profile", "p12", "--max-turns", 2, "--out", out, *model],
        ["evaluate", out, transcript, "--report", tmp_path / "report.html"],
    ):
        assert command(*arguments, input=f"{SECRET}\n").returncode == 0
    assert not watched.exists() and not holding(elsewhere) and not home.exists()


@pytest.mark.parametrize("is_forbidden", [True, False])
def test_the_offline_setting_forbids_even_a_fetch(watched, tmp_path, monkeypatch, home, is_forbidden):
    home.mkdir()
    (home / "settings.toml").write_text(f"offline = {str(is_forbidden).lower()}")
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path / "models"))
    result = command("models", "pull", "smollm2-135m")
    assert result.returncode and ("offline setting" in result.stderr) == is_forbidden != watched.exists()


def test_the_offline_setting_forbids_a_cluster(run, monkeypatch, tmp_path):
    monkeypatch.setenv("OFFLINE_MI_OFFLINE", "1")
    assert (
        "offline setting" in run("simulate", "--profile", "p12", "--out", tmp_path, "--scheduler", "127.0.0.1:1").stderr
    )


def test_a_machine_with_no_network_runs_on_a_model_from_a_stick(tmp_path, monkeypatch, small_model):
    unplugged = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*unplugged, sys.executable, "-c", ""]).returncode:
        pytest.skip("a network namespace can't be made here")
    stick = tmp_path / "clé usb"
    assert command("models", "export", "smollm2-135m", stick).returncode == 0
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path / "modèles à part"))
    assert command("models", "import", stick, before=unplugged).returncode == 0
    chat = command(
        "chat", "--profile", "p12", "--model", "smollm2-135m", "--seed", 1, "--json", input="Hi.\n", before=unplugged
    )
    assert len(json_lines(chat.stdout)) == 1


def test_a_damaged_copy_on_a_stick_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path / "models"))
    (tmp_path / "smollm2-135m.gguf").write_bytes(b"GGUF" + bytes(40))
    assert "is missing" in run("models", "import", tmp_path).stderr
    (tmp_path / "smollm2-135m.gguf.sha256").write_text("0" * 64)
    assert "does not match" in run("models", "import", tmp_path).stderr
    assert [path.suffix for path in (tmp_path / "models").iterdir()] in ([], [".lock"])
