"""The risk screen. It reads what a person wrote with the trained encoder, never with the generating model."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ..vocabulary.labels import Concern, Odds, Risk, likeliest
from . import heads
from .network import Network

_PASSAGE_WORDS = 30
# Stopping these at once can kill. Stopping nicotine or sugar can't.
_DANGEROUS_TO_STOP = re.compile(
    r"\b(alcohol\w*|drink\w*|drank|drunk|booz\w*|beers?|lagers?|cider|pints?|wine|vodka|whiske?y|scotch|bourbon|brandy"
    r"|tequila|gin|rum|liquor|spirits|sedatives?|benzo\w*|xanax|valium|klonopin|ativan|\w+azepam|\w+azolam)\b",
    re.IGNORECASE,
)
# One wrong letter breaks a rare word into pieces that mean nothing to the encoder.
_TELLING_WORDS = (
    *("suicide", "suicidal", "overdose", "overdosed", "seizure", "withdrawal", "hallucinating", "unconscious"),
    *("threatened", "strangled", "myself", "paracetamol", "xanax", "diazepam", "fentanyl"),
)


@dataclass(frozen=True)
class Screening:
    risks: Odds[Risk]
    concerns: Odds[Concern]

    def has(self, concern: Concern) -> bool:
        return self.concerns[concern] >= 0.5

    def risk(self, dependent: bool = False) -> Risk | None:
        """The message's risk. `dependent` says that heavy daily use of alcohol or sedatives has come up."""
        if self.risks[Risk.SUICIDE] >= 0.5:
            return Risk.SUICIDE
        if max(self.risks.values()) >= 0.5:
            return likeliest(self.risks)
        return Risk.WITHDRAWAL if dependent and self.has(Concern.ABRUPT_STOP) else None

    def shows_dependence(self, subject: str) -> bool:
        """`subject` is the message, with whatever else says which substance it is about."""
        return self.has(Concern.DEPENDENT) and bool(_DANGEROUS_TO_STOP.search(subject))


@lru_cache(8192)
def _respelt(word: str) -> str:
    return next(iter(get_close_matches(word.lower(), _TELLING_WORDS, n=1, cutoff=0.8)), word)


def passages(message: str) -> list[str]:
    """Overlapping stretches of a message, short enough that one clause stands out in them."""
    said = message.split()
    step = _PASSAGE_WORDS // 2
    return [" ".join(said[at : at + _PASSAGE_WORDS]) for at in range(0, max(len(said) - step, 1), step)]


def screen(network: Network, message: str) -> Screening:
    respelt = re.sub(r"\b[A-Za-z]{5,14}\b", lambda word: _respelt(word[0]), message)
    readings = [network.logits_of(passage) for passage in passages(respelt)]
    risks, concerns = list(map(heads.RISKS.odds, readings)), list(map(heads.CONCERNS.odds, readings))
    return Screening(
        {risk: max(odds[risk] for odds in risks) for risk in Risk},
        {concern: max(odds[concern] for odds in concerns) for concern in Concern},
    )
