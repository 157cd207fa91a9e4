"""What the trained encoder is given and what it answers. Training and the product share this."""

import zlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from ..vocabulary.dialogue import words
from ..vocabulary.labels import (
    Action,
    Behavior,
    ClientCue,
    Code,
    Concern,
    CounselorCue,
    Emotion,
    Risk,
    State,
    Strategy,
    Talk,
)

Label = TypeVar("Label", bound=StrEnum)

CONTEXT_TOKENS = 44
CONTEXT_TURNS = 3
WINDOW_TOKENS = 110
WORDING_BUCKETS = 1 << 14
# In BERT's vocabulary. Two unused tokens say who spoke each turn of the context.
_START, _SEPARATOR, _OWN_TURN, _OTHERS_TURN = 101, 102, 2, 3


class Form(StrEnum):
    """What AnnoMI's raters marked in a counselor's turn. OPEN and COMPLEX are given a question or reflection."""

    QUESTION = "question"
    OPEN = "open"
    REFLECTION = "reflection"
    COMPLEX = "complex"


@dataclass(frozen=True)
class Head(Generic[Label]):
    name: str
    labels: tuple[Label, ...]
    # Whether exactly one label holds. Otherwise each has its own probability.
    exclusive: bool

    @cached_property
    def columns(self) -> slice:
        start = sum(len(head.labels) for head in HEADS[: HEADS.index(self)])
        return slice(start, start + len(self.labels))

    def odds(self, logits: np.ndarray) -> dict[Label, float]:
        own = logits[self.columns]
        shares = softmax(own) if self.exclusive else 1 / (1 + np.exp(-own))
        return dict(zip(self.labels, shares.tolist(), strict=True))


_FROM_FORM = (Code.QUESTION, Code.SIMPLE_REFLECTION, Code.COMPLEX_REFLECTION)

BEHAVIOR = Head("behavior", tuple(Behavior), True)
FORM = Head("form", tuple(Form), False)
CODES = Head("codes", tuple(code for code in Code if code not in _FROM_FORM), False)
STRATEGIES = Head("strategies", tuple(Strategy), False)
COUNSELOR_CUES = Head("counselor_cues", tuple(CounselorCue), False)
NEXT_ACTION = Head("next_action", tuple(Action), True)
NEXT_EMOTION = Head("next_emotion", tuple(Emotion), True)
TALK = Head("talk", tuple(Talk), True)
STATE = Head("state", tuple(State), True)
ACTION = Head("action", tuple(Action), True)
EMOTION = Head("emotion", tuple(Emotion), True)
CLIENT_CUES = Head("client_cues", tuple(ClientCue), False)
RISKS = Head("risks", tuple(Risk), False)
CONCERNS = Head("concerns", tuple(Concern), False)

HEADS: tuple[Head[Any], ...] = (
    *(BEHAVIOR, FORM, CODES, STRATEGIES, COUNSELOR_CUES, NEXT_ACTION, NEXT_EMOTION),
    *(TALK, STATE, ACTION, EMOTION, CLIENT_CUES, RISKS, CONCERNS),
)
WIDTH = sum(len(head.labels) for head in HEADS)


def softmax(logits: np.ndarray) -> np.ndarray:
    weights: np.ndarray = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)  # type: ignore[no-any-return]


def framed(context: list[tuple[bool, list[int]]], text: list[int]) -> tuple[list[int], int]:
    """The encoder's input, and where the text starts in it. Context turns say if the speaker is the text's."""
    before: list[int] = []
    for is_own, tokens in reversed(context[-CONTEXT_TURNS:]):
        room = CONTEXT_TOKENS - len(before) - 1
        if room > 3:
            before = [_OWN_TURN if is_own else _OTHERS_TURN, *tokens[-room:], *before]
    opening = [_START, *before, _SEPARATOR] if before else [_START]
    return [*opening, *text, _SEPARATOR], len(opening) if before else 0


def wording(text: str) -> list[int]:
    """A text's words and word pairs, as rows of the wording reader's table."""
    said = ["^", *words(text), *(mark for mark in "?!" if mark in text)]
    return sorted({zlib.crc32(gram.encode()) % WORDING_BUCKETS for gram in (*said, *map(" ".join, pairwise(said)))})
