"""Running, continuing and refusing studies, here and on a cluster."""

import asyncio
import os
import subprocess
import sys
import time
from functools import partial

import pytest
import trustme
from scripted import ScriptedModel, command_line

from offline_mi import load_profile, simulate
from offline_mi.engine.grammar import speech_grammar
from offline_mi.engine.requests import Prompt, Sampling
from offline_mi.session.log import read_log
from offline_mi.study.cluster import Certificates, Cluster, checked_address
from offline_mi.study.plan import logs_in, plan
from offline_mi.study.running import ThisMachine
from offline_mi.study.sharing import SharedModel
from offline_mi.vocabulary.dialogue import counselor_says
from offline_mi.vocabulary.errors import InputError, StorageError


@pytest.fixture
def study(tmp_path, small_model):
    def running(profiles=("p01", "p12"), model=None, **choices):
        def machine(due):
            return ThisMachine(due[0].settings, 8, lambda *_: model or ScriptedModel())

        choices = {"max_turns": 6, "counselors": ["base"], "clients": ["csf"]} | choices
        return simulate(profiles, tmp_path / "étude", machine=machine, model=str(small_model), **choices)

    return running


def lengths(folder):
    return {path.stem: len(read_log(path).exchanges) for path in logs_in(folder)}


def test_a_grid_leaves_a_log_for_each_session_with_its_terms(study, tmp_path, small_model):
    study(counselors=["base", "diir"], sessions=2, seed=7)
    headers = [read_log(path).header for path in logs_in(tmp_path / "étude")]
    assert len(headers) == 8 and len({header.settings.seed for header in headers}) == 4
    checksum = small_model.with_suffix(".gguf.sha256").read_text().split()[0]
    assert all((h.terms.seed, *h.checksums.values()) == (7, checksum) and h.version for h in headers)


def test_sessions_wait_on_the_model_together(study):
    class Counting(ScriptedModel):
        waiting = most = 0

        async def write(self, *request):
            self.waiting += 1
            self.most = max(self.most, self.waiting)
            await asyncio.sleep(0.2)
            self.waiting -= 1
            return await super().write(*request)

    study(model=(model := Counting()), max_turns=2)
    assert model.most == 2


@pytest.mark.parametrize("kept", [0, 0.02, 0.6, 0.999])
def test_a_log_cut_anywhere_is_continued_with_nothing_lost_or_doubled(study, tmp_path, kept):
    study()
    first, second = logs_in(tmp_path / "étude")
    whole, other = first.read_bytes(), second.read_bytes()
    first.write_bytes(cut := whole[: int(kept * len(whole))])
    study()
    assert first.read_bytes().startswith(cut[: cut.rfind(b"\n") + 1]) and second.read_bytes() == other
    assert list(lengths(tmp_path / "étude").values()) == [3, 3]


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"max_turns": 8}, {"preset": "paper"}, {"writers": 2}, {"until": "motivated"}]
)
def test_a_folder_refuses_other_settings(study, change):
    study()
    with pytest.raises(InputError, match=next(iter(change)).replace("_", " ") + "|was"):
        study(**change)


def test_a_folder_takes_more_sessions_but_not_a_changed_profile(study):
    study(["p12"])
    assert study(["p12", "p01"], sessions=2).exchanges_made == 9
    with pytest.raises(InputError, match="another profile p12"):
        study([load_profile("p12").model_copy(update={"receptivity": 5})])


def test_methods_that_ask_the_same_thing_share_one_answer(tmp_path, small_model, monkeypatch):
    model = ScriptedModel()
    monkeypatch.setattr("offline_mi.study.running.load_model", lambda *_: model)
    simulate(["p12"], tmp_path, model=str(small_model), max_turns=2, counselors=["base", "diir"], clients=["csf"])
    assert (len(logs_in(tmp_path)), len(model.written)) == (2, 1)


