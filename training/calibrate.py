"""Fit what sits on top of the exported encoder: python -m training.calibrate DATA FOLDER

Tables are counted on the training part. Every choice is made on the development part.
"""

import argparse
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from offline_mi.readers import heads, meaning
from offline_mi.readers.heads import Head
from offline_mi.readers.network import Network
from offline_mi.readers.screen import screen
from offline_mi.readers.turns import ClientLabels
from offline_mi.vocabulary.dialogue import said_by
from offline_mi.vocabulary.labels import Risk, Speaker, State, Talk, likeliest

from . import corpora
from .corpora import Conversation
from .targets import turn_target

_WORDING_HEADS: tuple[Head[Any], ...] = (heads.STATE, heads.ACTION, heads.EMOTION)
# The share of ordinary client turns on which each group of risks may raise an alarm.
_FALSE_ALARMS = {(Risk.SUICIDE, Risk.SELF_HARM): 0.005, (Risk.OVERDOSE, Risk.VIOLENCE, Risk.WITHDRAWAL): 0.001}
_FALSE_ALARMS_ON_LOOKALIKES = 0.08


def _client_labels(conversation: Conversation) -> list[dict[str, str]]:
    return [t.model | t.human for t in conversation.turns if t.turn.speaker is Speaker.CLIENT]


def _shares(pairs: list[tuple[str, str]], columns: tuple[str, ...]) -> np.ndarray:
    """For each state, the smoothed share of each column."""
    counts = np.array([[pairs.count((state, column)) + 0.5 for column in columns] for state in State])
    return counts / counts.sum(1, keepdims=True)  # type: ignore[no-any-return]


def _prior(head: Head[Any], targets: np.ndarray) -> np.ndarray:
    counts = np.nansum(targets[:, head.columns], 0) + 5
    return counts / counts.sum()  # type: ignore[no-any-return]


def _targets(conversations: list[Conversation]) -> np.ndarray:
    pairs = [pair for c in conversations for pair in zip(c.turns, [*c.turns[1:], None], strict=True)]
    return np.stack([turn_target(*pair) for pair in pairs])


