"""The separate evaluator: a second reader on another base encoder, which never chooses a reply."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from ..coding.volleys import ClientVolley, code_volleys, lean_toward
from ..readers.meaning import similarity, topic_odds
from ..readers.network import EVALUATOR_WEIGHTS, Network
from ..vocabulary.dialogue import Dialogue, client_says, said_by
from ..vocabulary.labels import RESISTING, Speaker, Talk, likeliest
from ..vocabulary.profiles import BigFive, Profile
from ..vocabulary.topics import TopicPath, default_tree
from .entailment import Entailment
from .experience import estimate_experience
from .reading import TRAITS, Finding, Reading, Stance, claims

_HAS_A_TOPIC = 0.4
# A client may well speak of another habit too, so that one has to be plainly nearer.
_ANOTHER_HABIT = 0.1
# A statement less near than this to a line is not worth the entailment model's time.
_RELATED = 0.25
_STATEMENTS_CHECKED = 2
_SAME_MEANING = 0.9
_TURNS_FOR_RECEPTIVITY = 12


class TrainedEvaluator:
    def __init__(self, folder: Path = EVALUATOR_WEIGHTS) -> None:
        self.network = Network(folder)
        self.entailment = Entailment(self.network)

    def read(self, dialogue: Dialogue, profile: Profile | None) -> Reading:
        volleys = tuple(code_volleys(self.network, dialogue, screens=False))
        said = said_by(Speaker.CLIENT, dialogue)
        spoken = [(at, turn.text) for at, turn in enumerate(dialogue) if turn.speaker is Speaker.COUNSELOR]
        weights = self.network.weights
        traits = weights["traits"] @ np.append(self.trait_features(said), 1)
        client = [volley for volley in volleys if isinstance(volley, ClientVolley)]
        return Reading(
            volleys=volleys,
            topics={at: topic for at, text in spoken if (topic := self.topic_of(text))},
            big_five=BigFive.model_validate(
                {t: "high" if x > 0 else "low" for t, x in zip(TRAITS, traits, strict=True)}
            ),
            receptivity=float(np.clip(weights["receptivity"] @ (resistance(client), 1), 1, 5)),
            experience=estimate_experience(volleys),
            repeats=self._repeats(said),
            findings=tuple(
                Finding(turn=turn, part=part, stance=self.stance(dialogue[turn].text, statements))
                for turn, part, statements in (claims(volleys, profile) if profile else ())
            ),
            is_about_behavior=lean_toward(self.network, said, profile.behavior) >= -_ANOTHER_HABIT
            if profile and said
            else None,
        )

    def topic_of(self, text: str) -> TopicPath | None:
        odds = topic_odds(self.network, text, default_tree())
        return likeliest(odds).path if sum(odds.values()) >= _HAS_A_TOPIC else None

    def stance(self, line: str, statements: Sequence[str]) -> Stance:
        nearness = {statement: similarity(self.network, line, statement) for statement in statements}
        nearest = sorted(nearness, key=nearness.__getitem__)[-_STATEMENTS_CHECKED:]
        scores = [
            self.network.weights["stances"] @ np.append(self.entailment.features(line, statement), 1)
            for statement in nearest
            if nearness[statement] >= _RELATED
        ]
        stances = {list(Stance)[int(np.argmax(each))] for each in scores}
        return next((stance for stance in (Stance.CONTRADICTS, Stance.AGREES) if stance in stances), Stance.NEITHER)

    def trait_features(self, said: Sequence[str]) -> np.ndarray:
        rows = [self.network.features([client_says(text)]) for text in said or [""]]
        return np.mean(rows, axis=0)  # type: ignore[no-any-return]

    def _repeats(self, said: Sequence[str]) -> int:
        vectors = np.array([self.network.meaning(text) for text in said if len(text.split()) > 3])
        return sum(bool((vectors[:at] @ vectors[at]).max() >= _SAME_MEANING) for at in range(1, len(vectors)))


def resistance(client: Sequence[ClientVolley]) -> float:
    """The share of the client's early turns that resist or sustain. Later ones say more of the counselor."""
    early = client[:_TURNS_FOR_RECEPTIVITY]
    return fmean(((v.action in RESISTING) + (v.talk is Talk.SUSTAIN)) / 2 for v in early) if early else 0.0
