"""A line of figures for each practice session, which is a learner's progress."""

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
from ..vocabulary.labels import ADHERENT, NON_ADHERENT, REFLECTIONS, Code, State
from ..vocabulary.pages import page
from ..vocabulary.records import Line, Record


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
        session=header.family,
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
    """Of the tries that were made by going back in one session, the longest counts."""
    practised = (saved for saved in sessions if saved.header.role == "counselor" and saved.exchanges)
    longest = {saved.header.family: saved for saved in sorted(practised, key=lambda saved: len(saved.exchanges))}
    return sorted((standing(s.header, s.exchanges) for s in longest.values()), key=lambda each: each.started)


def progress(learner: str | None = None) -> list[Standing]:
    """A learner's saved practice sessions, the earliest first."""
    return progress_in(s for s in each_saved() if isinstance(s, Saved) and s.header.belongs_to(learner))


def as_html(standings: Sequence[Standing], learner: str | None) -> bytes:
    return page("progress", standings=standings, learner=learner).encode()
