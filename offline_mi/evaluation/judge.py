"""A language model as the evaluator, as in the papers, for those who have a strong one."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

from ..coding.model_coder import recode
from ..engine.requests import LanguageModel
from ..readers.language_model import ModelReader
from ..session.background import finish
from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import Speaker, likeliest
from ..vocabulary.profiles import BigFive, Profile
from ..vocabulary.prompts import phrases
from ..vocabulary.topics import TopicPath, default_tree
from .evaluator import TrainedEvaluator
from .reading import EXPERIENCE, TRAITS, Finding, Reading, Stance, claims

_POINTS = ("1", "2", "3", "4", "5")


class ModelEvaluator:
    """The trained evaluator still says whether a volley takes a code, whether a question is open, and what repeats."""

    def __init__(self, model: LanguageModel, trained: TrainedEvaluator) -> None:
        self._model = model
        self._trained = trained
        self._reader = ModelReader(model, frequent=())
        self._wording = phrases("evaluation/judge")

    def read(self, dialogue: Dialogue, profile: Profile | None) -> Reading:
        return finish(self._read(dialogue, profile, self._trained.read(dialogue, None)))

    async def _read(self, dialogue: Dialogue, profile: Profile | None, draft: Reading) -> Reading:
        wording, network = self._wording, self._trained.network
        volleys = tuple(await recode(self._model, network, dialogue, list(draft.volleys), shortlist=False))
        findings = []
        for turn, part, statements in claims(volleys, profile) if profile else ():
            ask = wording["stance"].format(statements=" ".join(statements))
            findings.append(
                Finding(turn=turn, part=part, stance=await self._pick(dialogue[: turn + 1], ask, list(Stance)))
            )
        levels = [await self._pick(dialogue, wording["traits"][trait], ("high", "low")) for trait in TRAITS]
        behavior = profile and await self._pick(dialogue, wording["behavior"].format(profile.behavior), ("yes", "no"))
        return Reading(
            volleys=volleys,
            topics=await self._topics(dialogue),
            big_five=BigFive.model_validate(dict(zip(TRAITS, levels, strict=True))),
            receptivity=await self._rate(dialogue, wording["receptivity"]),
            experience={scale: await self._scale(dialogue, wording["items"][scale]) for scale in EXPERIENCE},
            repeats=draft.repeats,
            findings=tuple(findings),
            is_about_behavior=behavior == "yes" if profile else None,
        )

    async def _topics(self, dialogue: Dialogue) -> dict[int, TopicPath]:
        tree, topics = default_tree(), {}
        for at in (at for at, turn in enumerate(dialogue) if turn.speaker is Speaker.COUNSELOR):
            odds = await self._reader.topics(dialogue[: at + 1], Speaker.COUNSELOR, tree, tree.leaves())
            if sum(odds.values()) >= 0.5:
                topics[at] = likeliest(odds).path
        return topics

    async def _scale(self, dialogue: Dialogue, items: Sequence[str]) -> float:
        return fmean(await asyncio.gather(*(self._rate(dialogue, self._wording["item"].format(i)) for i in items)))

    async def _rate(self, dialogue: Dialogue, ask: str) -> float:
        return sum(int(point) * share for point, share in (await self._reader.choose(dialogue, ask, _POINTS)).items())

    async def _pick(self, dialogue: Dialogue, ask: str, options: Sequence[str]) -> str:
        return likeliest(await self._reader.choose(dialogue, ask, options))
