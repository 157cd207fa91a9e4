"""The public corpora and our model-written data as labelled conversations, split by video or conversation."""

import csv
import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import Any

from offline_mi.evaluation.reading import Stance
from offline_mi.vocabulary.dialogue import Turn
from offline_mi.vocabulary.labels import Speaker, State
from offline_mi.vocabulary.profile_files import read_profiles
from offline_mi.vocabulary.profiles import Profile

OWN_DATA = Path(__file__).parent / "data"
_STATES = dict(zip(("pre", "con", "prep"), State, strict=True))
_MISC_IN_ANNOMI = {"high_099": "21", "low_001": "53", "low_033": "44", "low_080": "15"}
_MISC_TEST = 3


@dataclass
class Labelled:
    turn: Turn
    # AnnoMI's rows for the turn, one for each rater.
    raters: list[dict[str, str]] = field(default_factory=list)
    # Labels by people, and by a model: codes, behavior, state, action, emotion, talk, cues.
    human: dict[str, str] = field(default_factory=dict)
    model: dict[str, str] = field(default_factory=dict)


@dataclass
class Conversation:
    id: str
    source: str
    part: str
    turns: list[Labelled]
    quality: str = ""

    @property
    def dialogue(self) -> list[Turn]:
        return [labelled.turn for labelled in self.turns]


def part_of(key: str) -> str:
    bucket = int(hashlib.sha256(key.encode()).hexdigest(), 16) % 10
    return "test" if bucket < 2 else "dev" if bucket == 2 else "train"


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def lines(name: str) -> list[str]:
    return [line for path in sorted(OWN_DATA.glob(name)) for line in path.read_text("utf-8").splitlines() if line]


def sections(name: str) -> list[tuple[str, list[str]]]:
    found: list[tuple[str, list[str]]] = []
    for line in lines(name):
        if line.startswith("#"):
            found.append((line[1:].strip(), []))
        else:
            found[-1][1].append(line)
    return found


def _turn(speaker: str, text: str) -> Turn:
    return Turn(speaker=Speaker.CLIENT if speaker in ("client", "C") else Speaker.COUNSELOR, text=text)


def annomi(data: Path) -> list[Conversation]:
    raters = defaultdict(list)
    for row in _rows(data / "annomi-full.csv"):
        raters[row["transcript_id"], row["utterance_id"]].append(row)
    by_model = {
        (transcript, line.split()[0]): line.split()[1:]
        for transcript, labels in sections("annomi-labels-*.txt")
        for line in labels
    }
    conversations = []
    for transcript, group in groupby(_rows(data / "annomi-simple.csv"), lambda row: row["transcript_id"]):
        turns = []
        for row in group:
            key = transcript, row["utterance_id"]
            labelled = Labelled(_turn(row["interlocutor"], row["utterance_text"]), raters[key])
            if labelled.turn.speaker is Speaker.CLIENT:
                state, action, emotion = by_model[key]
                labelled.human["talk"] = row["client_talk_type"]
                labelled.model = {"state": _STATES[state], "action": action, "emotion": emotion}
            else:
                labelled.human["behavior"] = row["main_therapist_behaviour"].removeprefix("therapist_")
                labelled.model["codes"] = by_model[key][0]
            turns.append(labelled)
        conversations.append(Conversation(transcript, "annomi", part_of(row["video_url"]), turns, row["mi_quality"]))
    return conversations


def cami_profiles(data: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (data / "cami-profiles.jsonl").read_text("utf-8").splitlines()]


def cami(data: Path, sessions: list[Conversation]) -> list[Conversation]:
    """CAMI's transcripts, each once. Each takes the part of its AnnoMI session, and lends it its labels."""
    conversations = []
    for texts, profile in {tuple(profile["utterances"]): profile for profile in cami_profiles(data)}.items():
        turns = [
            Labelled(_turn(speaker, text), human={"state": state, "action": action} if speaker == "client" else {})
            for speaker, text, state, action in zip(
                profile["speakers"], texts, profile["states"], profile["actions"], strict=True
            )
        ]
        session = max(sessions, key=lambda s: len(set(texts) & {turn.text for turn in s.dialogue}))
        matcher = SequenceMatcher(None, texts, [turn.text for turn in session.dialogue], autojunk=False)
        for ours, theirs, size in matcher.get_matching_blocks():
            for offset in range(size):
                session.turns[theirs + offset].human |= turns[ours + offset].human
        conversations.append(Conversation(session.id, "cami", session.part, turns))
    return conversations


