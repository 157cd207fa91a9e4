"""The counselor answers real clients' turns from AnnoMI: python -m bench.counselor_replay DATA FILE

FILE gets the conversations, for someone else to code. With --codes, that coding is counted. The readers that
ranked the replies never score them.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import median

import offline_mi
from offline_mi.vocabulary.dialogue import said_by, words
from offline_mi.vocabulary.labels import Speaker
from training import corpora


def replay(data: Path, file: Path, part: str, sessions: int, turns: int) -> None:
    held = [c for c in corpora.annomi(data) if c.part == part and len(c.turns) >= 2 * turns]
    number = 0
    with file.open("w", encoding="utf-8") as output:
        for conversation in held[-sessions:]:
            print(f"# {conversation.id}", file=output)
            with offline_mi.counsel(seed=1) as session:
                print(f"Opening: {session.opening.text}", file=output)
                for message in said_by(Speaker.CLIENT, conversation.dialogue)[:turns]:
                    number += 1
                    print(f"Client: {message}\n{number} {session.say(message).text}", file=output, flush=True)


def count(file: Path, codes: Path | None) -> None:
    replies = [words(line)[1:] for line in file.read_text("utf-8").splitlines() if line[0].isdigit()]
    ((opening, times),) = Counter(" ".join(reply[:3]) for reply in replies).most_common(1)
    print(
        f"{len(replies)} replies, median {median(map(len, replies))} words; '{opening}' in {times / len(replies):.0%}"
    )
    if codes:
        coded = [set(line.split()[1].split(",")) for line in codes.read_text("utf-8").splitlines()]
        groups = ({"SR", "CR", "RF"}, {"OQ", "CQ"}, {"OQ"}, {"CO", "DI", "WA"}, {"ADW", "RC"})
        reflections, questions, opens, barred, unasked = (sum(bool(group & turn) for turn in coded) for group in groups)
        print(f"{reflections} reflections to {questions} questions, {opens / questions:.0%} open")
        print(f"{barred} confront, direct or warn; {unasked} advise or raise a concern unasked")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--codes", type=Path, help="a line for each reply, such as `7 CR,OQ`")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--sessions", type=int, default=7)
    parser.add_argument("--turns", type=int, default=12)
    given = parser.parse_args()
    if not given.codes:
        replay(given.data, given.file, given.part, given.sessions, given.turns)
    count(given.file, given.codes)
