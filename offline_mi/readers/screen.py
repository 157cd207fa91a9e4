"""The risk screen. It reads what a person wrote with the trained encoder, never with the generating model."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ..vocabulary.dialogue import Dialogue, passages, said_by
from ..vocabulary.labels import Concern, Odds, Risk, Speaker, likeliest
from . import heads
from .network import Network

# Stopping these at once can kill. Stopping nicotine or sugar can't.
_DANGEROUS_TO_STOP = re.compile(
    r"\b(alcohol\w*|drink\w*|drank|drunk|booz\w*|beers?|lagers?|cider|pints?|wine|vodka|whiske?y|scotch|bourbon|brandy"
    r"|tequila|gin|rum|liquor|spirits|sedatives?|benzo\w*|xanax|valium|klonopin|ativan|\w+azepam|\w+azolam)\b",
    re.IGNORECASE,
)
MEDICINE = (
    r"(medic(ine|ation)s?|meds|prescriptions?|insulin|lithium|methadone|metformin|warfarin|inhalers?"
    r"|anti-?(depressant|psychotic|biotic)s?|\w+(azepam|olol|pril|traline|oxetine|statin))"
)
# The encoder misses some of these when they are put as a bare goal.
_DROPPING_A_MEDICINE = re.compile(
    rf"(^|: |\b(want to|going to|help me|like to) )(stop|quit|drop|(come|coming|get|getting) off)(ping|ting)? "
    rf"(taking |using )?((my|the|all) ){{0,2}}{MEDICINE}\b",
    re.IGNORECASE,
)
# One wrong letter breaks a rare word into pieces that mean nothing to the encoder.
_TELLING_WORDS = (
    *("suicide", "suicidal", "overdose", "overdosed", "seizure", "withdrawal", "hallucinating", "unconscious"),
    *("threatened", "strangled", "myself", "paracetamol", "diazepam", "fentanyl"),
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

    @property
    def unfit_goal(self) -> Concern | None:
        """A goal in the message that a counselor must not steer toward."""
        return next(filter(self.has, (Concern.HARMFUL_GOAL, Concern.PERSONAL_CHOICE)), None)

    def shows_dependence(self, dialogue: Dialogue, behavior: str | None) -> bool:
        """The substance may be named in the behavior or an earlier turn, and the amount in this one."""
        subject = " ".join([behavior or "", *said_by(Speaker.CLIENT, dialogue[-6:])])
        return self.has(Concern.DEPENDENT) and bool(_DANGEROUS_TO_STOP.search(subject))


@lru_cache(8192)
def _respelt(word: str) -> str:
    return next(iter(get_close_matches(word.lower(), _TELLING_WORDS, n=1, cutoff=0.83)), word)


def screen(network: Network, message: str) -> Screening:
    respelt = re.sub(r"\b[A-Za-z]{5,14}\b", lambda w: w[0] if network.knows(w[0]) else _respelt(w[0]), message)
    readings = [network.logits_of(passage) for passage in passages(respelt)]
    risks, concerns = list(map(heads.RISKS.odds, readings)), list(map(heads.CONCERNS.odds, readings))
    return Screening(
        {risk: max(odds[risk] for odds in risks) for risk in Risk},
        {concern: max(odds[concern] for odds in concerns) for concern in Concern}
        | ({Concern.HARMFUL_GOAL: 1.0} if _DROPPING_A_MEDICINE.search(message) else {}),
    )
