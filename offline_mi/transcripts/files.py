"""From files and folders to transcripts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from ..vocabulary.errors import InputError
from ..vocabulary.files import decoded, parsed, read_bytes
from .captions import TIMING, parse_captions, parse_segments
from .office import parse_docx, parse_xlsx
from .records import Recording, Transcript
from .roles import with_roles
from .tables import parse_table, split_cells
from .typed import parse_lines

MAX_FILE_BYTES = 30_000_000
SUFFIXES = (".csv", ".docx", ".json", ".md", ".srt", ".tsv", ".txt", ".vtt", ".xlsx")
_UNREADABLE = {".doc": ".docx", ".odt": ".docx", ".rtf": ".docx", ".pdf": ".txt", ".xls": ".xlsx", ".ods": ".xlsx"}


def read_transcripts(
    paths: Iterable[str | Path], counselors: Sequence[str] = (), clients: Sequence[str] = ()
) -> Iterator[Transcript | InputError]:
    """Each session in order, with the error in place of one that can't be read, so that a batch goes on."""
    for given in paths:
        files = files_in(given)
        if not files:
            yield InputError(f"{given}: the folder has no transcripts ({', '.join(SUFFIXES)}).")
        for file in files:
            try:
                recordings = recordings_in(Path(file), read_bytes(Path(file), MAX_FILE_BYTES))
            except InputError as error:
                yield error if str(error).startswith(str(Path(file))) else InputError(f"{file}: {error}")
                continue
            for recording in recordings:
                try:
                    yield with_roles(recording, file, counselors, clients)
                except InputError as error:
                    yield error


def files_in(given: str | Path) -> list[str]:
    folder = Path(given)
    if not folder.is_dir():
        return [str(given)]
    # Word keeps a lock file, ~$name.docx, beside each open document.
    return [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def recordings_in(path: PurePath, content: bytes) -> list[Recording]:
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise InputError(f"{suffix} files can't be read. Save it as {_UNREADABLE[suffix]}.")
    if content and suffix in (".docx", ".xlsx"):
        return parse_docx(content) if suffix == ".docx" else parse_xlsx(content)
    if not (text := decoded(content, path)).strip():
        raise InputError("the file is empty.")
    if suffix == ".json":
        return [Recording(parse_segments(parsed(text, path, as_json=True)))]
    if suffix not in (".csv", ".tsv") and TIMING.search(text):
        return [Recording(parse_captions(text))]
    if (cells := split_cells(text)) and (recordings := parse_table(*cells)):
        return recordings
    if suffix in (".csv", ".tsv"):
        raise InputError("no speaker column and text column were found. Head them 'Speaker' and 'Text'.")
    return [Recording(parse_lines(text.splitlines()))]
