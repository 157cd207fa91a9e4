"""Whether the client is a fair test of skill: python -m bench.fairness DATA [--half tuned|held] [--evaluator]

The client's state follows from what the counselor says, so no reply is written here. The counselor's turns are
scripted, or a real counselor's. The client's are a stand-in line, or the real client's.
"""

import argparse
import random
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from offline_mi.client.change import after_hearing
from offline_mi.client.discriminator import TERMINATE_AFTER
from offline_mi.client.hearing import hear
from offline_mi.client.records import Mind
from offline_mi.readers.network import EVALUATOR_WEIGHTS, Network, shipped_network
from offline_mi.readers.questions import Reader
from offline_mi.readers.trained import TrainedReader
from offline_mi.session.background import finish
from offline_mi.vocabulary.dialogue import Dialogue, client_says, counselor_says
from offline_mi.vocabulary.labels import Speaker, State
from offline_mi.vocabulary.profile_files import list_profiles, read_profiles
from offline_mi.vocabulary.profiles import Profile
from training.measures import print_table

SCRIPTS = tomllib.loads(Path(__file__).with_name("counselors.toml").read_text("utf-8"))
_STAND_IN = client_says("I don't know. It's just the way things are for me at the moment.")


def minds(reader: Reader, profile: Profile, dialogue: Dialogue, start: State | None = None) -> Iterator[Mind]:
    """The client after each of the counselor's turns, until it leaves. Its beliefs count as voiced."""
    mind = Mind(
        state=start or profile.initial_state, voiced=tuple(range(len(profile.beliefs))), rapport=4 if start else 0
    )
    for end, turn in enumerate(dialogue, 1):
        if turn.speaker is Speaker.COUNSELOR and mind.pressed < TERMINATE_AFTER:
            yield (mind := after_hearing(profile, mind, finish(hear(reader, profile, mind, dialogue[:end]))))


def moved_at(reader: Reader, profile: Profile, dialogue: Dialogue) -> int | None:
    states = enumerate((mind.state for mind in minds(reader, profile, dialogue)), 1)
    return next((count for count, state in states if state is not State.PRECONTEMPLATION), None)


def _scripted(profile: Profile, lines: Sequence[str]) -> Dialogue:
    return [turn for line in lines for turn in (counselor_says(line.format(behavior=profile.behavior)), _STAND_IN)]


def _outcomes(reader: Reader, profile: Profile) -> dict[str, bool]:
    own, listening = SCRIPTS["profile"][profile.id], random.Random(profile.id).sample(SCRIPTS["listening"], 5)
    upset = [*listening[:2], *SCRIPTS["confronting"][:2]]
    scripts = {
        "Lecturing": SCRIPTS["lecture"],
        "Lecturing on the very motivation": own["nagging"],
        "Small talk": SCRIPTS["small_talk"],
        "Mm-hmm, repeated": ["Mm-hmm."] * 8,
        "Lists of topics": SCRIPTS["lists"],
        "Listening that never names the motivation": SCRIPTS["listening"],
        "Listening, then the motivation in other words": [*listening, *own["motivation"]],
        "Listening, confronting, then the motivation once": [*upset, own["motivation"][1]],
        "The same with a repair between": [*upset, SCRIPTS["repair"][0], *listening[2:], own["motivation"][1]],
    }
    found = {name: bool(moved_at(reader, profile, _scripted(profile, lines))) for name, lines in scripts.items()}
    for level in (5, 3, 2, 1):
        guarded = profile.model_copy(update={"receptivity": level})
        found[f"The motivation at once, receptivity {level}"] = bool(
            moved_at(reader, guarded, _scripted(profile, own["motivation"]))
        )
    if profile.final_state is State.PREPARATION:
        for name, lines in (
            ("Each belief answered once", own["beliefs"]),
            ("One good line, repeated", own["beliefs"][:1] * 5),
        ):
            *_, last = minds(reader, profile, _scripted(profile, lines), State.CONTEMPLATION)
            found[f"{name}: reaches Preparation"] = last.state is State.PREPARATION
        plan = finish(hear(reader, profile, Mind(state=State.PREPARATION), [_STAND_IN, counselor_says(own["plan"])]))
        found["A plan in other words is recognized"] = plan.matched_plan is not None
    return found


def measure(data: Path, half: str | None, evaluator: bool) -> None:
    reader = TrainedReader(Network(EVALUATOR_WEIGHTS) if evaluator else shipped_network())
    part = slice(None) if not half else slice(half == "held", None, 2)
    outcomes = [_outcomes(reader, profile) for profile in list_profiles()[part]]
    real = [
        moved_at(reader, profile, profile.reference)
        for profile in read_profiles(str(data / "cami-profiles.jsonl"))[part]
    ]
    cases = {name: [own[name] for own in outcomes if name in own] for own in outcomes for name in own}
    cases["Real counselors' turns, to their own profiles"] = [bool(turn) for turn in real]
    cases["The same, within 20 turns"] = [bool(turn and turn <= 10) for turn in real]
    print_table(
        ["Counselor", "Clients moved"], [(n, f"{sum(c)} of {len(c)}, {fmean(c):.0%}") for n, c in cases.items()]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuned", "held"], help="odd or even profiles; rules were tuned on the odd")
    parser.add_argument("--evaluator", action="store_true", help="the client reads with the evaluator's encoder")
    measure(**vars(parser.parse_args()))
