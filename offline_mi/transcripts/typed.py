"""Transcripts that are lines of text: `Name: words`, or a line with a name and a time above the words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..vocabulary.records import one_line
from .records import Utterance
from .roles import ROLE_WORDS, key

_TIME = r"[\[(]?\d{1,2}(?::\d{1,2}){1,2}(?:[.,]\d+)?(?: ?[ap]m)?[\])]?"
_NAME = r"\[?(?P<name>(?:[^\W\d_]|\+?\d{7})[^:：\[\]?!\"]{0,59}?)\]?"
_BEFORE = rf"(?:[-•>] |\d{{1,5}}[.)]? )?(?:{_TIME}(?: ?(?:-->|[-–]) ?{_TIME})?[ -]*)?"
_ROLES = "|".join(sorted(word for word in ROLE_WORDS if len(word) > 2))
_LETTERS = "|".join(sorted(word for word in ROLE_WORDS if len(word) <= 2 and word not in ("i", "dr")))


def _patterns(*sources: str) -> list[re.Pattern[str]]:
    return [re.compile(source, re.IGNORECASE) for source in sources]


_ABOVE = _patterns(rf"{_NAME} (?:- )?{_TIME}:?(?P<text>)", rf"{_TIME} (?P<name>[^\W\d_][\w .'’-]{{0,39}}\w)(?P<text>)")
_INLINE = _patterns(
    rf"{_BEFORE}(?P<name>{_ROLES}|{_LETTERS}|i)(?:(?<=\b\w)\d{{1,4}})?(?: ?\[[^\]]*\]| ?{_TIME})? ?[:：] ?(?P<text>.*)",
    rf"{_BEFORE}{_NAME}(?: ?{_TIME}| \[[^\]]*\])? ?(?:：|(?<!\d):(?!//)|:(?= |$)) ?(?P<text>.*)",
    rf"{_BEFORE}(?P<name>{_ROLES}|{_LETTERS})(?:[;.] | [-–—] |$)(?P<text>.*)",
    rf"{_BEFORE}\[(?P<name>speaker[ _]?\d+|{_ROLES}|{_LETTERS})\] ?(?P<text>.*)",
)
_FURNITURE = re.compile(
    r"#+ (?-i:[^a-z]).*|[-=_*]{3,}|transcribed by\b.{0,60}|(\S+ ){1,3}(started|stopped) transcription"
    r"|page \d+( of \d+)?|\W*end of (transcript|session|recording)\W*",
    re.IGNORECASE,
)
# Words that come before a colon in a title block or in a sentence, and are nobody's name.
_NOT_NAMES = re.compile(
    r"(session|date|time|title|topic|subject|duration|length|location|setting|transcript\w*|recorded|recording|exported"
    r"|meeting|notes?|summary|keywords|speakers|participants|attendees|source|target|behaviou?r|goal|report|generated"
    r"|example|reason|question|first|second|look|listen|okay|well|like|said|honestly|ps)\b.*"
)
_GREETING = re.compile(r"(hi|hello|hey|good|thanks?|welcome|ok|okay|yes|no|so|right)\b", re.IGNORECASE)
_TITLE_LINES = 12


@dataclass(frozen=True)
class _Line:
    whole: str
    name: str | None
    text: str
    follows_open_sentence: bool


def parse_lines(lines: Iterable[str]) -> list[Utterance]:
    cleaned = [line for line in map(_plain, lines) if not _FURNITURE.fullmatch(line)]
    layouts = [_labelled(cleaned, patterns) for patterns in (_INLINE, _ABOVE)]
    body = _without_title(
        max(layouts, key=lambda own: (sum(_regulars(own).values()), sum(bool(line.name) for line in own)))
    )
    regulars = _regulars(body)
    turns: list[tuple[str, list[str]]] = []
    for line in body:
        # What stands right under a name is speech, even if it reads "Around 5:30".
        is_due = bool(turns) and not any(turns[-1][1])
        if line.name and (key(line.name) in regulars or (not is_due and _spoke_once(line, bool(turns), len(regulars)))):
            turns.append((line.name, [line.text]))
        elif turns and (is_due or not re.fullmatch(_TIME, line.whole)):
            turns[-1][1].append(line.whole)
    return [Utterance(name, " ".join(parts)) for name, parts in turns]


def _plain(line: str) -> str:
    """Without Markdown's emphasis, and with a colon after a role that a tab or a heading sets off."""
    line = re.sub(r"\*+|__", "", line)
    return one_line(re.sub(rf"^#+ ({_ROLES}):?\s*$|^({_ROLES}|{_LETTERS})\t", r"\1\2: ", line, flags=re.IGNORECASE))


def _labelled(lines: list[str], patterns: Sequence[re.Pattern[str]]) -> list[_Line]:
    labelled = []
    for before, line in zip(["", *lines], lines, strict=False):
        match = next(filter(None, (pattern.fullmatch(line) for pattern in patterns)), None)
        name = match["name"] if match and len(match["name"].split()) <= 6 else None
        # "Sam (laughing)" is Sam, but "Sam (Client)" says more.
        if name and "(" in name and key(name.split("(")[1]) not in ROLE_WORDS:
            name = name.split("(")[0].strip()
        is_open = before[-1:].isalpha() or before.endswith(",")
        if name and is_open and name.islower() and not before.islower():
            name = None
        if line:
            labelled.append(_Line(line, name, match["text"] if match else line, is_open))
    return labelled


def _regulars(lines: list[_Line]) -> dict[str, int]:
    """The labels that are surely speakers: the two commonest, other names that recur, and roles."""
    named = [(key(line.name), line) for line in lines if line.name]
    counts = Counter(name for name, _ in named)
    commonest = {name for name, count in counts.most_common(2) if count > 1 + bool(_NOT_NAMES.fullmatch(name))}
    return {
        name: counts[name]
        for name, line in named
        if name in commonest
        or (counts[name] > 1 and _looks_like_a_name(line))
        or (name in ROLE_WORDS and not _is_wrapped(line))
    }


def _looks_like_a_name(line: _Line) -> bool:
    label = line.name or ""
    return not _NOT_NAMES.fullmatch(key(label)) and (label.istitle() or len(label.split()) == 1)


def _is_wrapped(line: _Line) -> bool:
    return line.follows_open_sentence and not (line.name or "").istitle()


def _spoke_once(line: _Line, has_begun: bool, regulars: int) -> bool:
    """Whether a label seen once is a speaker, and not a title or a colon in a wrapped sentence."""
    if regulars < 2:
        return not _NOT_NAMES.fullmatch(key(line.name or ""))
    return has_begun and _looks_like_a_name(line) and not _is_wrapped(line)


def _without_title(lines: list[_Line]) -> list[_Line]:
    """A title block can name the two people with the same labels as their turns: 'Client: Jo Smith'."""
    counts = Counter(key(line.name) for line in lines if line.name)
    seen: set[str] = set()
    start = 0
    for index, line in enumerate(lines[:_TITLE_LINES]):
        if line.name is None:
            continue
        name, said = key(line.name), line.text.split()
        is_bare = 0 < len(said) <= 5 and not re.search(r"[?!]|\w{3}\.$", line.text) and not _GREETING.match(line.text)
        is_a_name = is_bare and all(not word[0].islower() for word in said)
        names_a_person = is_a_name and len(name) > 2 and (name in ROLE_WORDS or counts[name] == 1)
        if name in seen or not (names_a_person or (_NOT_NAMES.fullmatch(name) and counts[name] < 3)):
            break
        seen.add(name)
        start = index + 1
    return lines[start:]
