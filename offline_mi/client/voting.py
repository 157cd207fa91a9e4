"""MASC's calibrator: judges label each draft, and the majority is compared with the targets."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..readers.questions import ACTION, EMOTION, STATE, Judge, Question
from ..vocabulary.dialogue import Dialogue, client_says
from ..vocabulary.labels import RESISTING, Action, Emotion, likeliest
from .records import Constructs, Cue, Verdict

_CONSTRUCTS: tuple[Question[Any], ...] = (EMOTION, STATE, ACTION)
_AKIN = ((*RESISTING, Action.INFORM), (Action.HESITATE, Action.DOUBT, Action.ACKNOWLEDGE, Action.INFORM, Action.ENGAGE))


async def vote(
    judges: Sequence[Judge], dialogue: Dialogue, draft: str, targets: Constructs, threshold: float
) -> Verdict:
    # The trained judges start from the state that the client is in now, which the last turn may have changed.
    last = max((at for at, turn in enumerate(dialogue) if turn.state), default=None)
    heard = [client_says(turn.text, targets.state) if at == last else turn for at, turn in enumerate(dialogue)]
    heard.append(client_says(draft))
    readings = await asyncio.gather(*(asyncio.gather(*(judge.read(q, heard) for judge in judges)) for q in _CONSTRUCTS))
    odds = {question.name: by_judge for question, by_judge in zip(_CONSTRUCTS, readings, strict=True)}
    labels = {name: [likeliest(each) for each in by_judge] for name, by_judge in odds.items()}
    majorities = {name: Counter(votes).most_common(1)[0] for name, votes in labels.items()}
    return Verdict(
        text=draft,
        votes=tuple(Constructs(**{name: labels[name][j] for name in labels}) for j in range(len(judges))),
        voted=Constructs(**{name: label for name, (label, _) in majorities.items()}),
        agreement=sum(count >= round(threshold * len(judges)) for _, count in majorities.values()),
        mismatches=tuple(name for name, target in targets if majorities[name][0] != target),
        support=fmean(each[target] for name, target in targets for each in odds[name]),
    )


async def labels_of(judge: Judge, dialogue: Dialogue) -> Constructs:
    readings = await asyncio.gather(*(judge.read(question, dialogue) for question in _CONSTRUCTS))
    return Constructs(**{question.name: likeliest(odds) for question, odds in zip(_CONSTRUCTS, readings, strict=True)})


def select(verdicts: Sequence[Verdict]) -> Verdict:
    """Within an attempt: agreement first, then match."""
    return max(verdicts, key=lambda v: (not v.fault, v.agreement, -len(v.mismatches), v.support))


def closest_first(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Among drafts that missed: match first, then agreement."""
    return sorted(verdicts, key=lambda v: (bool(v.fault), len(v.mismatches), -v.agreement, -v.support))


def will_do(verdict: Verdict, cue: Cue) -> bool:
    """More drafts would double the wait to mend a shade of feeling, and they read worse. Anger has to show, though."""
    excused = {"emotion"} if cue.targets.emotion is not Emotion.ANGRY else set()
    # A hint is there for its subject.
    return not verdict.fault and set(verdict.mismatches) <= excused | ({"action"} if cue.hint else set())


def is_near(verdict: Verdict, cue: Cue) -> bool:
    """Whether a miss leaves the client's stance as it should be, and so is not worth a retry."""
    is_akin = any({verdict.voted.action, cue.targets.action} <= set(kin) for kin in _AKIN)
    return will_do(verdict, cue) or (is_akin and not verdict.fault and not cue.point)


def nearest_of(verdicts: Sequence[Verdict], cue: Cue) -> Verdict:
    return max(closest_first(verdicts), key=lambda verdict: (will_do(verdict, cue), is_near(verdict, cue)))
