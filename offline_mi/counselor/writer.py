"""What the counselor asks of the language model: a choice of strategies, and lines that carry them out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.grammar import json_grammar, speech_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..readers.schemas import Strategies
from ..vocabulary.dialogue import Dialogue, closed, said_by, script
from ..vocabulary.labels import Speaker, State, Strategy, Talk
from ..vocabulary.prompts import phrases, render
from ..vocabulary.topics import Topic
from .records import Moment
from .search import Clue
from .strategies import ASKING, REFLECTING, STEERING, Menu

_REMEMBERED_TURNS = 8
_QUOTED_WORDS = 28
_A_WHOLE_CLAUSE = 6
# A small model's reflection goes wrong where it starts to explain.
_AFTERTHOUGHT = re.compile(r"^((?:\S+ ){4,}?\S+) because (?!of ).*")
# A comma between two adjectives, or before the main clause, ends nothing.
_CUT_SHORT = re.compile(r"\b((an?|the) [\w-]+(?<!lot)(?<!while)|(that|So) (if|when|without|although) [^,]+),$")
_TIC = re.compile(r"\b(feel|really|deeply|routine|significant)\b")
_TAKES_TWO_SENTENCES = (Strategy.INFORM, Strategy.ADVISE)


@dataclass(frozen=True)
class Situation:
    dialogue: Dialogue
    moment: Moment
    state: State | None
    topic: Topic | None
    clue: Clue | None = None
    talk: Talk = Talk.NEUTRAL
    # Whether the client has only assented, which leaves nothing new to reflect.
    is_quiet: bool = False


class Writer:
    """`spelled_out` gives the model the state and the topic's description on every call, as the paper does."""

    def __init__(self, model: LanguageModel, behavior: str | None, goal: str | None, spelled_out: bool) -> None:
        self._model = model
        self._spelled_out = spelled_out
        self._goal = goal or "making a change"
        self._wording = phrases("counselor/directions")
        self._behavior = behavior or "this"
        self._head = render("counselor/head", behavior=behavior)
        strategies = spelled_out and phrases("labels")["strategy"]
        self._preamble = render("counselor/preamble", strategies=strategies, examples=self._wording["examples"])

    async def preload(self, dialogue: Dialogue) -> None:
        await self._model.preload(self._prompt(dialogue))

    async def select(self, situation: Situation, menu: Menu, seed: int) -> tuple[Strategy, ...]:
        ask = render("counselor/select", situation=self._briefing(situation))
        answer = await self._model.write(
            self._prompt(situation.dialogue, ask),
            json_grammar("strategies", first=menu.first, second=menu.second),
            Sampling(seed, temperature=1.0, top_p=1.0, limit=64),
        )
        chosen = Strategies.model_validate_json(answer)
        is_wanted = {chosen.first, chosen.second} - {Strategy.NO_STRATEGY} or {Strategy.NO_STRATEGY}
        # A question goes last, or nobody answers it.
        return tuple(sorted(is_wanted, key=lambda s: (s in ASKING, s != chosen.first)))

    async def write(self, situation: Situation, strategies: Sequence[Strategy], variant: int, seed: int) -> str:
        directions = f" {self._wording['then']} ".join(self._direction(situation, s) for s in strategies)
        tail = render("counselor/turn", direction=f"{self._briefing(situation)} {directions}".strip())
        said = said_by(Speaker.COUNSELOR, situation.dialogue)
        leads = self._leads(situation, strategies[0])
        opening = leads[(len(said) + variant) % len(leads)]
        sampling = Sampling(
            seed,
            temperature=0.55,
            enough=sum(_enough_tokens(s) for s in strategies) + 18 * (len(strategies) - 1),
            limit=sum(44 if s in _TAKES_TWO_SENTENCES else 32 for s in strategies),
            avoid=(*said[-_REMEMBERED_TURNS:], situation.dialogue[-1].text, *self._wording["examples"].values()),
            opening=f" {opening}".rstrip(),
            stale_words=tuple(_TIC.findall(" ".join(said[-2:]))),
        )
        prompt = self._prompt(situation.dialogue, tail, "Counselor:")
        grammar = _grammar_for(strategies)
        text = await self._model.write(prompt, speech_grammar(grammar), sampling)
        return closed(_first_clause(text) if grammar == "clause" else text)

    def _leads(self, situation: Situation, strategy: Strategy) -> list[str]:
        usual = self._wording["leads"].get(strategy, [""]) if situation.moment is not Moment.DECLINED else [""]
        if situation.is_quiet and strategy in REFLECTING:
            return list(self._wording["leads_after"]["quiet"])
        talk = Talk.CHANGE if situation.clue and situation.clue.is_fresh else situation.talk
        return list(self._wording["leads_after"].get(talk, usual) if strategy is Strategy.COMPLEX_REFLECTION else usual)

    def _prompt(self, dialogue: Dialogue, tail: str = "", lead: str = "") -> Prompt:
        return Prompt(self._head, script(dialogue), tail, lead, self._preamble)

    def _briefing(self, situation: Situation) -> str:
        if not self._spelled_out or not situation.state or situation.moment not in STEERING:
            return ""
        topic = situation.topic
        subject = self._wording["topic"].format(about=topic.about, description=topic.description) if topic else ""
        return f"{self._wording['state'][situation.state].format(goal=self._goal)} {subject}".strip()

    def _direction(self, situation: Situation, strategy: Strategy) -> str:
        has_nothing_to_explore = situation.moment is Moment.EXPLORING and not situation.topic
        special = {} if has_nothing_to_explore else self._wording["moment"].get(situation.moment, {})
        if clue := situation.clue:
            special = special | self._wording["clue"] | (self._wording["fresh_clue"] if clue.is_fresh else {})
        special = special | (self._wording["quiet"] if situation.is_quiet else {})
        wording = special.get(strategy, self._wording["strategy"][strategy])
        # The behavior sets where a list starts, so that sessions don't all open alike.
        asked = sum("?" in text for text in said_by(Speaker.COUNSELOR, situation.dialogue))
        direction: str = wording if isinstance(wording, str) else wording[(asked + len(self._behavior)) % len(wording)]
        said = clue.said if clue and strategy in ASKING else situation.dialogue[-1].text
        about = situation.topic.about if situation.topic else ""
        return direction.format(
            about=about, behavior=self._behavior, goal=self._goal, said=" ".join(said.split()[-_QUOTED_WORDS:])
        )


def _first_clause(text: str) -> str:
    return "" if _CUT_SHORT.search(text) else _AFTERTHOUGHT.sub(r"\1,", text)


def _enough_tokens(strategy: Strategy) -> int:
    return 10 if strategy in _TAKES_TWO_SENTENCES else _A_WHOLE_CLAUSE if strategy in REFLECTING else 3


def _grammar_for(strategies: Sequence[Strategy]) -> str:
    if len(strategies) == 1 and strategies[0] in REFLECTING:
        return "clause"
    if not set(strategies) & set(ASKING):
        return "statement"
    if len(strategies) > 1:
        return "speech"
    return "open_question" if strategies[0] is Strategy.OPEN_QUESTION else "question"
