"""Memory and time over 500 turns, and resuming them: python -m bench.long_session [MODEL]"""

import os
import sys
import tempfile
import time
from itertools import cycle, islice

import psutil

import offline_mi
from offline_mi.bench.script import load_script
from offline_mi.vocabulary.settings import DEFAULT_MODEL

_EXCHANGES, _REPORT_EVERY = 250, 50


def measure(model: str) -> None:
    with offline_mi.practice("p12", model=model, seed=0) as session:
        start = time.perf_counter()
        for count, turn in enumerate(islice(cycle(load_script().asked), _EXCHANGES), 1):
            session.say(turn.text)
            if count % _REPORT_EVERY == 0:
                seconds, start = (time.perf_counter() - start) / _REPORT_EVERY, time.perf_counter()
                megabytes = psutil.Process().memory_info().rss / 1e6
                print(f"Turn {2 * count}: {megabytes:.0f} MB, {seconds:.2f} s an exchange", flush=True)
    start = time.perf_counter()
    with offline_mi.resume(session.id):
        print(f"Resumed in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["OFFLINE_MI_HOME"]:
        measure(sys.argv[1] if sys.argv[1:] else DEFAULT_MODEL)
