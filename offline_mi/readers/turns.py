"""The trained network's labels for a turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..vocabulary.dialogue import Dialogue
from ..vocabulary.labels import (
    ACTIONS_IN,
    Action,
    Behavior,
    ClientCue,
    Code,
    Conduct,
    CounselorCue,
    Emotion,
    Odds,
    Speaker,
    State,
    Strategy,
    Talk,
    likeliest,
    normalized,
)
from . import heads
from .heads import Form, Head, Label
from .network import Network

# The state has forgotten anything older, so reading a long conversation costs no more than a short one.
_STATE_MEMORY_TURNS = 80
# At even odds a rare code would be counted far less often than it occurs.
_RARE_CODE_PRESENT = 0.35
# A simulated client's state is known, which makes another state's action a less likely reading of its line.
_FOREIGN_ACTION = 0.15


@dataclass(frozen=True)
class CounselorLabels:
    behavior: Odds[Behavior]
    form: Odds[Form]
    codes: Odds[Code]
    strategies: Odds[Strategy]
    cues: Odds[CounselorCue]

    @classmethod
    def of(cls, logits: np.ndarray) -> Self:
        form = heads.FORM.odds(logits)
        codes = heads.CODES.odds(logits) | {
            Code.QUESTION: form[Form.QUESTION],
            Code.SIMPLE_REFLECTION: form[Form.REFLECTION] * (1 - form[Form.COMPLEX]),
            Code.COMPLEX_REFLECTION: form[Form.REFLECTION] * form[Form.COMPLEX],
        }
        return cls(
            heads.BEHAVIOR.odds(logits), form, codes, heads.STRATEGIES.odds(logits), heads.COUNSELOR_CUES.odds(logits)
        )

    @property
    def present_codes(self) -> list[Code]:
        """A volley takes each code once, one kind of reflection, and one kind of persuasion."""
        present = {code for code in heads.CODES.labels if self.codes[code] >= _RARE_CODE_PRESENT}
        if self.codes[Code.QUESTION] >= 0.5:
            present.add(Code.QUESTION)
        if self.form[Form.REFLECTION] >= 0.5:
            present.add(max(Code.SIMPLE_REFLECTION, Code.COMPLEX_REFLECTION, key=self.codes.__getitem__))
        if (persuasion := {Code.PERSUADE, Code.PERSUADE_WITH_PERMISSION}) <= present:
            present.remove(min(sorted(persuasion), key=self.codes.__getitem__))
        return [code for code in Code if code in present]

    @property
    def conduct(self) -> Odds[Conduct]:
        """The worst thing that a turn does is what lands, so each conduct takes from what those before it left."""
        codes, strategies = self.codes, self.strategies
        heard = (Strategy.SIMPLE_REFLECTION, Strategy.COMPLEX_REFLECTION, Strategy.REFRAME, Strategy.SUPPORT)
        evidence = {
            Conduct.CONFRONTING: codes[Code.CONFRONT],
            Conduct.LISTING: self.cues[CounselorCue.LIST],
            Conduct.APOLOGIZING: self.cues[CounselorCue.APOLOGY],
            Conduct.ADVISING: codes[Code.PERSUADE_WITH_PERMISSION],
            Conduct.PUSHING: codes[Code.PERSUADE],
            Conduct.LISTENING: max(
                codes[Code.AFFIRM], codes[Code.EMPHASIZING_AUTONOMY], *map(strategies.__getitem__, heard)
            ),
            Conduct.ASKING: self.form[Form.QUESTION],
            Conduct.INFORMING: codes[Code.GIVING_INFORMATION],
            Conduct.CHATTING: 1.0,
        }
        odds, left = {}, 1.0
        for conduct, share in evidence.items():
            odds[conduct], left = left * share, left * (1 - share)
        return odds


@dataclass(frozen=True)
class ClientLabels:
    state: Odds[State]
    talk: Odds[Talk]
    action: Odds[Action]
    emotion: Odds[Emotion]
    cues: Odds[ClientCue]

    @classmethod
    def of(cls, network: Network, logits: np.ndarray, before: Odds[State] | None) -> Self:
        """One step of a hidden Markov filter: the state before, how states follow each other, and this line."""
        weights = network.weights
        earlier = np.array([(before or {State.PRECONTEMPLATION: 1.0}).get(state, 0.0) for state in State])
        expected = earlier @ weights["transitions"]
        # Neighbouring lines repeat each other's evidence, so it is discounted unless the state before is known.
        is_known = bool(before and len(before) == 1)
        weight = 1.0 if is_known else weights["state_weight"]
        state = expected * heads.softmax(weight * logits[heads.STATE.columns])

        def given_state(head: Head[Label]) -> dict[Label, float]:
            lifts = (state / state.sum() @ weights[f"{head.name}_lift"]).tolist()
            return normalized(
                {label: p * lift for (label, p), lift in zip(head.odds(logits).items(), lifts, strict=True)}
            )

        states, actions = normalized(dict(zip(State, state.tolist(), strict=True))), given_state(heads.ACTION)
        if is_known:
            own = (*ACTIONS_IN[likeliest(states)], Action.TERMINATE)
            actions = normalized({a: share * (1 if a in own else _FOREIGN_ACTION) for a, share in actions.items()})
        return cls(
            states,
            given_state(heads.TALK),
            actions,
            heads.EMOTION.odds(logits),
            heads.CLIENT_CUES.odds(logits),
        )


def counselor_labels(network: Network, dialogue: Dialogue) -> CounselorLabels:
    return CounselorLabels.of(network.logits(dialogue))


def label_turns(network: Network, dialogue: Dialogue) -> Iterator[CounselorLabels | ClientLabels]:
    state = None
    for index, turn in enumerate(dialogue):
        logits = network.logits(dialogue[max(index - heads.CONTEXT_TURNS, 0) : index + 1])
        if turn.speaker is Speaker.COUNSELOR:
            yield CounselorLabels.of(logits)
        else:
            labels = ClientLabels.of(network, logits, state)
            state = labels.state
            yield labels


def state_before(network: Network, dialogue: Dialogue) -> Odds[State] | None:
    """The client's state before the last turn: the last one known, followed through the turns since."""
    oldest = max(len(dialogue) - 1 - _STATE_MEMORY_TURNS, 0)
    spoken = [index for index in range(oldest, len(dialogue) - 1) if dialogue[index].speaker is Speaker.CLIENT]
    state: Odds[State] | None = None
    last_known = max((index for index in spoken if dialogue[index].state), default=0)
    for index in (index for index in spoken if index >= last_known):
        known = dialogue[index].state
        state = {known: 1.0} if known else ClientLabels.of(network, network.logits(dialogue[: index + 1]), state).state
    return state


def client_labels(network: Network, dialogue: Dialogue) -> ClientLabels:
    return ClientLabels.of(network, network.logits(dialogue), state_before(network, dialogue))
