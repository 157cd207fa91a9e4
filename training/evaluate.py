"""The readers' accuracy, as Markdown tables: python -m training.evaluate DATA [--part dev]

On the test part it also writes the F1 of each code beside the weights, where `score` reads it.
"""

import argparse
import json
from collections.abc import Callable
from itertools import combinations
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from offline_mi.coding.global_scores import estimate_globals
from offline_mi.coding.volleys import code_volleys
from offline_mi.readers import heads, meaning
from offline_mi.readers.heads import Form
from offline_mi.readers.network import WEIGHTS, Network
from offline_mi.readers.turns import CounselorLabels, label_turns
from offline_mi.vocabulary.dialogue import Turn
from offline_mi.vocabulary.labels import REFLECTIONS, Code, Speaker, State, Strategy, likeliest, ranked
from offline_mi.vocabulary.records import one_line
from offline_mi.vocabulary.topics import default_tree

from . import corpora
from .corpora import Conversation, Labelled
from .examples import unpunctuated
from .measures import Sessions, auc, calibration_error, f1_of, figure, icc, macro_f1, mean_error, print_table
from .targets import MEANINGS, codes_of, miti_codes, rated_form

# Sessions are cut to this many volleys for the globals, so that length can't give quality away.
_EQUAL_LENGTH = 24
_ENOUGH_CASES = 10
_PREDICTIONS: dict[str, heads.Head[Any]] = {"action": heads.NEXT_ACTION, "emotion": heads.NEXT_EMOTION}

Coded = list[list[tuple[Labelled, Any]]]


def rated_codes(raters: list[dict[str, str]]) -> set[Code]:
    form = rated_form(raters)
    reflection = Code.COMPLEX_REFLECTION if form[Form.COMPLEX] > 0.5 else Code.SIMPLE_REFLECTION
    return {
        code for code, whole in ((Code.QUESTION, Form.QUESTION), (reflection, Form.REFLECTION)) if form[whole] >= 0.5
    }


def coded_by(network: Network, conversations: list[Conversation], reword: Callable[[str], str] = str) -> Coded:
    dialogues = [[Turn(speaker=t.speaker, text=reword(t.text)) for t in c.dialogue] for c in conversations]
    return [
        list(zip(c.turns, code_volleys(network, d), strict=True)) for c, d in zip(conversations, dialogues, strict=True)
    ]


def labels_of(coded: Coded, name: str, by: str = "human") -> Sessions:
    return [[(str(getattr(t, by)[name]), str(getattr(v, name))) for t, v in s if name in getattr(t, by)] for s in coded]


def presence_of(coded: Coded, codes: frozenset[Code], truth: Callable[[Labelled], set[Code]]) -> Sessions:
    return [
        [(bool(codes & truth(t)), bool(codes & set(v.codes))) for t, v in session if v.speaker is Speaker.COUNSELOR]
        for session in coded
    ]


def by_raters(labelled: Labelled) -> set[Code]:
    return rated_codes(labelled.raters)


def by_codes(labelled: Labelled) -> set[Code]:
    return miti_codes(codes_of(labelled))


def session_shares(coded: Coded, part: frozenset[Code], whole: frozenset[Code]) -> Sessions:
    shares = []
    for session in coded:
        sides = [[c for t, v in session if v.speaker is Speaker.COUNSELOR for c in side(t, v) if c in whole]
                 for side in (lambda t, _: by_raters(t), lambda _, v: v.codes)]  # fmt: skip
        if all(sides):
            truth, given = (fmean(code in part for code in side) for side in sides)
            shares.append([(truth, given)])
    return shares


def _kinds(coded: Coded, kind: Form, given: Callable[[Any], bool | None]) -> Sessions:
    """Open against closed, or complex against simple, where the raters and the reader both found one."""
    pairs = [[(rated_form(t.raters)[kind], given(v)) for t, v in s if v.speaker is Speaker.COUNSELOR] for s in coded]
    return [[(share > 0.5, said) for share, said in s if not np.isnan(share) and said is not None] for s in pairs]


