"""What feedback and the web layer add to a turn, and what else a user waits for: python -m bench.front_ends"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from statistics import fmean

import httpx

import offline_mi
from offline_mi.bench.script import load_script
from offline_mi.web.server import Server

_TURNS = 8


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _report(what: str, work: Callable[[], object]) -> None:
    print(f"{what}: {seconds_for(work):.2f} s", flush=True)


def _in_python(messages: list[str]) -> None:
    start = time.perf_counter()
    with offline_mi.practice("p12", seed=0) as session:
        print(f"Until a person can type: {time.perf_counter() - start:.2f} s")
        _report("Then, until the model is loaded and has read its instructions", session.wait_until_ready)
        turns, feedback = [], []
        for message in messages:
            turns.append(seconds_for(partial(session.say, message)))
            feedback.append(seconds_for(partial(offline_mi.feedback_on, session.exchanges)))
            session.wait_until_ready()
        print(
            f"Feedback adds {1000 * fmean(feedback):.0f} ms to {fmean(turns):.2f} s, {sum(feedback) / sum(turns):.1%}"
        )
        _report("The first hint", partial(offline_mi.hint, session))
        _report("The debrief", partial(offline_mi.debrief, session))


def _on_the_web(messages: list[str]) -> None:
    server = Server(0, {"seed": 0})
    threading.Thread(target=server.run, daemon=True).start()
    with httpx.Client(base_url=server.address, follow_redirects=True, trust_env=False, timeout=600) as web:
        _report("The page of clients", partial(web.get, ""))
        address = web.post("sessions", data={"profile": "p12"}).url
        session, waits = server.rooms[address.path.rpartition("/")[2]].session, []
        for seen, message in enumerate(messages):
            session.wait_until_ready()
            waits.append(seconds_for(partial(web.post, f"{address}/say", data={"message": message, "seen": seen})))
    turns = [exchange.client.seconds for exchange in session.exchanges if exchange.client]
    added = fmean(waits) - fmean(turns)
    print(f"The web, with feedback, adds {1000 * added:.0f} ms to {fmean(turns):.2f} s, {added / fmean(turns):.1%}")
    server.stop()


def measure() -> None:
    messages = [turn.text for turn in load_script().asked[:_TURNS]]
    for arguments in (["--help"], ["profiles", "list"], ["sessions", "list"]):
        line = [sys.executable, "-m", "offline_mi", *arguments]
        _report(f"offline-mi {' '.join(arguments)}", partial(subprocess.run, line, capture_output=True, check=True))
    _in_python(messages)
    _on_the_web(messages)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["OFFLINE_MI_HOME"]:
        measure()
