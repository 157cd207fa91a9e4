"""Scoring transcripts of real sessions. They are read, never kept."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any, Literal

from ..readers.network import shipped_network
from ..transcripts.code_sheet import unguarded
from ..transcripts.files import read_transcripts, recordings_in
from ..transcripts.records import Transcript, Utterance
from ..transcripts.roles import with_roles
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Code
from ..vocabulary.records import Record, one_line
from ..vocabulary.settings import DEFAULT_MODEL
from .corrections import corrected
from .summary import Summary, summarize
from .volleys import Volley, code_volleys

Coder = Literal["readers", "cami", "model"]

_UNMEASURED = "A language model chose these codes. The published accuracy is the readers', and doesn't apply."


class Score(Record):
    file: str
    session: str | None
    summary: Summary
    turns: tuple[Volley, ...]

    @property
    def name(self) -> str:
        return one_line(f"{self.file} #{self.session}" if self.session else self.file)


def score_each(
    paths: Iterable[str | Path],
    *,
    counselors: Sequence[str] = (),
    clients: Sequence[str] = (),
    behavior: str | None = None,
    coder: Coder = "readers",
    model: str = DEFAULT_MODEL,
) -> Iterator[Score | InputError]:
    """Each session's score in order, with the error in place of one that can't be read."""
    for transcript in read_transcripts(paths, counselors, clients):
        try:
            yield (transcript if isinstance(transcript, InputError) else _scored(transcript, behavior, coder, model))
        except InputError as error:
            yield error


def score(*paths: str | Path, counselor: str | None = None, client: str | None = None, **options: Any) -> list[Score]:
    """The score of each session in these files and folders. The first that can't be read raises its error."""
    scores = []
    for result in score_each(
        paths, counselors=[counselor] if counselor else (), clients=[client] if client else (), **options
    ):
        if isinstance(result, InputError):
            raise result
        scores.append(result)
    return scores


def score_content(name: PurePath, content: bytes, *, counselor: str, client: str, behavior: str) -> list[Score]:
    """The scores of a file that is in memory alone. An empty name or behavior means none."""
    counselors, clients = ([each] if each else [] for each in (counselor, client))
    transcripts = [with_roles(each, name.name, counselors, clients) for each in recordings_in(name, content)]
    return [_scored(transcript, behavior, "readers", DEFAULT_MODEL) for transcript in transcripts]


def rescored(score: Score, volley: int, cells: dict[str, str]) -> Score:
    """With the nth volley corrected, by the cells that a sheet of codes would have."""
    if not 1 <= volley <= len(turns := list(score.turns)):
        raise InputError(f"There is no volley {volley}.")
    turns[volley - 1] = corrected(turns[volley - 1], [Utterance("", "", cells, volley)])
    return score.model_copy(update={"turns": tuple(turns), "summary": summarize(turns, score.summary.behavior)})


def _scored(transcript: Transcript, behavior: str | None, coder: Coder, model: str) -> Score:
    targets = (row.corrections.get("target") for rows in transcript.corrected for row in rows)
    behavior = one_line(behavior or unguarded(next(filter(None, targets), ""))) or None
    volleys = code_volleys(shipped_network(), transcript.volleys, behavior)
    if coder != "readers":
        from ..engine.loading import load_model
        from ..session.background import finish
        from .model_coder import recode

        volleys = finish(
            recode(load_model(model, 4096), shipped_network(), transcript.volleys, volleys, shortlist=coder == "cami")
        )
    try:
        volleys = [corrected(volley, rows) for volley, rows in zip(volleys, transcript.corrected, strict=True)]
    except InputError as error:
        raise InputError(f"{transcript.file}: {error}") from None
    summary = summarize(volleys, behavior)
    if coder != "readers":
        summary = summary.model_copy(update={"notes": (*summary.notes, _UNMEASURED), "unreliable_codes": tuple(Code)})
    return Score(file=transcript.file, session=transcript.session, summary=summary, turns=tuple(volleys))