def _topic_recall(network: Network, data: Path, held: list[Conversation]) -> list[tuple[str, str]]:
    """No topic label of CAMI's was trained on, but most of its sessions were, for other labels."""
    unseen = {tuple(turn.text for turn in c.dialogue) for c in held if c.source == "cami"}
    found: dict[str, list[tuple[bool, bool]]] = {}
    for profile in corpora.cami_profiles(data):
        fine, _, _, sentence = profile["Motivation"]
        spoken = zip(profile["speakers"], profile["states"], strict=True)
        turning = next((at for at, (who, s) in enumerate(spoken) if who == "client" and s != State.PRECONTEMPLATION), 0)
        said = profile["utterances"]
        views = {
            "the whole conversation": said,
            "the five turns up to the turning point": said[max(turning - 4, 0) : turning + 1],
            "the profile's motivation sentence": [sentence],
        }
        for view, texts in views.items():
            readings = [meaning.topic_odds(network, text, default_tree()) for text in texts]
            top = ranked({topic: sum(odds[topic] for odds in readings) for topic in readings[0]})[:5]
            found.setdefault(view, []).append(
                (tuple(map(one_line, said)) in unseen, fine in [topic.name for topic in top])
            )
    return [
        (
            f"Motivation topic in the top five, from {view}",
            f"{hits.count((True, True))} of {sum(is_unseen for is_unseen, _ in hits)} held out; "
            f"{sum(hit for _, hit in hits)} of all {len(hits)}",
        )
        for view, hits in found.items()
    ]


def _quality(network: Network, conversations: list[Conversation]) -> list[tuple[str, object]]:
    long_enough = [c for c in conversations if len(c.turns) >= _EQUAL_LENGTH]
    cut = [(c.quality == "high", code_volleys(network, c.dialogue[:_EQUAL_LENGTH])) for c in long_enough]
    rated = [(is_high, {name: g.estimate for name, g in (estimate_globals(v) or {}).items()}) for is_high, v in cut]
    rated = [(is_high, four | {"Mean of the four": fmean(four.values())}) for is_high, four in rated if four]
    counts = f"{sum(h for h, _ in rated)} high, {sum(not h for h, _ in rated)} low"
    return [(f"{name}, AUC ({counts})", figure(auc, [[(h, four[name])] for h, four in rated])) for name in rated[0][1]]


def _human_agreement(conversations: list[Conversation]) -> list[tuple[str, str]]:
    """One rater against another, on the transcripts that ten people rated."""
    turns = [t.raters for c in conversations if c.source == "annomi" for t in c.turns if len(t.raters) > 1]
    pairs = [pair for raters in turns for pair in combinations(raters, 2)]

    def agreement(column: str, statistic: Callable[[Any, Any], float]) -> str:
        both = [(a[column], b[column]) for a, b in pairs if "n/a" not in (a[column], b[column])]
        return f"{statistic(*np.array(both).T):.2f}"

    coded = [(rated_codes([a]), rated_codes([b])) for a, b in pairs if a["interlocutor"] == "therapist"]
    columns = ("main_therapist_behaviour", "client_talk_type", "question_subtype", "reflection_subtype")
    return [
        *((column, agreement(column, macro_f1)) for column in columns),
        ("reflection present", agreement("reflection_exists", f1_of("True"))),
        *(
            (code, f"{f1_of(True)(*np.array([(code in a, code in b) for a, b in coded]).T):.2f}")
            for code in (Code.QUESTION, *sorted(REFLECTIONS))
        ),
    ]


def _calibration(network: Network, conversations: list[Conversation]) -> list[tuple[str, object]]:
    read = [list(zip(c.turns, label_turns(network, c.dialogue), strict=True)) for c in conversations]
    rows: list[tuple[str, object]] = []
    for name in ("behavior", "talk"):
        odds = [[(t.human[name], getattr(labels, name)) for t, labels in s if name in t.human] for s in read]
        pairs = [[(likeliest(o) == truth, max(o.values())) for truth, o in session] for session in odds]
        rows.append((f"Calibration error, {name}", figure(calibration_error, pairs)))
    counselor = [[(by_codes(t), labels) for t, labels in s if isinstance(labels, CounselorLabels)] for s in read]
    pairs = [
        [(code in truth, labels.codes[code]) for truth, labels in s for code in heads.CODES.labels] for s in counselor
    ]
    return [*rows, ("Calibration error, the seven rarer codes, against model labels", figure(calibration_error, pairs))]


def _other_heads(network: Network, conversations: list[Conversation]) -> list[tuple[str, object]]:
    """The heads that only the agents use. All are measured against model labels."""
    strategies: list[list[tuple[str, str]]] = []
    predicted: dict[str, list[list[tuple[str, str]]]] = {"action": [], "emotion": []}
    for conversation in conversations:
        turns = conversation.turns
        spoken = [(at, network.logits(conversation.dialogue[: at + 1])) for at, t in enumerate(turns) if codes_of(t)]
        truths = [[MEANINGS[code][1] or Strategy.STRUCTURE for code in codes_of(turns[at])] for at, _ in spoken]
        givens = [likeliest(heads.STRATEGIES.odds(logits)) for _, logits in spoken]
        strategies.append([(str(g if g in t else t[0]), str(g)) for t, g in zip(truths, givens, strict=True)])
        for name, head in _PREDICTIONS.items():
            answered = [(turns[at + 1].model, logits) for at, logits in spoken if at + 1 < len(turns)]
            predicted[name].append(
                [(labels[name], str(likeliest(head.odds(x)))) for labels, x in answered if name in labels]
            )
    return [
        ("Likeliest strategy, against model labels, macro-F1", figure(macro_f1, strategies)),
        *(
            (f"Next {name}, against model labels, macro-F1", figure(macro_f1, pairs))
            for name, pairs in predicted.items()
        ),
    ]


