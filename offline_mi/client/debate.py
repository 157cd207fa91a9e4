"""MASC's debate: several writers draft the client's line, then revise after seeing each other's."""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from ..engine.grammar import Grammar, speech_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..vocabulary.dialogue import Dialogue, closed, said_by, script
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Action, Speaker
from ..vocabulary.methods import Masc
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases, render
from ..vocabulary.settings import seed_for
from .disclosure import last_sentence
from .records import Cue, Verdict

_LONGEST_TOKENS = 64
_REMEMBERED_TURNS = 12
_QUOTED_WORDS = 20
_FILLER = re.compile(r"\b(Yeah|Yep|Well|Oh|Honestly|guess|suppose)\b")
# "Yeah" is no answer to a what or a how.
_OPEN, _ASSENT = re.compile(r"\b(What|How|Who|Where|When|Why)\b[^.!]*\?$"), ["Yeah", "Yep", "Yes"]
# A whole reference dialogue would leave no room in the context for the conversation.
_REFERENCE_CHARACTERS = 2000


Drafting = Callable[[], Awaitable[str]]


async def _spoken(model: LanguageModel, prompt: Prompt, grammar: Grammar, sampling: Sampling) -> str:
    """The script's label for the other speaker is no form of address."""
    return closed(re.sub(r", [Cc]ounselor(?=[,.!?])", "", await model.write(prompt, grammar, sampling)))


@dataclass(frozen=True)
class Miss:
    text: str
    reasons: list[str]


