"""Write the client's priors: python -m training.priors DATA"""

import argparse
from collections import Counter
from pathlib import Path

from offline_mi.vocabulary.labels import ACTIONS_IN, Action, Emotion, State, normalized
from offline_mi.vocabulary.locations import DATA

from . import corpora

# In percent, by receptivity, as the CAMI authors published them.
_PRECONTEMPLATION = (
    (23, 28, 15, 11, 22),
    (20, 25, 10, 15, 30),
    (19, 21, 11, 13, 36),
    (9, 20, 13, 14, 44),
    (7, 13, 4, 16, 60),
)
# Some receptivities have a handful of turns, so each is pulled toward the state's overall shares.
_PULL = 20


def _table(name: str, rows: dict[str, dict[str, float]]) -> str:
    lines = [f"{key} = {{ {', '.join(f'{k} = {v:g}' for k, v in row.items())} }}" for key, row in rows.items()]
    return "\n".join([f"\n[{name}]", *lines, ""])


def write_priors(data: Path) -> None:
    profiles = corpora.cami_profiles(data)
    seen = Counter(
        (state, sum(p["suggestibilities"]) // len(p["suggestibilities"]), action)
        for p in {tuple(profile["utterances"]): profile for profile in profiles}.values()
        for state, action in zip(p["states"], p["actions"], strict=True)
    )
    text = "# Written by training/priors.py. Actions in percent, by receptivity. Emotions' lift, by action.\n"
    for state, actions in ACTIONS_IN.items():
        overall = normalized({a: 1 + sum(seen[state, level, a] for level in range(1, 6)) for a in actions})
        rows: dict[str, dict[str, float]] = {}
        for level in range(1, 6):
            fitted = normalized({a: seen[state, level, a] + _PULL * overall[a] for a in actions})
            percents = (
                _PRECONTEMPLATION[level - 1]
                if state is State.PRECONTEMPLATION
                else [round(100 * fitted[a]) for a in actions]
            )
            rows[str(level)] = dict(zip(actions, percents, strict=True))
        text += _table(state, rows)
    felt = Counter(
        (t.model["action"], t.model["emotion"]) for c in corpora.written() for t in c.turns if "emotion" in t.model
    )
    given = {action: normalized({emotion: felt[action, emotion] + 1 for emotion in Emotion}) for action in Action}
    usual = normalized({emotion: sum(felt[action, emotion] for action in Action) for emotion in Emotion})
    text += _table("emotion", {a: {e: round(given[a][e] / usual[e], 2) for e in Emotion} for a in Action})
    (DATA / "priors.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    write_priors(parser.parse_args().data)
