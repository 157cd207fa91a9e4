"""A language model's accuracy and speed as the coder, beside the readers': python -m training.evaluate_judge DATA

It takes seconds a turn, so it codes only the held-out sessions that CAMI also labelled.
"""

import argparse
import time
from pathlib import Path

from offline_mi.coding.model_coder import recode
from offline_mi.coding.volleys import code_volleys
from offline_mi.engine.loading import load_model
from offline_mi.readers.network import Network
from offline_mi.session.background import finish
from offline_mi.vocabulary.labels import REFLECTIONS, Code
from offline_mi.vocabulary.settings import DEFAULT_MODEL

from . import corpora
from .evaluate import by_raters, labels_of, presence_of
from .measures import f1_of, figure, macro_f1, print_table


def evaluate(data: Path, model: str) -> None:
    held = [c for c in corpora.conversations(data) if c.part == "test"]
    sessions = [c for c in held if c.source == "annomi" and any(o.id == c.id for o in held if o.source == "cami")]
    network, engine = Network(), load_model(model, 4096)
    rows = []
    by_readers = []
    for coder in ("readers", "cami", "model"):
        start = time.perf_counter()
        if coder == "readers":
            volleys = by_readers = [code_volleys(network, c.dialogue) for c in sessions]
        else:
            volleys = [
                finish(recode(engine, network, c.dialogue, read, shortlist=coder == "cami"))
                for c, read in zip(sessions, by_readers, strict=True)
            ]
        seconds = (time.perf_counter() - start) / sum(map(len, volleys))
        coded = [list(zip(c.turns, v, strict=True)) for c, v in zip(sessions, volleys, strict=True)]
        tasks = [figure(macro_f1, labels_of(coded, name)) for name in ("behavior", "talk", "state", "action")]
        codes = [
            figure(f1_of(True), presence_of(coded, frozenset({c}), by_raters))
            for c in (Code.QUESTION, *sorted(REFLECTIONS))
        ]
        rows.append((coder, *tasks, *codes, f"{seconds:.4f}"))
    print(f"{len(sessions)} sessions, {sum(len(c.turns) for c in sessions)} volleys")
    print_table(
        ["Coder", "Behavior", "Talk", "State", "Action", Code.QUESTION, *sorted(REFLECTIONS), "Seconds a volley"], rows
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    evaluate(**vars(parser.parse_args()))