class Writers:
    def __init__(self, profile: Profile, method: Masc, models: Sequence[LanguageModel]) -> None:
        self._profile = profile
        self._method = method
        self._models = models
        self._wording = phrases("client/directions")
        self._name = profile.name if "persona" in method.briefing else "Client"
        self._standing = Prompt(self._head(), preamble=render("client/preamble", guided=method.guided_by != "nothing"))

    async def preload(self, dialogue: Dialogue) -> None:
        prompt = replace(self._standing, history=script(dialogue, self._name))
        await asyncio.gather(*(model.preload(prompt) for model in dict.fromkeys(self._models)))

    def step(
        self,
        dialogue: Dialogue,
        cue: Cue | None,
        memory: Sequence[Verdict],
        drafts: Sequence[str],
        step: int,
        seed: int,
    ) -> list[Drafting]:
        """For each writer, what writes its next draft."""
        said = said_by(Speaker.CLIENT, dialogue)[-_REMEMBERED_TURNS:]
        stale = _FILLER.findall(" ".join(said[-2:])) + (_ASSENT if cue and _OPEN.search(dialogue[-1].text) else [])
        sampling = Sampling(
            0,
            temperature=0.7,
            enough=cue.words if cue else _LONGEST_TOKENS // 2,
            limit=_LONGEST_TOKENS,
            avoid=(*said, *self._profile.style, *(verdict.text for verdict in memory)),
            stale_words=tuple(stale),
            likely=tuple(dict.fromkeys(drafts)),
        )
        openings = self._openings(cue, bool(memory), seed) if cue and step == 1 else {}
        return [
            partial(
                _spoken,
                model,
                self._prompt(dialogue, cue, memory, self.seen_by(writer, drafts)),
                speech_grammar("brief" if cue and cue.targets.action is Action.ENGAGE else "speech"),
                replace(sampling, seed=seed_for(seed, step, writer), opening=openings.get(writer, "")),
            )
            for writer, model in enumerate(self._models)
        ]

    def seen_by(self, writer: int, drafts: Sequence[str]) -> Sequence[str]:
        """All writers see one block of drafts, their own among them, so it is read once."""
        return drafts

    def _laid_out(self, direction: str, misses: list[Miss], drafts: list[str]) -> tuple[str, str]:
        """What all steps of an attempt share, and what changes with each."""
        shared = render("client/direction", direction=direction) + render("client/misses", misses=misses)
        return shared + self._wording["revise"] * (self._method.steps > 1 or bool(drafts)), render(
            "client/drafts", drafts=drafts
        )

    def _head(self) -> str:
        profile, briefing = self._profile, self._method.briefing
        if "reference" in briefing and not profile.reference:
            raise InputError(f"This client needs a profile with a reference dialogue, and {profile.id} has none.")
        lines = script(profile.reference)
        return render(
            "client/head",
            profile=profile,
            briefing=briefing,
            traits=[self._wording["traits"][trait][level] for trait, level in profile.big_five or ()],
            actions=phrases("labels")["action"],
            reference="".join(lines[: sum(end <= _REFERENCE_CHARACTERS for end in accumulate(map(len, lines)))]),
        )

    def _openings(self, cue: Cue, is_retry: bool, seed: int) -> dict[int, str]:
        """Half the writers start from a word or two that suit the action, which a small model seldom finds alone.

        Such a start can run past a question, so in an answer it is never the first writer's, except on a retry.
        """
        known, targets, draw = self._wording["openings"], cue.targets, random.Random(seed)
        options = known.get(f"{targets.action} {targets.emotion}", known.get(targets.action, []))
        if cue.is_ready:
            return {writer: f" {draw.choice(known['ready'])}" for writer in range(len(self._models))}
        may_lead = is_retry or not cue.answers or targets.action is Action.ACKNOWLEDGE
        writers = draw.sample(range(not may_lead, len(self._models)), len(self._models) // 2)
        return {writer: f" {words}" for writer, words in zip(writers, draw.sample(options, len(options)), strict=False)}

    def _prompt(self, dialogue: Dialogue, cue: Cue | None, memory: Sequence[Verdict], drafts: Sequence[str]) -> Prompt:
        prompt = replace(self._standing, history=script(dialogue, self._name), lead=f"{self._name}:")
        if not cue:
            return prompt
        wording, targets = self._wording, cue.targets
        misses = [Miss(verdict.text, self._reasons(verdict)) for verdict in memory]
        others = [draft for draft in dict.fromkeys(drafts) if draft and all(draft != miss.text for miss in misses)]
        aside, tail = self._laid_out(self._direction(cue, dialogue[-1].text), misses, others)
        manner = [wording["emotion"][targets.emotion]] * self._method.emotions + [wording["state"][targets.state]]
        lead = f"{self._name} ({', '.join(manner)}):"
        # A cached aside costs a pass of its own, which only a second step pays back.
        if self._method.steps == 1:
            aside, tail = "", aside + tail
        return replace(prompt, aside=aside, tail=tail, lead=lead, recurs=self._method.eager)

    def _aim(self, cue: Cue) -> str:
        wording = self._wording
        if cue.hint:
            kind = "own" if cue.hint[1] in self._profile.hints else str(cue.hint[0])
            return str(wording["hint"][kind].format(about=cue.hint[1]))
        if cue.point == self._profile.motivation.text:
            return str(wording["turning_point"].format(behavior=self._profile.behavior))
        if cue.is_ready:
            return str(wording["ready"].format(behavior=self._profile.behavior))
        if cue.answers and cue.targets.action is Action.INFORM:
            return str(wording["answer"])
        if cue.targets.action is Action.INFORM and not cue.facts:
            return str(wording["go_on"])
        aims = wording["action"] | (wording["with_a_point"] if cue.point else {})
        return str(aims[cue.targets.action].format(behavior=self._profile.behavior))

    def _direction(self, cue: Cue, heard: str) -> str:
        wording, aim = self._wording, self._aim(cue)
        if aim == wording["answer"] and cue.facts:
            # Without the question before it, a writer gives its last answer again.
            question = " ".join(last_sentence(heard).split()[-_QUOTED_WORDS:])
            return str(wording["fact"].format(question=question, facts=" ".join(cue.facts)))
        parts = [
            wording["answer_first"] if cue.answers and aim != wording["answer"] else "",
            aim,
            wording["point"].format(point=cue.point) if cue.point else "",
            wording["facts"].format(facts=" ".join(cue.facts)) if cue.facts else "",
        ]
        return " ".join(filter(None, parts))

    def _reasons(self, verdict: Verdict) -> list[str]:
        found = {
            "action": phrases("labels")["action"][verdict.voted.action],
            "emotion": self._wording["emotion"][verdict.voted.emotion],
            "state": self._wording["state"][verdict.voted.state],
        }
        reasons = [self._wording["miss"][name].format(found=found[name]) for name in verdict.mismatches]
        return [verdict.fault] if verdict.fault else reasons or [self._wording["miss"]["agreement"]]