def evaluate(data: Path, part: str, folder: Path) -> None:
    network, everything = Network(folder), corpora.conversations(data)
    held = [c for c in everything if c.part == part]
    sessions = [c for c in held if c.source == "annomi"]
    annomi, cami = coded_by(network, sessions), coded_by(network, [c for c in held if c.source == "cami"])
    misc = coded_by(network, [c for c in held if c.source.startswith("misc")])
    asks, complexes = frozenset({Code.QUESTION}), frozenset({Code.COMPLEX_REFLECTION})
    labelled = {
        "Counselor behavior": labels_of(annomi, "behavior"),
        "Client talk type": labels_of(annomi, "talk"),
        "State": labels_of(cami, "state"),
        "Action": labels_of(cami, "action"),
        **{
            f"{name.title()}, against model labels": labels_of(annomi, name, "model")
            for name in ("state", "action", "emotion")
        },
    }
    print_table(
        ["Measure", "Readers"],
        [
            *(
                (f"{name}, macro-F1 ({sum(map(len, pairs))} turns)", figure(macro_f1, pairs))
                for name, pairs in labelled.items()
            ),
            (
                "Counselor behavior, unpunctuated",
                figure(macro_f1, labels_of(coded_by(network, sessions, unpunctuated), "behavior")),
            ),
            ("Question present, F1", figure(f1_of(True), presence_of(annomi, asks, by_raters))),
            ("Reflection present, F1", figure(f1_of(True), presence_of(annomi, REFLECTIONS, by_raters))),
            ("Open against closed, macro-F1", figure(macro_f1, _kinds(annomi, Form.OPEN, lambda v: v.open_question))),
            (
                "Simple against complex, macro-F1",
                figure(
                    macro_f1,
                    _kinds(
                        annomi,
                        Form.COMPLEX,
                        lambda v: bool(complexes & set(v.codes)) if REFLECTIONS & set(v.codes) else None,
                    ),
                ),
            ),
            ("ICC of R/(R+Q)", figure(icc, session_shares(annomi, REFLECTIONS, REFLECTIONS | asks))),
            ("Mean error of the complex share", figure(mean_error, session_shares(annomi, complexes, REFLECTIONS))),
            *_calibration(network, sessions),
            *_other_heads(network, sessions),
            *_topic_recall(network, data, held),
            *_quality(network, sessions),
            *_quality(network, [c for c in everything if c.source == "annomi"]),
        ],
    )
    print_table(
        ["Task", "Class", "Turns", "F1"],
        [
            (name, label, sum(truth == label for s in pairs for truth, _ in s), figure(f1_of(label), pairs))
            for name, pairs in list(labelled.items())[:4]
            for label in sorted({truth for session in pairs for truth, _ in session})
        ],
    )
    rows, f1 = [], {}
    for code in Code:
        one = frozenset({code})
        by_people = (
            presence_of(annomi, one, by_raters) if code in REFLECTIONS | asks else presence_of(misc, one, by_codes)
        )
        both = [
            (sum(truth for s in pairs for truth, _ in s), pairs)
            for pairs in (by_people, presence_of(annomi, one, by_codes))
        ]
        figures = [figure(f1_of(True), pairs) if count else None for count, pairs in both]
        rows.append(
            (code, *(f"{fig}, {count}" if fig else "none" for fig, (count, _) in zip(figures, both, strict=True)))
        )
        options = [
            {"f1": round(fig.value, 3), "cases": count, "against": against}
            for fig, (count, _), against in zip(figures, both, ("people", "model labels"), strict=True)
            if fig
        ]
        # People's labels decide, unless they have too few cases to. Then the lower figure does.
        f1[code] = options[0] if both[0][0] >= _ENOUGH_CASES else min(options, key=itemgetter("f1"))
    print_table(["Code", "F1 against people, and cases", "F1 against model labels, and cases"], rows)
    print_table(["Between two people", "F1"], _human_agreement(everything))
    if part == "test":
        (folder / "accuracy.json").write_text(json.dumps({"format": 1, "codes": f1}, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--folder", type=Path, default=WEIGHTS)
    evaluate(**vars(parser.parse_args()))
