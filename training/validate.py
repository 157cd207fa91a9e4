"""Test each of the evaluator's measures on cases with a known answer: python -m training.validate DATA

It prints a Markdown table, and writes it beside the weights, where `evaluate` learns what to mark unreliable.
"""

import argparse
import json
import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from offline_mi.coding.summary import summarize
from offline_mi.coding.volleys import code_volleys
from offline_mi.evaluation import client_measures, counselor_measures
from offline_mi.evaluation.evaluator import TrainedEvaluator
from offline_mi.evaluation.experience import estimate_experience
from offline_mi.evaluation.reading import TRAITS, Stance
from offline_mi.evaluation.samples import Sample
from offline_mi.evaluation.tables import Read, real_counts
from offline_mi.readers.network import EVALUATOR_WEIGHTS
from offline_mi.vocabulary.dialogue import client_says
from offline_mi.vocabulary.labels import Speaker, State
from offline_mi.vocabulary.profile_files import list_profiles
from offline_mi.vocabulary.topics import default_tree, nearness

from . import corpora
from .evaluate import coded_by, labels_of
from .measures import Figure, auc, figure, macro_f1, print_table

_RELIABLE_AUC = 0.7
_EQUAL_LENGTH = 24

# For each case, whether the measure should be high, and what it was.
Cases = Sequence[tuple[bool, float | None]]


@dataclass
class Test:
    measures: Sequence[str]
    what: str
    cases: Cases

    @property
    def result(self) -> Figure:
        return figure(auc, [[(is_high, float(value))] for is_high, value in self.cases if value is not None])


def _quality(evaluator: TrainedEvaluator, sessions: list[corpora.Conversation]) -> Iterator[Test]:
    values = []
    for session in (session for session in sessions if len(session.turns) >= _EQUAL_LENGTH):
        volleys = code_volleys(evaluator.network, session.dialogue[:_EQUAL_LENGTH], screens=False)
        summary = summarize(volleys)
        estimates = {name: rating.estimate for name, rating in (summary.globals or {}).items()}
        values.append((session.quality == "high", summary.cami | estimates | estimate_experience(volleys)))
    for name in dict.fromkeys(name for _, own in values for name in own if name != "%TTT"):
        yield Test([name], "high- against low-quality AnnoMI sessions", [(high, own.get(name)) for high, own in values])


def _swapped(evaluator: TrainedEvaluator, read: list[Read]) -> Iterator[Test]:
    values = []
    for sample, reading in read:
        others = [
            s.profile for s, _ in read if s.profile and sample.profile and s.profile.behavior != sample.profile.behavior
        ]
        other = random.Random(sample.name).choice(others)
        values.append((True, client_measures.consistency(sample, reading)))
        values.append((False, client_measures.consistency(sample, evaluator.read(sample.dialogue, other))))
    for name in list(values[0][1])[:6]:
        yield Test([name], "a real session's own profile against another", [(own, v[name]) for own, v in values])


def _planted(evaluator: TrainedEvaluator) -> Iterator[Test]:
    cases = [case for case in corpora.stance_cases() if case.part == "test" and case.kind == "persona"]
    found = [(c.stance, evaluator.stance(c.line, [c.statement])) for c in cases]
    pairs = [(truth is Stance.CONTRADICTS, given is Stance.CONTRADICTS) for truth, given in found]
    yield Test(["Contradicting turns, %"], "model-written lines with a planted contradiction against without", pairs)
    blocks = [[c.line for c in cases if c.statement == s] for s in dict.fromkeys(c.statement for c in cases)]
    repeated = [
        (is_repeat, evaluator.read([client_says(first), client_says(second)], None).repeats)
        for first, *_, last in blocks
        for is_repeat, second in ((True, f"Well, {first}"), (False, last))
    ]
    yield Test(["Repeated turns, %"], "a line said again with another first word against another line", repeated)


def _traits(evaluator: TrainedEvaluator) -> Iterator[Test]:
    held = [
        (levels, evaluator.read([*map(client_says, said)], None))
        for p, levels, said in corpora.trait_cases()
        if p == "test"
    ]
    by_trait = [[(levels[at], getattr(r.big_five, t) == "high") for levels, r in held] for at, t in enumerate(TRAITS)]
    what = "held-out model-written clients, high against low"
    yield Test(["Big Five, %"], what, [case for cases in by_trait for case in cases])
    yield from (Test([f"{trait.title()}, %"], what, cases) for trait, cases in zip(TRAITS, by_trait, strict=True))


def _focus(evaluator: TrainedEvaluator) -> Iterator[Test]:
    scripts, profiles = tomllib.loads(Path("bench/counselors.toml").read_text("utf-8"))["profile"], list_profiles()
    cases = [
        (other is profile, float(nearness(evaluator.topic_of(line) or (), other.motivation.topic)))
        for profile, following in zip(profiles, [*profiles[1:], profiles[0]], strict=True)
        for line in scripts[profile.id]["motivation"]
        for other in (profile, following)
    ]
    yield Test(["Exploration focus"], "model-written turns on a client's motivation against on another's", cases)


