"""The sessions to be evaluated: logs of a study, real transcripts, and the reference dialogues of profiles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..session.log import is_begun, read_log
from ..session.moderator import ending_of
from ..session.records import Exchange, Header, dialogue_of
from ..transcripts.files import files_in, read_transcripts
from ..vocabulary.dialogue import Dialogue, overheard
from ..vocabulary.errors import InputError, StorageError
from ..vocabulary.labels import State
from ..vocabulary.profile_files import read_profiles
from ..vocabulary.profiles import Profile
from ..vocabulary.records import one_line


@dataclass(frozen=True)
class Sample:
    name: str
    method: str
    # The words alone, which is all that an evaluator is shown.
    dialogue: Dialogue
    profile: Profile | None = None
    header: Header | None = None
    exchanges: Sequence[Exchange] = ()

    @property
    def cluster(self) -> str:
        return self.profile.id if self.profile else self.name

    @property
    def turning_point(self) -> int | None:
        """How many turns it took until the simulated client was motivated, by its own log."""
        states = enumerate((turn.state for turn in dialogue_of(self.exchanges)), 1)
        return next((count for count, state in states if state not in (None, State.PRECONTEMPLATION)), None)


def gather(paths: Iterable[str | Path], counselors: Sequence[str] = ()) -> tuple[list[Sample], list[str]]:
    """The samples, and notes on what was left out."""
    found: list[tuple[Path, Sample]] = []
    notes = []
    given = list({path.resolve(): path for path in map(Path, paths)}.values())
    stems = Counter(path.resolve().stem for path in given)
    for path in given:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        corpus = path.resolve().stem if stems[path.resolve().stem] == 1 else str(path)
        if (samples := list(_logs(path))) and path.is_dir() and (others := files_in(path)):
            notes.append(f"{path} holds logs, so its {len(others)} other files are not read as transcripts.")
        samples = samples or list(_transcripts(path, corpus, counselors))
        finished = [s for s in samples if not s.header or not s.header.terms or ending_of(s.header, s.exchanges)]
        if len(finished) < len(samples):
            notes.append(f"{len(samples) - len(finished)} unfinished sessions in {path} are left out.")
        found += [(path, sample) for sample in finished if sample.dialogue]
    if not found:
        raise InputError("There is no finished session to evaluate. Run `offline-mi simulate`, or let it finish.")
    return _told_apart(found), notes


def references(samples: Iterable[Sample]) -> list[Sample]:
    profiles = {sample.cluster: sample.profile for sample in samples if sample.profile and sample.profile.reference}
    return [Sample(name, "real", profile.reference, profile) for name, profile in profiles.items()]


def _logs(path: Path) -> Iterator[Sample]:
    files = sorted(path.rglob("[!.]*.jsonl")) if path.is_dir() else [path] * (path.suffix.lower() == ".jsonl")
    for file in filter(is_begun, files) if path.is_dir() else files:
        if _holds_profiles(file):
            yield from references(Sample(p.id, "", (), p) for p in read_profiles(str(file)))
            continue
        saved = read_log(file)
        if saved.damage:
            raise StorageError(f"{saved.damage} Move it out of the folder.")
        header, settings = saved.header, saved.header.settings
        counselor = "person" if header.role == "counselor" else settings.counselor
        client = "person" if header.role == "client" else settings.client
        dialogue = overheard(dialogue_of(saved.exchanges))
        yield Sample(str(file), one_line(f"{counselor} / {client}"), dialogue, header.profile, header, saved.exchanges)


def _holds_profiles(file: Path) -> bool:
    try:
        with file.open("rb") as content:
            return b'"Personas"' in content.read(1_000_000).replace(b"\0", b"")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error


def _transcripts(path: Path, corpus: str, counselors: Sequence[str]) -> Iterator[Sample]:
    if not files_in(path):
        raise InputError(f"{path} holds no session logs and no transcripts.")
    for transcript in read_transcripts([path], counselors):
        if isinstance(transcript, InputError):
            raise transcript
        name = f"{transcript.file} #{transcript.session}" if transcript.session else transcript.file
        yield Sample(name, one_line(f"real: {corpus}"), transcript.volleys)


def _told_apart(found: list[tuple[Path, Sample]]) -> list[Sample]:
    """Runs of one method with other settings must not be averaged together."""

    def settings_of(sample: Sample) -> str:
        header = sample.header
        return header.model_dump_json(include={"terms", "version", "rules", "tree"}) if header and header.terms else ""

    variants: dict[str, dict[str, Path]] = defaultdict(dict)
    for _, sample in found:
        variants[sample.method].setdefault(settings_of(sample), Path(sample.name).parent)
    return [
        replace(sample, method=one_line(f"{sample.method} ({runs[settings_of(sample)]})")) if len(runs) > 1 else sample
        for _, sample in found
        for runs in [variants[sample.method]]
    ]
