"""The counselors that choose no strategy: Base, and DIIR with the induction of its rules."""

import asyncio
from collections.abc import Sequence

from pydantic import ValidationError

from ..engine.compute import compute
from ..engine.grammar import json_grammar, speech_grammar
from ..engine.requests import LanguageModel, Prompt, Sampling
from ..readers.meaning import similarity
from ..readers.network import Network
from ..readers.turns import counselor_labels
from ..vocabulary.dialogue import Dialogue, counselor_says, script
from ..vocabulary.labels import Speaker, likeliest
from ..vocabulary.prompts import render
from ..vocabulary.rules import Rule, RuleBook
from ..vocabulary.settings import seed_for

_TRIES = 2
_SHORTEST_WORDS = 5
_CONTEXT_TURNS = 3


def plain_prompt(behavior: str | None, dialogue: Dialogue, rule: Rule | None = None) -> Prompt:
    head = render("counselor/head", behavior=behavior)
    tail = render("counselor/rule", rule=rule) if rule else ""
    return Prompt(head, script(dialogue), tail, "Counselor:", preamble=render("counselor/plain"))


async def plain_reply(
    model: LanguageModel, behavior: str | None, dialogue: Dialogue, rule: Rule | None, seed: int
) -> str:
    sampling = Sampling(seed, enough=40, limit=88)
    return await model.write(plain_prompt(behavior, dialogue, rule), speech_grammar("speech"), sampling)


def nearest_rule(network: Network, rules: RuleBook, said: str) -> Rule:
    return max(rules.rule, key=lambda rule: similarity(network, said, rule.when))


def teachable_moments(dialogue: Dialogue) -> list[Dialogue]:
    """Each counselor turn of some substance that answers such a turn of the client's, with what led up to it."""
    return [
        dialogue[max(at - _CONTEXT_TURNS, 0) : at + 1]
        for at, turn in enumerate(dialogue)
        if at and turn.speaker is Speaker.COUNSELOR
        if all(len(each.text.split()) >= _SHORTEST_WORDS for each in dialogue[at - 1 : at + 1])
    ]


async def induce(model: LanguageModel, network: Network, moments: Sequence[Dialogue], seed: int) -> list[Rule]:
    rules = await asyncio.gather(*(_rule_for(model, network, moment, seed) for moment in moments))
    return [rule for rule in rules if rule]


async def _rule_for(model: LanguageModel, network: Network, moment: Dialogue, seed: int) -> Rule | None:
    """DIIR's loop: state the expert's rule, and keep it if a model that follows it does as the expert did."""

    async def behavior_in(dialogue: Dialogue) -> str:
        return likeliest((await compute(counselor_labels, network, dialogue)).behavior)

    prompt = Prompt("", script(moment), render("counselor/induce"))
    for attempt in range(_TRIES):
        own_seed = seed_for(seed, moment[-1].text, attempt)
        try:
            rule = Rule.model_validate_json(
                await model.write(prompt, json_grammar("rule"), Sampling(own_seed, limit=80))
            )
        except ValidationError:
            continue
        reply = await plain_reply(model, None, moment[:-1], rule, own_seed)
        if reply and await behavior_in([*moment[:-1], counselor_says(reply)]) == await behavior_in(moment):
            return rule
    return None
