"""A language model's accuracy and speed as the coder, beside the readers': python -m training.evaluate_judge DATA

It takes seconds a turn, so it codes only the start of the held-out sessions that CAMI also labelled.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from offline_mi.coding.model_coder import recode
from offline_mi.coding.volleys import code_volleys
from offline_mi.engine.loading import load_model
from offline_mi.readers.network import Network
from offline_mi.session.background import finish
from offline_mi.vocabulary.labels import REFLECTIONS, Code
from offline_mi.vocabulary.settings import DEFAULT_MODEL

from . import corpora
from .evaluate import Coded, by_codes, by_raters, labels_of, presence_of, session_shares
from .measures import f1_of, figure, macro_f1, mean_error, print_table


def evaluate(data: Path, model: str, coder: str, length: int) -> None:
    held = [c for c in corpora.conversations(data) if c.part == "test"]
    with_cami = {c.id for c in held if c.source == "cami"}
    sessions = [replace(c, turns=c.turns[:length]) for c in held if c.source == "annomi" and c.id in with_cami]
    network, engine = Network(), load_model(model, 4096)
    count, start = sum(len(c.turns) for c in sessions), time.perf_counter()
    by_readers = [code_volleys(network, c.dialogue) for c in sessions]
    middle = time.perf_counter()
    by_model = [
        finish(recode(engine, network, c.dialogue, read, shortlist=coder == "cami"))
        for c, read in zip(sessions, by_readers, strict=True)
    ]
    seconds = (middle - start) / count, (time.perf_counter() - middle) / count
    print(f"{len(sessions)} sessions, {count} volleys: {seconds[0]:.4f} s against {seconds[1]:.2f} s a volley")
    ours, theirs = (
        _figures([list(zip(c.turns, v, strict=True)) for c, v in zip(sessions, volleys, strict=True)])
        for volleys in (by_readers, by_model)
    )
    print_table(["Measure", "Readers", coder], [(name, ours[name], theirs[name]) for name in ours])


def _figures(coded: Coded) -> dict[str, object]:
    figures: dict[str, object] = {
        f"{name}, macro-F1": figure(macro_f1, labels_of(coded, name))
        for name in ("behavior", "talk", "state", "action")
    }
    for code in Code:
        is_rated = code in REFLECTIONS or code is Code.QUESTION
        pairs = presence_of(coded, frozenset({code}), by_raters if is_rated else by_codes)
        cases = sum(truth for session in pairs for truth, _ in session)
        figures[f"{code}, F1 ({cases} cases{'' if is_rated else ', model-labelled'})"] = (
            figure(f1_of(True), pairs) if cases else "none"
        )
    return figures | {
        "Mean error of the complex share": figure(
            mean_error, session_shares(coded, frozenset({Code.COMPLEX_REFLECTION}), REFLECTIONS)
        )
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--coder", choices=["model", "cami"], default="model")
    parser.add_argument("--length", type=int, default=16, help="volleys from each session")
    evaluate(**vars(parser.parse_args()))