def test_a_shared_request_is_asked_again_if_its_first_asker_is_cancelled():
    class Slow(ScriptedModel):
        async def write(self, *request):
            await asyncio.sleep(0.01)
            return await super().write(*request)

    async def second_answer():
        model, request = SharedModel(Slow("Fine.")), (Prompt("Head"), speech_grammar("speech"), Sampling(0))
        first, second = (asyncio.ensure_future(model.write(*request)) for _ in range(2))
        await asyncio.sleep(0)
        first.cancel()
        return await second

    assert asyncio.run(second_answer()) == "Fine."


def test_a_folder_has_one_writer(study):
    def again(progress):
        with pytest.raises(StorageError, match="Another run"):
            study()

    assert study(on_progress=again, max_turns=2).finished == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--client", "nope"], "Choose from: base"),
        (["--client", "example"], "reference dialogue"),
        (["--max-turns", 0], "max_turns"),
    ],
)
def test_a_wrong_study_is_refused_before_it_starts(run, tmp_path, arguments, message):
    result = run("simulate", "--profile", "p12", "--out", tmp_path / "out", *arguments)
    assert result.exit_code and message in result.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "address", ["tcp://192.0.2.1:8786", "cluster.invalid:8786", "tcp://localhost.invalid:1", "tls://127.0.0.1:1"]
)
def test_an_address_beyond_loopback_needs_tls(address):
    with pytest.raises(InputError, match=r"(?i)tls"):
        checked_address(address, None)


def test_a_real_conversation_is_never_sent_to_a_cluster(small_model):
    profile = load_profile("p12").model_copy(update={"reference": (counselor_says("Hello."),)})
    with pytest.raises(InputError, match="real conversation"):
        Cluster("127.0.0.1:1", None, plan([profile], ["base"], ["csf"], 1, model=str(small_model)))


def test_a_cluster_over_tls_finishes_although_one_of_two_workers_is_killed(tmp_path, small_model):
    import distributed

    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "own.pem")
    files = {f"tls_{role}_{part}": str(pem) for role in ("scheduler", "client") for part in ("cert", "key")}
    security = distributed.Security(require_encryption=True, tls_ca_file=str(ca), **files)
    options = {"host": "127.0.0.1", "protocol": "tls", "dashboard_address": "127.0.0.1:0", "security": security}
    with distributed.LocalCluster(n_workers=0, **options) as scheduler:
        line = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address, "--host", "127.0.0.1"]
        line += ["--nthreads", "2", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        line += ["--tls-ca-file", ca, "--tls-cert", pem, "--tls-key", pem]
        # Two processes that each spin on every core would crawl.
        workers = [subprocess.Popen(line, env=os.environ | {"OFFLINE_MI_THREADS": "1"}) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            progress = simulate(
                ["p01", "p02", "p03", "p04"],
                tmp_path / "out",
                counselors=["base"],
                clients=["csf"],
                max_turns=6,
                model=str(small_model),
                machine=partial(Cluster, scheduler.scheduler_address, Certificates(ca, pem, pem)),
                on_progress=lambda progress: progress.exchanges_made == 4 and workers[0].kill(),
            )
            assert workers[0].wait(10) != 0 and workers[1].poll() is None
        finally:
            for worker in workers:
                worker.kill()
    assert not progress.failures and list(lengths(tmp_path / "out").values()) == [3] * 4


def test_a_killed_study_goes_on_where_it_was(tmp_path, small_model):
    line = command_line("simulate", "--profile", "p01,p12", "--counselor", "base", "--client", "csf", "--max-turns", 8)
    line += ["--model", small_model, "--out", tmp_path / "out"]
    with subprocess.Popen(line) as process:
        while process.poll() is None and not logs_in(tmp_path / "out"):
            time.sleep(0.02)
        process.kill()
    before = {path: read_log(path).exchanges for path in logs_in(tmp_path / "out")}
    assert subprocess.run(line).returncode == 0
    assert before and all(read_log(path).exchanges[: len(kept)] == kept for path, kept in before.items())
    assert list(lengths(tmp_path / "out").values()) == [4, 4]
