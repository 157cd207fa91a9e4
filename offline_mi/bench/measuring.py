"""The benchmark: both agents in both presets, early and late in a session, taking turns with the peers."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any

import psutil

from ..engine.grammar import json_grammar, speech_grammar
from ..engine.loading import LoadingModel, load_model, model_file
from ..engine.requests import LanguageModel, Prompt
from ..engine.tokenizer import Tokenizer
from ..readers.network import EVALUATOR_WEIGHTS, Network
from ..session.background import finish
from ..session.casting import Casting, Loader
from ..vocabulary.dialogue import Turn
from ..vocabulary.errors import InputError
from ..vocabulary.records import Record
from ..vocabulary.settings import Preset, Settings
from .calls import Call, Tape, Wave, paper_agents
from .peers import LlamaServer, Peer, PlainLlama
from .script import load_script
from .sweep import target_match
from .turns import Agent, Conversation, Run, Timed

# Late turns are timed around turn 50 of a session.
_LATE_TURN = 50
_LATE_EXCHANGES = 8
_FEWEST_COUNSELOR_TURNS = 3


class Results(Record):
    model: str
    device: str
    seconds_per_turn: dict[str, float]
    ratios: dict[str, float]
    runs: dict[str, Run]
    peer_flash_attention: bool | None
    # With a peer: the share of their targets that the separate evaluator finds in each preset's replies.
    target_match: dict[str, float]
    # None with plain llama_cpp calls, whose model is in this process too.
    peak_memory_gb: float | None


class Benchmark:
    def __init__(self, choices: dict[str, Any], progress: Callable[[str], None]) -> None:
        self._script = load_script()
        self._choices = choices
        self._progress = progress
        self._turns: dict[str, list[Timed]] = {}
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._peers: dict[str, Peer] = {}
        self._forget: Callable[[], None] = lambda: None

    def run(self, turns: dict[Preset, int], server: Path | None = None, plain_llama: bool = False) -> Results:
        """`turns` says how many to time in each preset."""
        # One engine serves both presets, or the peak would count the model twice.
        presets = [Settings.of(preset, **self._choices) for preset in turns]
        model = load_model(presets[0].model, max(settings.context_tokens for settings in presets))
        engine = finish(model.engine())
        self._forget = engine.forget
        with ExitStack() as running:
            for settings, (preset, count) in zip(presets, turns.items(), strict=True):
                if (server or plain_llama) and not self._peers:
                    self._start_peers(settings, engine.tokenizer, server, plain_llama, running)
                (self._fast if preset == "fast" else self._paper)(settings, model, count)
        means = {name: fmean(seconds) for name, seconds in self._seconds.items()}
        peer = self._peers.get("peer")
        return Results(
            model=Settings.of(**self._choices).model,
            device=model.placement.device,
            seconds_per_turn=means,
            ratios={
                f"{a} / {b}": _ratio(self._seconds[a], self._seconds[b])
                for a, b in _COMPARED
                if a in means and b in means
            },
            runs={name: Run.of(timed) for name, timed in self._turns.items()},
            peer_flash_attention=peer.flash_attention if isinstance(peer, LlamaServer) else None,
            peak_memory_gb=None if plain_llama else _peak_bytes() / 1e9,
            target_match={
                name: target_match(Network(EVALUATOR_WEIGHTS), self._turns[name])[0] for name in turns if server
            },
        )

    def _fast(self, settings: Settings, model: LoadingModel, count: int) -> None:
        profile, casting = self._script.profile, Casting(settings, _with(settings.model, model))
        client, counselor = (
            casting.client(profile),
            casting.counselor(profile.behavior, profile.goal, with_person=False),
        )
        # A plain reply is one draft after the same direction, with no checks.
        tape = Tape(model)
        unchecked = Casting(Settings.of(client="cami", **self._choices), _with(settings.model, tape)).client(profile)
        base = Casting(Settings.of(counselor="base", **self._choices), _with(settings.model, tape))
        plain = base.counselor(profile.behavior, profile.goal, with_person=False)
        self._time("fast", client, self._script.asked[:count])
        self._time(
            "fast_late",
            client,
            self._script.asked[: min(count, _LATE_EXCHANGES)],
            self._script.history(_LATE_TURN - _LATE_EXCHANGES),
        )
        self._time("plain", unchecked, self._script.asked[:count], taped=(tape, unchecked))
        self._time("counselor_fast", counselor, self._script.told[:count])
        self._time("counselor_plain", plain, self._script.told[:count], taped=(tape, plain))

    def _paper(self, settings: Settings, model: LoadingModel, count: int) -> None:
        profile, tape = self._script.profile, Tape(model)
        casting = Casting(settings, _with(settings.model, tape))
        client, counselor = (
            casting.client(profile),
            casting.counselor(profile.behavior, profile.goal, with_person=False),
        )
        laid_out = paper_agents(settings, profile, tape) if self._peers else (None, None)
        self._time("paper", client, self._script.asked[:count], taped=(tape, laid_out[0]))
        self._time(
            "counselor_paper",
            counselor,
            self._script.told[: max(count, _FEWEST_COUNSELOR_TURNS)],
            taped=(tape, laid_out[1]),
        )

    def _time(
        self,
        name: str,
        agent: Agent,
        messages: Sequence[Turn],
        history: Sequence[Turn] = (),
        taped: tuple[Tape, Any] | None = None,
    ) -> None:
        self._progress(f"Timing {name}, {len(messages)} turns.")
        # What earlier runs left in the cache would lengthen every attention pass.
        self._forget()
        conversation, (side, _, kind) = Conversation(agent, history), name.rpartition("_")
        for message in messages:
            timed = finish(conversation.say(message))
            self._seconds[name].append(timed.seconds)
            if taped and self._peers:
                waves = finish(taped[0].waves_of(taped[1], timed))
                for peer_name, peer in self._peers.items():
                    self._seconds["_".join(filter(None, (side, peer_name, kind)))].append(peer.seconds_for(waves))
        self._turns[name] = conversation.turns

    def _start_peers(
        self, settings: Settings, tokenizer: Tokenizer, server: Path | None, plain_llama: bool, running: ExitStack
    ) -> None:
        if len(settings.models) > 1 or self._choices.get("decide") == "readers":
            raise InputError("A peer runs the papers' calls on one model. Leave out the ensemble and --decide.")
        path = model_file(settings.model)
        if server:
            self._progress("Trying the peer with flash attention and without.")
            seconds = {
                on: self._trial(LlamaServer(tokenizer, server, path, flash_attention=on)) for on in (True, False)
            }
            peer = self._peers["peer"] = LlamaServer(
                tokenizer, server, path, flash_attention=seconds[True] < seconds[False]
            )
            running.callback(peer.close)
            peer.wait_until_up()
        if plain_llama:
            self._peers["llama"] = PlainLlama(tokenizer, path)

    def _trial(self, server: LlamaServer) -> float:
        """A step of debate and a round of votes, in small."""
        head, said = " ".join(self._script.profile.persona * 2), " ".join(turn.text for turn in self._script.told[:2])
        drafts: Wave = [Call(Prompt(head, tail=f"{n} {said}"), speech_grammar("speech"), said) for n in range(3)]
        votes: Wave = [
            Call(Prompt(f"{n % 3} {head}", tail=f"{n} {said}"), json_grammar("answer"), '{"answer":"no"}')
            for n in range(6)
        ]
        try:
            server.wait_until_up()
            return server.seconds_for([drafts, votes])
        finally:
            server.close()


_COMPARED = (
    *(
        (f"{side}{slower}", f"{side}{faster}")
        for side in ("", "counselor_")
        for slower, faster in (
            ("peer_paper", "paper"),
            ("peer_paper", "fast"),
            ("fast", "peer_plain"),
            ("fast", "plain"),
            ("llama_paper", "paper"),
        )
    ),
    ("fast_late", "fast"),
)


def _with(name: str, model: LanguageModel) -> Loader:
    return lambda other, context_tokens: model if other == name else load_model(other, context_tokens)


def _ratio(above: list[float], below: list[float]) -> float:
    """Over the messages that both answered."""
    return sum(above[: len(below)]) / sum(below[: len(above)])


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
