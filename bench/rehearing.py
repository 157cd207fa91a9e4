"""Whether a counselor's lead survives a client who reads with the evaluator's encoder: python -m bench.rehearing DIR...

Each logged session is heard again by such a client. A session ended when its own client moved, so no counselor gets
the further turns that it would have had, and the rates are lower bounds.
"""

import sys
from collections import defaultdict

from offline_mi.evaluation.samples import gather
from offline_mi.readers.network import EVALUATOR_WEIGHTS, Network
from offline_mi.readers.trained import TrainedReader
from training.measures import print_table

from .fairness import moved_at


def measure(folders: list[str]) -> None:
    reader, moved = TrainedReader(Network(EVALUATOR_WEIGHTS)), defaultdict(list)
    for sample in gather(folders)[0]:
        if sample.profile:
            moved[sample.method].append((sample.turning_point, moved_at(reader, sample.profile, sample.dialogue)))
    print_table(
        ["Method", "Sessions", "Moved", "Moved, with the evaluator's encoder"],
        [
            (method, len(own), *(sum(map(bool, side)) for side in zip(*own, strict=True)))
            for method, own in moved.items()
        ],
    )


if __name__ == "__main__":
    measure(sys.argv[1:])
