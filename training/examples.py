"""One epoch's examples. Each epoch draws the large, easy sources and the rewordings afresh."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from offline_mi.readers import heads
from offline_mi.vocabulary.dialogue import Turn, passages, said_by
from offline_mi.vocabulary.labels import Emotion, Speaker
from offline_mi.vocabulary.topics import default_tree

from . import corpora
from .corpora import Conversation
from .targets import blank, mark, turn_target

_GOEMOTIONS = ("angry", "disgusted", "fearful", "happy", "neutral", "sad", "surprised")
_COMMENTS_PER_EMOTION = 90
_MESSAGES_LABELLED = 14
_SUBSTANCES = re.compile(r"drink|drank|drunk|beer|wine|alcohol|glass|bottle|pill|tablet|medic|doctor|stop|quit", re.I)


@dataclass
class Example:
    text: str
    target: np.ndarray
    # Earlier turns, each with whether its speaker is the text's.
    context: list[tuple[bool, str]] = field(default_factory=list)
    weight: float = 1.0
    rater: int | None = None


def unpunctuated(text: str) -> str:
    """As speech-to-text leaves it."""
    return " ".join(re.sub(r"[^\w\s']", " ", text.lower()).split())


def _misspelt(text: str, draw: random.Random) -> str:
    def slip(word: re.Match[str]) -> str:
        said, at = word[0], draw.randrange(1, len(word[0]) - 1)
        slips = (said[:at] + said[at + 1 :], said[:at] + said[at + 1] + said[at] + said[at + 2 :])
        return draw.choice(slips) if draw.random() < 0.3 else said

    return re.sub(r"[A-Za-z]{4,}", slip, text)


def _context(dialogue: list[Turn], index: int) -> list[tuple[bool, str]]:
    before = dialogue[max(index - heads.CONTEXT_TURNS, 0) : index]
    return [(turn.speaker is dialogue[index].speaker, turn.text) for turn in before]


def turn_examples(conversations: list[Conversation], draw: random.Random) -> list[Example]:
    examples = []
    for conversation in conversations:
        dialogue, turns = conversation.dialogue, conversation.turns
        for index, labelled in enumerate(turns):
            text, weight = labelled.turn.text, 1.0
            # A third of real turns are "mm-hmm" and "yeah": fewer of them teach as much.
            if labelled.raters and len(text.split()) <= 2:
                if draw.random() < 0.6:
                    continue
                weight = 2.0
            context = _context(dialogue, index) if draw.random() > 0.12 else []
            if draw.random() < 0.22:
                text, context = unpunctuated(text), [(own, unpunctuated(said)) for own, said in context]
            target = turn_target(labelled, turns[index + 1] if index + 1 < len(turns) else None)
            rater = int(labelled.raters[0]["annotator_id"]) if len(labelled.raters) == 1 else None
            examples.append(Example(text, target, context, weight, rater))
    return examples


def emotion_examples(data: Path, draw: random.Random) -> list[Example]:
    rows = [line.split("\t") for line in (data / "goemotions-train.tsv").read_text("utf-8").split("\n") if line]
    examples = []
    for index, emotion in enumerate(_GOEMOTIONS):
        target = blank()
        mark(target, heads.EMOTION, [Emotion(emotion)])
        comments = [text for text, labels, _ in rows if labels == str(index)]
        examples += [Example(text, target, weight=0.6) for text in draw.sample(comments, _COMMENTS_PER_EMOTION)]
    return examples


def risk_examples(data: Path, conversations: list[Conversation], draw: random.Random) -> list[Example]:
    ordinary = [
        passage
        for conversation in conversations
        for text in said_by(Speaker.CLIENT, conversation.dialogue)
        for passage in passages(text)
        if len(passage.split()) > 4
    ]
    messages = [(labels.split(","), text) for labels, text in (line.split("|") for line in corpora.lines("risks*.txt"))]
    flagged = {
        line.split()[0]: dict(f.split(":") for f in line.split()[1:]) for line in corpora.lines("crisis-labels.txt")
    }
    troubled: list[str] = []
    untroubled: list[str] = []
    for crisis in corpora.crises(data):
        for index, text in enumerate(crisis.messages[:_MESSAGES_LABELLED] if crisis.part == "train" else []):
            label = flagged.get(str(crisis.line), {}).get(str(index))
            if label is None:
                (untroubled if crisis.label == "no_crisis" else troubled).append(text[:220])
            elif label != "unsure":
                messages.append(([label], text[:400]))
    # Without these, the screen learns that any talk of drink or pills is withdrawal or an overdose.
    of_substances = [passage for passage in ordinary if _SUBSTANCES.search(passage)]
    calm = (
        draw.sample(ordinary, 500)
        + draw.sample(of_substances, 600)
        + draw.sample(troubled, 450)
        + draw.sample(untroubled, 250)
    )
    examples = []
    for labels, text in [*messages, *((["none"], text) for text in calm)]:
        if draw.random() < 0.3:
            # A disclosure is often one clause among ordinary ones.
            around = [" ".join(draw.choice(ordinary).split()[:12]), text]
            text = " ".join(draw.sample(around, 2))
        text = _misspelt(text, draw) if draw.random() < 0.25 else text
        target = blank()
        mark(target, heads.RISKS, labels)
        mark(target, heads.CONCERNS, labels)
        examples.append(Example(unpunctuated(text) if draw.random() < 0.3 else text, target))
    return examples


@dataclass
class Comparison:
    """Texts, each of which should be nearest to the statements that its row of `belongs` marks.

    A last column stands for none of them.
    """

    texts: list[str]
    statements: list[str]
    belongs: np.ndarray


def topic_comparisons(fillers: list[str], draw: random.Random) -> list[Comparison]:
    tree = default_tree()
    by_name = {topic.name: topic.path for topic in tree.topic}
    rows = [line.split("|") for line in corpora.lines("topics*.txt")]
    draw.shuffle(rows)
    comparisons = []
    for start in range(0, len(rows), 80):
        batch = rows[start : start + 80]
        paths = [by_name.get(name) for name, _ in batch]
        texts = [f"{draw.choice(fillers)} {text}" if draw.random() < 0.3 else text for _, text in batch]
        belongs = [
            [path is not None and leaf.path[: len(path)] == path for leaf in tree.leaves()] + [path is None]
            for path in paths
        ]
        comparisons.append(Comparison(texts, [leaf.meaning for leaf in tree.leaves()], np.array(belongs)))
    return comparisons


def match_comparisons(draw: random.Random) -> list[Comparison]:
    comparisons = []
    for part, statements, turns in corpora.match_cases():
        if part == "train":
            belongs = np.eye(len(statements) + 1, dtype=bool)[[-1 if at is None else at for at, _ in turns]]
            texts = [unpunctuated(text) if draw.random() < 0.2 else text for _, text in turns]
            comparisons.append(Comparison(texts, statements, belongs))
    return comparisons
