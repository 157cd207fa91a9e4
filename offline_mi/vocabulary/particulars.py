"""The people, names and numbers that a small model likes to make up."""

import re

_PARTNERS = "wife|husband|spouse|partner|married|girlfriend|boyfriend|fianc\\w+"
_CHILDREN = "kids?|child|children|sons?|daughters?|baby|boys?|girls?|twins"
# Each kind of person, and the words that would have introduced them.
_PEOPLE = {
    **{person: person for person in ("wife", "husband", "girlfriend", "boyfriend", "brothers?", "sisters?")},
    "spouse|partner": _PARTNERS,
    "sons?": "sons?|boys?",
    "daughters?": "daughters?|girls?",
    "kids?|child|children|baby": f"{_CHILDREN}|pregnant",
    "grand(kids?|child|children|sons?|daughters?)": "grand(kids?|child|children|sons?|daughters?)",
    "mother|mom|mum": "mother|mom|mum|parents",
    "father|dad": "father|dad|parents",
    "parents": "mother|mom|mum|father|dad|parents?",
    "boss|manager|supervisor": "boss|manager|supervisor|foreman",
    "dog": "dog|puppy",
}
_NUMBERS = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty"
_AS_DIGITS = dict(zip(_NUMBERS.split("|"), map(str, (*range(2, 13), 15, 20, 30, 40, 50)), strict=True))
_NAMES_AND_NUMBERS = re.compile(rf"(?<=[a-z,] )(?!\w+days?\b|God\b|Christmas\b)[A-Z][a-z]+|\d+|(?i:\b(?:{_NUMBERS})\b)")
_TIME_OF_DAY = re.compile(r"\b(at|around|by|until) \d\d?(:\d\d)?(?=[,.]| ?[ap]m| o'clock| and)")


def invention(text: str, known: str, owner: str) -> str | None:
    """The first particular in a text that the known text lacks. `owner` is the "my" or "your" before a person."""
    known = re.sub(rf"\bno ({_CHILDREN}|{_PARTNERS})\b", "", known.lower())
    for person, introductions in _PEOPLE.items():
        named = re.search(rf"\b{owner} (\w+ )?({person})\b", text, re.IGNORECASE)
        if named and not re.search(rf"\b({introductions})\b", known):
            return named[0]
    told = {_AS_DIGITS.get(word, word) for word in re.findall(r"[^\W\d]+|\d+", known)}
    particulars: list[str] = _NAMES_AND_NUMBERS.findall(_TIME_OF_DAY.sub("", text))
    return next((word for word in particulars if _AS_DIGITS.get(word.lower(), word.lower()) not in told), None)
