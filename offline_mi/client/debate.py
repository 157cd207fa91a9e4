"""MASC's debate: several writers draft the client's line, then revise after seeing each other's."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ..engine.grammar import speech_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..vocabulary.costs import stage
from ..vocabulary.dialogue import Dialogue, said_by, script
from ..vocabulary.labels import Action, Speaker
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases, render
from ..vocabulary.settings import seed_for
from .records import Cue, Verdict

_LONGEST_TOKENS = 64
_REMEMBERED_TURNS = 12


@dataclass(frozen=True)
class _Miss:
    text: str
    reasons: list[str]


class Writers:
    def __init__(self, profile: Profile, models: Sequence[LanguageModel]) -> None:
        self._profile = profile
        self._models = models
        self._wording = phrases("client/directions")
        traits = [self._wording["traits"][trait][level] for trait, level in profile.big_five or ()]
        # The motivation and the plans are left out: a model blurts out whatever it is told.
        self._head = render("client/head", profile=profile, traits=traits)

    async def preload(self, dialogue: Dialogue) -> None:
        prompt = Prompt(self._head, script(dialogue, self._profile.name))
        await asyncio.gather(*(model.preload(prompt) for model in dict.fromkeys(self._models)))

    async def debate(
        self, dialogue: Dialogue, cue: Cue, memory: Sequence[Verdict], drafts: Sequence[str], steps: int, seed: int
    ) -> list[tuple[str, ...]]:
        """The drafts of each step. All writers see one block of drafts, so it is read once."""
        history: list[tuple[str, ...]] = []
        for step in range(1, steps + 1):
            prompt = self._prompt(dialogue, cue, memory, drafts)
            avoid = (*said_by(Speaker.CLIENT, dialogue)[-_REMEMBERED_TURNS:], *self._profile.style)
            avoid += tuple(verdict.text for verdict in memory)
            openings = self._openings(cue, seed) if not history else []
            samplings = [
                Sampling(
                    seed_for(seed, step, writer), enough=cue.words, limit=_LONGEST_TOKENS, avoid=avoid, opening=opening
                )
                for writer, opening in zip_longest(range(len(self._models)), openings, fillvalue="")
            ]
            with stage(f"debate {step}"):
                drafts = await asyncio.gather(
                    *(
                        model.write(prompt, speech_grammar("speech"), sampling)
                        for model, sampling in zip(self._models, samplings, strict=True)
                    )
                )
            history.append(tuple(drafts))
        return history

    def _openings(self, cue: Cue, seed: int) -> list[str]:
        """Half the writers start from a word or two that suit the action, which a small model seldom finds alone."""
        options = self._wording["openings"].get(cue.targets.action, [])
        return [f" {words}" for words in random.Random(seed).sample(options, min(len(options), len(self._models) // 2))]

    def _prompt(self, dialogue: Dialogue, cue: Cue, memory: Sequence[Verdict], drafts: Sequence[str]) -> Prompt:
        wording, targets = self._wording, cue.targets
        aim = wording["action"][targets.action].format(behavior=self._profile.behavior)
        direction = [
            wording["answer_first"] if cue.answers else "",
            "" if cue.answers and targets.action is Action.INFORM else aim,
            wording["hint"][str(cue.hint[0])].format(about=cue.hint[1]) if cue.hint else "",
            wording["point"].format(point=cue.point) if cue.point else "",
        ]
        tail = render(
            "client/turn",
            direction=" ".join(filter(None, direction)),
            misses=[_Miss(verdict.text, self._reasons(verdict)) for verdict in memory],
            drafts=[d for d in dict.fromkeys(drafts) if d and all(d != verdict.text for verdict in memory)],
            aim=aim,
        )
        manner = f"{wording['emotion'][targets.emotion]}, {wording['state'][targets.state]}"
        return Prompt(self._head, script(dialogue, self._profile.name), tail, f"{self._profile.name} ({manner}):")

    def _reasons(self, verdict: Verdict) -> list[str]:
        found = {
            "action": phrases("labels")["action"][verdict.voted.action],
            "emotion": self._wording["emotion"][verdict.voted.emotion],
            "state": self._wording["state"][verdict.voted.state],
        }
        reasons = [self._wording["miss"][name].format(found=found[name]) for name in verdict.mismatches]
        return [verdict.fault] if verdict.fault else reasons or [self._wording["miss"]["agreement"]]
