"""A line of figures for each practice session: a learner's progress, and a class's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from ..coding.spreadsheet import Row
from ..coding.summary import ratio
from ..readers.network import shipped_network
from ..readers.turns import counselor_labels
from ..session.history import each_saved
from ..session.log import Saved
from ..session.records import Exchange, Header, dialogue_of
from ..vocabulary.errors import InputError
from ..vocabulary.labels import ADHERENT, NON_ADHERENT, REFLECTIONS, Code, State
from ..vocabulary.records import Line, Record, decoded, parsed


class Standing(Record):
    """It holds none of the conversation's words."""

    format: Literal[1] = 1
    learner: Line | None
    session: Line
    started: datetime
    client: Line
    receptivity: int
    is_test: bool
    messages: int
    reflections_to_questions: float | None
    percent_complex: float | None
    adherent: int
    non_adherent: int
    furthest_state: State

    def as_row(self) -> Row:
        shown = {"started": f"{self.started:%Y-%m-%d %H:%M}", "is_test": "yes" if self.is_test else "no"}
        fields = self.model_dump(mode="json", exclude={"format"}) | shown
        return {name.replace("_", " "): value for name, value in fields.items()}


def standing(header: Header, exchanges: Sequence[Exchange]) -> Standing:
    assert header.profile
    counts = Counter(code for at in range(len(exchanges)) for code in _codes(exchanges, at))
    reflections, adherent, non_adherent = (
        sum(map(counts.__getitem__, c)) for c in (REFLECTIONS, ADHERENT, NON_ADHERENT)
    )
    states = [header.profile.initial_state, *(exchange.client.state for exchange in exchanges if exchange.client)]
    return Standing(
        learner=header.learner,
        session=header.id,
        started=header.started,
        client=header.profile.id,
        receptivity=header.profile.receptivity,
        is_test=header.is_test,
        messages=len(exchanges),
        reflections_to_questions=ratio(reflections, counts[Code.QUESTION]),
        percent_complex=ratio(counts[Code.COMPLEX_REFLECTION], reflections, 100),
        adherent=adherent,
        non_adherent=non_adherent,
        furthest_state=max(states, key=lambda state: state.stage),
    )


def _codes(exchanges: Sequence[Exchange], at: int) -> Sequence[Code]:
    if (stored := exchanges[at].codes) is not None:
        return stored
    return counselor_labels(shipped_network(), dialogue_of(exchanges[: at + 1])[:-1]).present_codes


def progress_in(sessions: Iterable[Saved]) -> list[Standing]:
    practised = (saved for saved in sessions if saved.header.role == "counselor" and saved.exchanges)
    return sorted((standing(saved.header, saved.exchanges) for saved in practised), key=lambda each: each.started)


def progress(learner: str | None = None) -> list[Standing]:
    """A learner's saved practice sessions, the earliest first."""
    return progress_in(s for s in each_saved() if isinstance(s, Saved) and s.header.belongs_to(learner))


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