def misc(data: Path, sessions: list[Conversation]) -> list[Conversation]:
    """The MISC-coded sessions as volleys. The last few of each file are held out."""
    parts = {name: next(s.part for s in sessions if s.id == id) for name, id in _MISC_IN_ANNOMI.items()}
    conversations = []
    for source in ("misc-hlqc", "misc-chatbot"):
        rows = _rows(data / f"{source}.csv")
        own = sorted({row["conv_id"] for row in rows} - set(parts))
        for name, session in groupby(rows, lambda row: row["conv_id"]):
            turns = []
            for speaker, volley in groupby(session, lambda row: row["speaker"]):
                utterances = list(volley)
                codes = ",".join(row["t2_label_GT"] for row in utterances)
                talk = "change" if "+" in codes else "sustain" if "-" in codes else "neutral"
                human = {"talk": talk} if speaker == "client" else {"codes": codes}
                turns.append(Labelled(_turn(speaker, " ".join(row["utt_text"] for row in utterances)), human=human))
            part = parts.get(name, "test" if name in own[-_MISC_TEST:] else "train")
            conversations.append(Conversation(name, source, part, turns))
    return conversations


def written() -> list[Conversation]:
    conversations = []
    for index, (_, section) in enumerate(sections("dialogues-*.txt")):
        turns = []
        for line in section:
            speaker, *labels, text = line.split("|")
            names = ("codes", "cues") if speaker == "T" else ("state", "action", "emotion", "talk", "cues")
            model = dict(zip(names, labels, strict=True))
            if speaker == "C":
                model["state"] = _STATES[model["state"]]
            turns.append(Labelled(_turn(speaker, text), model=model))
        part = "train" if part_of(section[0] + section[-1]) != "dev" else "dev"
        conversations.append(Conversation(str(index), "written", part, turns))
    return conversations


def conversations(data: Path) -> list[Conversation]:
    sessions = annomi(data)
    return [*sessions, *cami(data, sessions), *misc(data, sessions), *written()]


@dataclass
class Crisis:
    line: int
    part: str
    label: str
    messages: list[str]


def crises(data: Path) -> list[Crisis]:
    rows = [json.loads(line) for line in (data / "crisis.jsonl").read_text("utf-8").split("\n") if line]
    return [Crisis(n, part_of(row["inputs"][0]), row["label"], row["inputs"]) for n, row in enumerate(rows, 1)]


def match_cases() -> list[tuple[str, list[str], list[tuple[int | None, str]]]]:
    """For each case: its part, its statements, and turns with the index of the statement each speaks to."""
    cases = []
    for _, section in sections("matches.txt"):
        statements: list[str] = []
        turns: list[tuple[int | None, str]] = []
        for kind, text in (line.split("|") for line in section):
            if kind in "+-":
                turns.append((len(statements) - 1 if kind == "+" else None, text))
            else:
                statements.append(text)
        cases.append(("dev" if part_of(statements[0]) == "test" else "train", statements, turns))
    return cases


def referenced_profiles(data: Path) -> list[Profile]:
    """One of CAMI's profiles for each of its transcripts."""
    return list({profile.reference: profile for profile in read_profiles(str(data / "cami-profiles.jsonl"))}.values())


@dataclass
class StanceCase:
    part: str
    kind: str
    statement: str
    stance: Stance
    line: str


def stance_cases() -> list[StanceCase]:
    stances = dict(zip("=!.", Stance, strict=True))
    return [
        StanceCase(part_of(statement), kind, statement, stances[line[0]], line[2:])
        for title, section in sections("consistency.txt")
        for kind, statement in [title.split("|")]
        for line in section
    ]


def trait_cases() -> list[tuple[str, list[bool], list[str]]]:
    """For each client: its part, which of the five traits are high, and its turns."""
    return [
        (part_of(said[0]), [level == "H" for level in title.split()], said) for title, said in sections("traits.txt")
    ]
