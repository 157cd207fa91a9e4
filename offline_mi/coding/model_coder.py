"""Coding by a language model: CAMI's coder, and the judge that the readers are compared with."""

import asyncio
from typing import Any

from ..engine.compute import compute
from ..engine.requests import LanguageModel
from ..readers import questions
from ..readers.language_model import ModelReader
from ..readers.network import Network
from ..readers.questions import Question
from ..readers.turns import counselor_labels
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import likeliest, ranked
from .volleys import CounselorVolley, Volley

_SHORTLIST = 5
_OF_CLIENTS: tuple[Question[Any], ...] = (questions.TALK, questions.STATE, questions.ACTION, questions.EMOTION)


async def recode(
    model: LanguageModel, network: Network, dialogue: Dialogue, volleys: list[Volley], *, shortlist: bool
) -> list[Volley]:
    """With `shortlist`, the model picks each coded volley's code from the reader's top five, and no more."""
    reader = ModelReader(
        model, frequent=[questions.CODE] if shortlist else [questions.BEHAVIOR, questions.CODE, *_OF_CLIENTS]
    )
    recoded = []
    for end, volley in enumerate(volleys, 1):
        so_far = dialogue[:end]
        changes: dict[str, object] = {}
        if not shortlist:
            asked = [questions.BEHAVIOR] if isinstance(volley, CounselorVolley) else _OF_CLIENTS
            answers = await asyncio.gather(*(reader.read(question, so_far) for question in asked))
            changes = {question.name: likeliest(odds) for question, odds in zip(asked, answers, strict=True)}
            changes["uncertain"] = ()
        # The model can only pick a code, so the reader says whether a volley takes one at all.
        if isinstance(volley, CounselorVolley) and volley.codes:
            among = ranked((await compute(counselor_labels, network, so_far)).codes)[:_SHORTLIST] if shortlist else None
            code = likeliest(await reader.read(questions.CODE, so_far, among))
            changes |= {"codes": (code,), "uncertain": ()}
        recoded.append(volley.model_copy(update=changes))
    return recoded
