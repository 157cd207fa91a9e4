"""Time `score` on real talk of three lengths, by command and from Python: python -m bench.score_speed DATA"""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

import offline_mi
from offline_mi.readers.network import shipped_network
from offline_mi.vocabulary.dialogue import script
from training import corpora


def main(data: Path) -> None:
    turns = [turn for conversation in corpora.annomi(data) for turn in conversation.dialogue]
    volleys = [next(run) for _, run in groupby(turns, lambda turn: turn.speaker)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "session.txt"
        for count in (20, 600, 6000):
            # Spread evenly over the corpus, so that each length has volleys of the same size.
            sample = [v for at in range(0, 6000, 6000 // count * 20) for v in volleys[at : at + 20]]
            file.write_text("".join(script(sample)), encoding="utf-8")
            shipped_network.cache_clear()
            shipped_network()
            start = time.perf_counter()
            offline_mi.score(file)
            line = f"{count} volleys, {file.stat().st_size:,} bytes: {time.perf_counter() - start:.2f} s from Python"
            # The command only adds its start-up, which the shorter sessions show.
            if count < 6000:
                start = time.perf_counter()
                subprocess.run([sys.executable, "-m", "offline_mi", "score", file], check=True, capture_output=True)
                line += f", {time.perf_counter() - start:.2f} s by command"
            print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
