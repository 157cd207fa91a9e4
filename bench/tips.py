"""How many corrective tips real sessions draw, by their quality: python -m bench.tips DATA"""

import argparse
from collections import Counter
from pathlib import Path

from offline_mi.readers.network import shipped_network
from offline_mi.teaching.feedback import Tip, feedback_for
from offline_mi.vocabulary.labels import Speaker
from training import corpora
from training.measures import print_table


def measure(data: Path) -> None:
    tips: dict[tuple[str, str], Counter[Tip | None]] = {}
    for session in corpora.annomi(data):
        dialogue = session.dialogue
        ends = [end for end, turn in enumerate(dialogue, 1) if turn.speaker is Speaker.COUNSELOR]
        found = Counter(feedback_for(shipped_network(), dialogue[:end]).kind for end in ends)
        for part in ("all", "trained on" if session.part == "train" else "not trained on"):
            tips.setdefault((part, session.quality), Counter()).update(found)
    print_table(
        ["Sessions", "Quality", "Turns", "Tips per 100 turns", *Tip],
        [
            (
                *group,
                turns,
                *(f"{100 * count / turns:.1f}" for count in (turns - own[None], *map(own.__getitem__, Tip))),
            )
            for group, own in sorted(tips.items())
            for turns in [own.total()]
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    measure(parser.parse_args().data)
