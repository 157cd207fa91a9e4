"""Kills, full and read-only disks, rival processes and tight memory, with real processes."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time

import pytest
from scripted import ScriptedModel, command, command_line, json_lines, practice_with, saved_ids

from offline_mi.engine import devices, placement
from offline_mi.session.history import read_saved
from offline_mi.vocabulary.errors import ModelError

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
# A pull whose one file comes, slowly, from a stand-in for the hub.
SLOW_PULL = """
import hashlib, pathlib, time, huggingface_hub
from offline_mi.engine.catalogue import CatalogueModel
from offline_mi.engine.model_files import verify
from offline_mi.engine.pull import pull
def download(repository, name, *, local_dir, **_):
    print("downloading", flush=True)
    pathlib.Path(local_dir).mkdir(parents=True, exist_ok=True)
    with open(part := pathlib.Path(local_dir, "part"), "wb", buffering=0) as file:
        for _ in range(10):
            file.write(b"GGUF")
            time.sleep(0.1)
    part.rename(part.with_name(name))
huggingface_hub.hf_hub_download = download
file = {"name": "toy.gguf", "bytes": 40, "sha256": hashlib.sha256(b"GGUF" * 10).hexdigest()}
model = CatalogueModel(name="toy", repository="a/b", licence="MIT", tested=False, size_gb=1, memory_gb=1, files=[file])
pull(model)
verify(model)
"""


@pytest.fixture
def chat(small_model):
    return ["chat", "--profile", "p12", "--model", small_model, "--seed", 1, "--json"]


@pytest.mark.parametrize("seed", range(2))
def test_a_kill_loses_no_turn_that_was_shown_and_a_rival_is_kept_out(chat, seed):
    with subprocess.Popen(command_line(*chat), **PIPES) as process:
        process.stdin.write("".join(f"Tell me about day {day}.\n" for day in range(200)))
        process.stdin.flush()
        first = process.stdout.readline()
        (session_id,) = saved_ids()
        assert "another window" in command("sessions", "delete", session_id).stderr
        time.sleep(random.Random(seed).random())
        process.kill()
        shown = [turn["text"] for turn in json_lines(first + process.stdout.read())]
    assert [exchange.client.text for exchange in read_saved(session_id).exchanges][: len(shown)] == shown
    assert command("chat", "--resume", session_id).returncode == 0


def test_a_killed_pull_leaves_no_model_and_two_pulls_download_once(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_MI_MODELS", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", SLOW_PULL], **PIPES) as process:
        process.stdout.readline()
        time.sleep(random.Random(0).random() / 2)
        process.kill()
    assert not (tmp_path / "toy.gguf").exists()
    rivals = [subprocess.Popen([sys.executable, "-c", SLOW_PULL], **PIPES) for _ in range(2)]
    assert "".join(rival.communicate()[0] for rival in rivals) == "downloading\n"
    assert [rival.returncode for rival in rivals] == [0, 0]


@pytest.mark.parametrize(("mount", "cause"), [("size=24k", "No space left"), ("ro", "Read-only")])
def test_a_full_or_read_only_disk_is_named_and_loses_nothing_shown(chat, home, tmp_path, mount, cause):
    home.mkdir()
    mounting = f"mount -t tmpfs -o {mount} none {shlex.quote(str(home))}"
    apart = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*apart, mounting]).returncode:
        pytest.skip("a small disk can't be mounted here")
    listing = shlex.join(command_line("sessions", "list", "--json"))
    result = command(*chat, input="Go on.\n" * 40, before=[*apart, f'{mounting}; "$@"; {listing}', "sh"])
    *shown, saved = json_lines(result.stdout)
    assert cause in result.stderr and "Traceback" not in result.stderr
    assert sum(session["turns"] for session in saved) == 2 * len(shown)


def test_the_rest_of_a_damaged_session_is_still_shown(run, home):
    with practice_with(ScriptedModel(), save=True) as session:
        for message in ("First.", "Second.", "Third."):
            session.say(message)
    path = home / "sessions" / f"{session.id}.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"Second."', b"\0\xff"))
    result = run("sessions", "show", session.id)
    assert result.exit_code == 1 and "line 3" in result.stderr
    assert "First." in result.stdout and "Third." in result.stdout
    assert json.loads(run("sessions", "list", "--json").stdout)[0]["turns"] == 4


def test_a_model_too_large_for_memory_is_refused_with_one_that_fits(small_model, monkeypatch):
    monkeypatch.setattr(devices, "free_memory", lambda: 1_000_000_000)
    with pytest.raises(ModelError, match=r"1.0 GB is free.*--model smollm2-360m"):
        placement.place(small_model, 40_000)


@pytest.mark.parametrize(("spare", "layers"), [(2, -1), (0.51, 15), (0, 0)])
def test_a_gpu_takes_the_layers_that_fit(small_model, monkeypatch, spare, layers):
    gpu = devices.Device("Toy GPU", 1, 700_000_000 + int(spare * small_model.stat().st_size))
    monkeypatch.setattr(devices, "gpus", lambda: [gpu])
    placed = placement.place(small_model, 0)
    assert placed.gpu_layers == layers and "Toy GPU" in placed.device


def test_a_model_that_fails_to_load_in_the_background_is_reported(run, small_model, tmp_path):
    with small_model.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(100_000))
    results = [
        run("chat", "--profile", "p12", "--model", tmp_path / "cut.gguf", input=typed) for typed in ("", "Hi.\n")
    ]
    assert all(result.exit_code == 1 and "could not be loaded" in result.stderr for result in results)


@pytest.mark.skipif(not shutil.which("prlimit"), reason="there is no way to cap memory here")
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, chat):
    import zipfile

    with zipfile.ZipFile(tmp_path / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(101_000_000))
    (tmp_path / "huge.txt").touch()
    os.truncate(tmp_path / "huge.txt", 5_000_000_000)
    (tmp_path / "long.txt").write_text("T: Yes?\nC: No.\n" * 11_000)
    capped = ["prlimit", "--data=1000000000"]
    scored = command("score", *(tmp_path / name for name in ("bomb.docx", "huge.txt", "long.txt")), before=capped)
    assert all(limit in scored.stderr for limit in ("100 MB", "30 MB", "20,000 volleys"))
    typed = command(*chat, input="x" * 50_000_000 + "\nHello.\n", before=capped)
    assert "limit is 8,000" in typed.stderr and len(json_lines(typed.stdout)) == 1
