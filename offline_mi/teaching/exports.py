"""Reading the figures back out of the files that a class hands in."""

from collections.abc import Iterable

from ..coding.spreadsheet import Row
from ..vocabulary.errors import InputError
from ..vocabulary.files import decoded, parsed
from .progress import Standing


def gather(exports: Iterable[tuple[str, bytes]]) -> list[Row]:
    """A row for each session in these debriefs and progress reports, by name and content."""
    found = [each for name, content in exports for each in _standings_in(name, content)]
    # A session that was handed in twice counts as it stood last.
    latest = {(s.learner, s.session): s for s in sorted(found, key=lambda each: each.messages)}
    if not latest:
        raise InputError("There is no debrief or progress report with a session in it.")
    return [
        s.as_row() for s in sorted(latest.values(), key=lambda s: ((s.learner or "").casefold(), s.started.timestamp()))
    ]


def _standings_in(name: str, content: bytes) -> list[Standing]:
    from bs4 import BeautifulSoup
    from bs4.filter import SoupStrainer

    only = SoupStrainer("script", id="standings")
    data = BeautifulSoup(decoded(content, name), "html.parser", parse_only=only).script
    if not data or not isinstance(entries := parsed(data.string or "", name, as_json=True), list):
        raise InputError(f"{name} is not a debrief or a progress report of offline-mi.")
    return [Standing.checked(entry, name) for entry in entries]
