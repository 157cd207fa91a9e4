"""Caption files: WebVTT from Teams and Zoom, SubRip, and WhisperX's JSON."""

import html
import re
from typing import Any

from ..vocabulary.errors import InputError
from .records import Utterance
from .typed import parse_lines

TIMING = re.compile(r"^[ \t]*\d[\d:.,]*[ \t]*-->[ \t]*\d[\d:.,]*.*$", re.M)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>", re.I)
_TAG = re.compile(r"</?(?:[vcibu]|font|lang)\b[^<>]{0,200}>|<\d[\d:.]{0,20}>", re.I)
_CUE_ID = re.compile(r"\S*\d\S*")


def parse_captions(text: str) -> list[Utterance]:
    """Cues are found by their timing lines alone, so a title or a stray empty line loses no words."""
    cues = [_payload(block) for block in TIMING.split(text)[1:]]
    if not any(_VOICE.search(cue) for cue in cues):
        return parse_lines(line for cue in cues for line in ["", *_plain(cue).split("\n")])
    _, *parts = _VOICE.split("\n".join(cues))
    return [Utterance(html.unescape(name), _plain(said)) for name, said in zip(parts[::2], parts[1::2], strict=True)]


def _payload(block: str) -> str:
    """The text between two timing lines, less comments and the next cue's id."""
    paragraphs = [part.strip() for part in re.split(r"\n[ \t]*\n", block) if part.strip()]
    paragraphs = paragraphs[:1] + [part for part in paragraphs[1:] if not re.match(r"(NOTE|STYLE|REGION)\b", part)]
    may_end_in_id = len(paragraphs) > 1 or re.match(r"\n[ \t]*\n.+\n\Z", block)
    has_id = paragraphs and may_end_in_id and _CUE_ID.fullmatch(paragraphs[-1])
    return "\n".join(paragraphs[:-1] if has_id else paragraphs)


def _plain(cue: str) -> str:
    return html.unescape(_TAG.sub("", cue))


def parse_segments(content: Any) -> list[Utterance]:
    segments = _lowered(content).get("segments") if isinstance(content, dict) else content
    if not isinstance(segments, list) or not all(isinstance(_lowered(s).get("text"), str) for s in segments):
        raise InputError("expected a list of `segments`, each with a `speaker` and a `text`.")
    utterances: list[Utterance] = []
    unclaimed: list[str] = []
    for segment in map(_lowered, segments):
        # WhisperX leaves the speaker off a segment that it couldn't place. It stays with its neighbour.
        speaker = segment.get("speaker")
        if speaker is not None and speaker != "":
            utterances.append(Utterance(str(speaker), " ".join([*unclaimed, segment["text"]])))
            unclaimed = []
        elif utterances:
            utterances.append(Utterance(utterances[-1].name, segment["text"]))
        else:
            unclaimed.append(segment["text"])
    return utterances


def _lowered(fields: object) -> dict[str, Any]:
    return {name.lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}
