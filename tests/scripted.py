"""Stand-ins for the language model and the readers, which tests queue answers into."""

import itertools
import json
import subprocess
import sys

from offline_mi.session.history import saved_files
from offline_mi.session.records import Header
from offline_mi.session.session import Counseling, Practice
from offline_mi.vocabulary.labels import normalized
from offline_mi.vocabulary.profile_files import load_profile
from offline_mi.vocabulary.settings import Settings


class ScriptedModel:
    """Says its lines in turn, or those listed under the grammar's name. Decisions take the first option."""

    def __init__(self, *lines, **by_grammar):
        self._lines = itertools.cycle(lines or ["I don't see what the fuss is about."])
        self._by_grammar = {name: itertools.cycle(texts) for name, texts in by_grammar.items()}
        self.written = []
        self.weighed = []

    async def write(self, prompt, grammar, sampling):
        self.written.append((prompt, grammar))
        if grammar.name in self._by_grammar:
            return next(self._by_grammar[grammar.name])
        if grammar.name in ("strategies", "topic_probabilities"):
            state, text = grammar.start, b""
            while not grammar.accepts(state):
                byte = bytes(grammar.next_bytes(state)[:1])
                state, text = grammar.after(state, byte), text + byte
            return text.decode()
        return next(self._lines)

    async def weigh(self, prompt, grammar):
        self.weighed.append((prompt, grammar))
        return normalized({text.decode(): 1 / (place + 1) for place, text in enumerate(grammar.texts)})

    async def preload(self, prompt):
        pass

    def prompts(self, grammar="speech"):
        return [
            p.preamble + p.head + "".join(p.history) + p.aside + p.tail + p.lead
            for p, g in self.written
            if g.name == grammar
        ]


class ScriptedJudge:
    """Labels a draft by looking it up: {text: (emotion, state, action)}."""

    def __init__(self, labels):
        self._labels = labels

    async def read(self, question, dialogue, among=None):
        answer = self._labels[dialogue[-1].text][("emotion", "state", "action").index(question.name)]
        return {label: float(label == answer) for label in question.labels}


def practice_with(model, profile="p12", save=False, **settings):
    header = Header(role="counselor", profile=load_profile(profile), settings=Settings.of(**{"seed": 1} | settings))
    return Practice.begin(header, save=save, load=lambda *_: model)


def counseling_with(model, behavior="drinking", save=False, **settings):
    header = Header(role="client", behavior=behavior, settings=Settings.of(**{"seed": 1} | settings))
    return Counseling.begin(header, save=save, load=lambda *_: model)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def command_line(*arguments):
    return [sys.executable, "-m", "offline_mi", *map(str, arguments)]


def command(*arguments, input="", before=(), **options):
    """The real program, in a process of its own."""
    line = [*before, *command_line(*arguments)]
    return subprocess.run(line, input=input, encoding="utf-8", capture_output=True, **options)


def saved_ids():
    return [path.stem for path in saved_files()]