def _progress(read: list[Read], labelled: dict[tuple[str, ...], corpora.Conversation]) -> Iterator[Test]:
    early, moved, when, levels = [], [], [], []
    for sample, reading in read:
        turns = labelled[tuple(turn.text for turn in sample.dialogue)].turns
        turning = next(at for at, t in enumerate(turns) if t.human.get("state") not in (None, State.PRECONTEMPLATION))
        early.append((turning < 20, client_measures.receptivity(sample, reading)["MR@20, %"]))
        when.append((turning >= 20, client_measures.motivated_at(reading)))
        before = reading.model_copy(update={"volleys": reading.volleys[:turning]})
        moved += [(r is reading, counselor_measures.success(sample, r)["Success, %"]) for r in (reading, before)]
        levels.append((bool(sample.profile and sample.profile.receptivity > 3), reading.receptivity))
    areas = [area.name for area in default_tree().children()]
    yield Test(["Success, %", *areas], "CAMI's sessions whole against cut before the turning point", moved)
    yield Test(["MR@20, %"], "CAMI's sessions that turn within 20 turns against later", early)
    yield Test(["Avg MS"], "CAMI's sessions that turn after 20 turns against sooner", when)
    yield Test(["Avg Rec"], "CAMI's clients of receptivity 4 or 5 against lower; fitted on the same", levels)


def _labels(evaluator: TrainedEvaluator, held: list[corpora.Conversation]) -> Iterator[Test]:
    read = [
        pair
        for c in held
        for pair in zip(c.turns, code_volleys(evaluator.network, c.dialogue, screens=False), strict=True)
    ]
    spoken = [(turn.model | turn.human, volley) for turn, volley in read if volley.speaker is Speaker.CLIENT]
    for name in ("action", "emotion", "state"):
        pairs, draw = [(truth[name], getattr(volley, name)) for truth, volley in spoken], random.Random(0)
        labels = sorted({truth for truth, _ in pairs})
        # Each label weighs the same, so an evaluator that always gives the commonest would score 0.5.
        drawn = [pair for label in labels for pair in draw.choices([p for p in pairs if p[0] == label], k=20)]
        cases = [
            (a == truth, float(a == given))
            for truth, given in drawn
            for a in (truth, draw.choice([x for x in labels if x != truth]))
        ]
        what = f"held-out turns' right {name} against a wrong one; {len({g for _, g in pairs})} labels are given"
        yield Test([f"{name.title()} KL", f"Target {name}, %"], what, cases)


def _agreement(evaluator: TrainedEvaluator, everything: list[corpora.Conversation]) -> None:
    annomi, cami = (
        coded_by(evaluator.network, [c for c in everything if (c.part, c.source) == ("test", source)])
        for source in ("annomi", "cami")
    )
    labelled = {name: labels_of(annomi, name) for name in ("behavior", "talk")}
    labelled |= {name: labels_of(cami, name) for name in ("state", "action")}
    labelled |= {f"{n}, against model labels": labels_of(annomi, n, "model") for n in ("state", "action", "emotion")}
    print_table(["Label", "Macro-F1"], [(name, figure(macro_f1, pairs)) for name, pairs in labelled.items()])


def validate(data: Path) -> None:
    evaluator, everything = TrainedEvaluator(), corpora.conversations(data)
    _agreement(evaluator, everything)
    sessions = [c for c in everything if c.source == "annomi"]
    samples = [Sample(p.id, "real", p.reference, p) for p in corpora.referenced_profiles(data)]
    read = [(sample, evaluator.read(sample.dialogue, sample.profile)) for sample in samples]
    labelled = {tuple(turn.text for turn in c.dialogue): c for c in everything if c.source == "cami"}
    tests = [
        *_quality(evaluator, sessions),
        *_progress(read, labelled),
        *_focus(evaluator),
        *_swapped(evaluator, read),
        *_planted(evaluator),
        *_traits(evaluator),
        *_labels(evaluator, [c for c in sessions if c.part == "test"]),
    ]
    found: dict[str, object] = {}
    rows = []
    for test in tests:
        result = test.result
        is_reliable = bool(result.value >= _RELIABLE_AUC and result.low > 0.5)
        value = None if np.isnan(result.value) else round(result.value, 3)
        found |= {measure: {"auc": value, "reliable": is_reliable} for measure in test.measures}
        means = (
            fmean([v for high, v in test.cases if v is not None and high is side] or [np.nan]) for side in (True, False)
        )
        rows.append(
            (
                test.measures[0],
                test.what,
                " and ".join(f"{m:.3g}" for m in means),
                result,
                "" if is_reliable else "unreliable",
            )
        )
    print_table(["Measure", "Test", "Means", "AUC", ""], rows)
    corpus = f"the {len(read)} sessions of CAMI's public profiles, as the evaluator labels them"
    content = {"format": 1, "tests": found, "real_corpus": corpus, "real": real_counts(read)}
    (EVALUATOR_WEIGHTS / "validity.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    validate(parser.parse_args().data)
