"""Whether a counselor's lead survives a client who reads with the evaluator's encoder: python -m bench.rehearing DIR...

Each logged session is heard again by such a client. It is heard until its own client moved, so no counselor gets
the further turns that it would have had, and the rates are lower bounds.
"""

import sys
from collections import defaultdict

from offline_mi.client.change import after_hearing
from offline_mi.client.hearing import hear
from offline_mi.client.records import Mind
from offline_mi.evaluation.client_measures import client_turns
from offline_mi.evaluation.samples import Sample, gather
from offline_mi.readers.network import EVALUATOR_WEIGHTS, Network
from offline_mi.readers.questions import Reader
from offline_mi.readers.trained import TrainedReader
from offline_mi.session.background import finish
from offline_mi.vocabulary.labels import State
from offline_mi.vocabulary.profiles import Profile
from training.measures import print_table


def moves(reader: Reader, profile: Profile, sample: Sample) -> bool:
    """The client hears for itself, and has given the hints that the logged one gave."""
    mind = Mind(state=profile.initial_state)
    for at, turn in enumerate(client_turns(sample)):
        mind = after_hearing(profile, mind, finish(hear(reader, profile, mind, sample.dialogue[: 2 * at + 1])))
        if mind.state is not State.PRECONTEMPLATION or turn.state is not State.PRECONTEMPLATION:
            break
        mind = mind.model_copy(update={"hinted": turn.mind.hinted, "turns_since_hint": turn.mind.turns_since_hint})
    return mind.state is not State.PRECONTEMPLATION


def measure(folders: list[str]) -> None:
    reader, moved = TrainedReader(Network(EVALUATOR_WEIGHTS)), defaultdict(list)
    for sample in gather(folders)[0]:
        if sample.profile:
            moved[sample.method].append((sample.turning_point, moves(reader, sample.profile, sample)))
    print_table(
        ["Method", "Sessions", "Moved", "Moved, with the evaluator's encoder"],
        [
            (method, len(own), *(sum(map(bool, side)) for side in zip(*own, strict=True)))
            for method, own in moved.items()
        ],
    )


if __name__ == "__main__":
    measure(sys.argv[1:])