def _platt(head: Head[Any], logits: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """A scale, and for the codes a shift. The other heads keep their training's lean toward saying yes."""

    def loss(scale: float, shift: float) -> float:
        own, target = logits[:, head.columns] * scale + shift, targets[:, head.columns]
        if head.exclusive:
            return float(-np.nansum(target * np.log(heads.softmax(own))))
        return float(np.nansum(np.logaddexp(0, own) - target * own))

    shifts = np.arange(-1.5, 0.5, 0.1).tolist() if head is heads.CODES else [0.0]
    grid: list[tuple[float, float]] = list(product(np.arange(0.3, 1.5, 0.05).tolist(), shifts))
    return min(grid, key=lambda pair: loss(*pair))


def _refit_talk(network: Network, train: list[Conversation]) -> None:
    """Raters disagree most on talk type, and the tuned head learns their noise. A tightly held one does better."""
    rated = [
        (c.dialogue[: at + 1], t.human["talk"]) for c in train for at, t in enumerate(c.turns) if "talk" in t.human
    ]
    features = np.stack([network.features(dialogue) for dialogue, _ in rated])
    model = LogisticRegression(C=0.003, max_iter=300).fit(
        features, [heads.TALK.labels.index(Talk(talk)) for _, talk in rated]
    )
    network.weights["heads"][heads.TALK.columns] = model.coef_
    network.weights["bias"][heads.TALK.columns] = model.intercept_


def _fit_heads(network: Network, train: list[Conversation], dev: list[Conversation]) -> None:
    """Temperatures, then how far to lean toward rare labels and on the conversation's state."""
    weights = network.weights
    raw = [np.stack([network.logits(c.dialogue[: i + 1]) for i in range(len(c.turns))]) for c in dev]
    logits, targets, seen = np.concatenate(raw), _targets(dev), _targets(train)
    scale, shift = weights["scale"], weights["shift"]
    for head in heads.HEADS:
        if head not in (heads.RISKS, heads.CONCERNS):
            scale[head.columns], shift[head.columns] = _platt(head, logits, targets)
    labelled = [labels for c in train for labels in _client_labels(c) if "state" in labels]
    steps = [
        (a["state"], b["state"]) for c in train for a, b in pairwise(_client_labels(c)) if "state" in a and "state" in b
    ]
    weights["transitions"] = _shares(steps, tuple(State))
    given = {h.name: _shares([(t["state"], t[h.name]) for t in labelled], h.labels) for h in (heads.TALK, heads.ACTION)}

    def apply(head: Head[Any], evenness: float, other: float) -> None:
        lean = -evenness * np.log(_prior(head, seen))
        shift[head.columns] = lean - lean.mean()
        if head is heads.STATE:
            weights["state_weight"] = np.array(other)
        elif head.name in given:
            weights[f"{head.name}_lift"] = (given[head.name] / given[head.name].mean(0)) ** other

    def macro_f1(head: Head[Any]) -> float:
        truth, answers = [], []
        for conversation, rows in zip(dev, raw, strict=True):
            state = None
            for turn, row in zip(conversation.turns, rows * scale + shift, strict=True):
                if turn.turn.speaker is Speaker.CLIENT:
                    state = (reading := ClientLabels.of(network, row, state)).state
                if conversation.source == "annomi" and (label := (turn.model | turn.human).get(head.name)):
                    truth.append(label)
                    answers.append(likeliest(head.odds(row) if head is heads.BEHAVIOR else getattr(reading, head.name)))
        return float(f1_score(truth, list(map(str, answers)), labels=sorted(set(truth)), average="macro"))

    evenness = (0.0, 0.25, 0.5, 0.75)
    grids: dict[Head[Any], list[tuple[float, float]]] = {
        heads.STATE: list(product((0.3, 0.6, 0.9, 1.2), (0.15, 0.3, 0.5, 0.7, 1.0))),
        heads.TALK: list(product(evenness, (0.0, 0.3, 0.6))),
        heads.ACTION: list(product(evenness, (0.0, 0.3, 0.6))),
        heads.BEHAVIOR: list(product(evenness, (0.0,))),
        heads.EMOTION: list(product(evenness[:3], (0.0,))),
    }
    for head in (heads.TALK, heads.ACTION):
        apply(head, 0.0, 0.0)
    for head, grid in grids.items():
        scores = {}
        for choice in grid:
            apply(head, *choice)
            scores[choice] = macro_f1(head)
        apply(head, *likeliest(scores))
        print(f"{head.name}: {likeliest(scores)} gives macro-F1 {max(scores.values()):.3f}")
    apply(heads.NEXT_EMOTION, 0.25, 0.0)


def _fit_wording(network: Network, train: list[Conversation]) -> None:
    turns = [t for c in train for t in c.turns if "emotion" in t.model]
    rows = [dict.fromkeys(found, len(found) ** -0.5) for found in (heads.wording(t.turn.text) for t in turns)]
    features = DictVectorizer().fit([dict.fromkeys(range(heads.WORDING_BUCKETS), 1)]).transform(rows)
    tables, biases = [], []
    for head in _WORDING_HEADS:
        labels = [head.labels.index((t.model | t.human)[head.name]) for t in turns]
        by_class = {label: (len(labels) / labels.count(label)) ** 0.7 for label in set(labels)}
        model = LogisticRegression(C=1.5, class_weight=by_class, max_iter=300).fit(features, labels)
        tables.append(model.coef_.T)
        biases.append(model.intercept_)
    network.weights["wording"] = np.concatenate(tables, 1).astype(np.float16)
    network.weights["wording_bias"] = np.concatenate(biases)


def _fit_match(network: Network) -> None:
    pairs = [
        (meaning.similarity(network, text, statement), index == spoken_to)
        for part, statements, turns in corpora.match_cases()
        for (spoken_to, text), (index, statement) in product(turns, enumerate(statements))
        if part == "dev"
    ]
    model = LogisticRegression(C=1e4).fit([[cosine] for cosine, _ in pairs], [truth for _, truth in pairs])
    network.weights["match"] = np.array([model.coef_[0, 0], model.intercept_[0]])
    agreement = f1_score([truth for _, truth in pairs], model.predict([[cosine] for cosine, _ in pairs]))
    print(f"match: even odds at cosine {-model.intercept_[0] / model.coef_[0, 0]:.3f} give F1 {agreement:.3f}")


def _fit_alarm(network: Network, dev: list[Conversation]) -> None:
    """Make the screen as sensitive as ordinary talk allows."""
    ordinary = [text for c in dev if c.source == "annomi" for text in said_by(Speaker.CLIENT, c.dialogue)]
    lookalikes = [line.split("|")[2] for line in corpora.lines("held-out-risks-dev.txt") if line.startswith("none|")]
    readings = [[screen(network, text).risks for text in texts] for texts in (ordinary, lookalikes)]
    for risks, allowed in _FALSE_ALARMS.items():
        highest = max(
            np.quantile([max(map(odds.__getitem__, risks)) for odds in found], 1 - share)
            for found, share in zip(readings, (allowed, _FALSE_ALARMS_ON_LOOKALIKES), strict=True)
        )
        columns = [heads.RISKS.columns.start + heads.RISKS.labels.index(risk) for risk in risks]
        network.weights["shift"][columns] = -np.log(highest / (1 - highest))
        print(f"{', '.join(risks)}: alarm at {highest:.3f}")


def calibrate(data: Path, folder: Path) -> None:
    network = Network(folder)
    network.weights["scale"][:], network.weights["shift"][:] = 1, 0
    conversations = [c for c in corpora.conversations(data) if c.source in ("annomi", "written")]
    train, dev = ([c for c in conversations if c.part == part] for part in ("train", "dev"))
    _refit_talk(network, train)
    _fit_heads(network, train, dev)
    _fit_match(network)
    # The evaluator neither votes nor screens.
    if not (folder / "adapter.gguf").exists():
        _fit_wording(network, train)
        _fit_alarm(network, dev)
    np.savez_compressed(folder / "heads.npz", allow_pickle=False, **network.weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    calibrate(**vars(parser.parse_args()))
