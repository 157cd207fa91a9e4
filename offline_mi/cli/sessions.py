"""`offline-mi sessions`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..vocabulary.errors import StorageError
from ..vocabulary.terminal import printable, tell
from . import options, passphrase
from .debrief import print_debrief
from .output import print_json, print_table

if TYPE_CHECKING:
    from ..session.log import Saved

_session_id = click.argument("session_id", metavar="ID")
_report = options.output("--report", ".html", help="Write it as one file, to print or hand in.")


@click.group()
def sessions() -> None:
    """Saved conversations, their debriefs, and progress."""


@contextmanager
def _reading(session_id: str) -> Iterator["Saved"]:
    """What is left of a damaged session is shown, and then the command fails."""
    from ..session.history import read_saved

    passphrase.unlock_sessions()
    saved = read_saved(session_id)
    yield saved
    if saved.damage:
        raise StorageError(f"{saved.damage} That was the rest of it.")


@sessions.command("list")
@options.learner
@click.option("--all", "everyones", is_flag=True, help="Every learner's.")
@options.as_json
def list_(learner: str | None, everyones: bool, as_json: bool) -> None:
    """List a learner's saved sessions, the latest last."""
    from ..session.history import each_saved

    passphrase.unlock_sessions()
    fields, rows = ["id", "started", "role", "about", "turns", "learner"], []
    for saved in each_saved():
        if isinstance(saved, StorageError):
            tell(str(saved))
        elif everyones or saved.header.belongs_to(learner):
            if saved.damage:
                tell(saved.damage)
            header, turns = saved.header, sum(len(exchange.turns) for exchange in saved.exchanges)
            about = header.profile.id if header.profile else header.behavior or ""
            rows.append(
                (saved.path.stem, f"{header.started:%Y-%m-%d %H:%M}", header.role, about, turns, header.learner or "")
            )
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table([field.capitalize() for field in fields], rows)


@sessions.command()
@_session_id
def show(session_id: str) -> None:
    """Print a session as a transcript, which `score` can read."""
    from ..session.records import dialogue_of
    from ..vocabulary.dialogue import script

    with _reading(session_id) as saved:
        click.echo("".join(script(dialogue_of(saved.exchanges))), nl=False)


@sessions.command()
@_session_id
def export(session_id: str) -> None:
    """Print a session's whole record as JSON: settings, targets, drafts, votes and costs."""
    with _reading(session_id) as saved:
        exchanges = [exchange.model_dump(mode="json") for exchange in saved.exchanges]
        print_json(saved.header.model_dump(mode="json") | {"exchanges": exchanges})


@sessions.command()
@_session_id
@_report
@options.as_json
def debrief(session_id: str, report: Path | None, as_json: bool) -> None:
    """Look back on a practice session. It reveals what the client kept back."""
    from ..teaching.debrief import debrief_of
    from ..vocabulary.files import write_private

    with _reading(session_id) as saved:
        found = debrief_of(saved.header, saved.exchanges)
        if as_json:
            print_json(found.model_dump(mode="json"))
        else:
            print_debrief(found)
        if report:
            write_private(report, found.as_html())


@sessions.command()
@options.learner
@_report
@options.as_json
def progress(learner: str | None, report: Path | None, as_json: bool) -> None:
    """A learner's figures, session by session. The report plots them."""
    from ..teaching import progress
    from ..vocabulary.files import write_private

    passphrase.unlock_sessions()
    standings = progress.progress(learner)
    if as_json:
        print_json([standing.model_dump(mode="json") for standing in standings])
    else:
        shown = ("started", "client", "messages", "reflections to questions", "percent complex", "furthest state")
        rows = [
            ["undefined" if row[name] is None else row[name] for name in shown]
            for row in (s.as_row() for s in standings)
        ]
        print_table([name.capitalize() for name in shown], rows)
        click.echo("Codes are automatic, and simple against complex reflection is unreliable.")
    if report:
        write_private(report, progress.as_html(standings, learner))


@sessions.command()
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.output("--spreadsheet", ".xlsx", ".csv", required=True, help="Where the rows go.")
def gather(paths: tuple[Path, ...], spreadsheet: Path) -> None:
    """Gather a class's debriefs and progress reports into one spreadsheet."""
    from ..coding.spreadsheet import write_rows
    from ..teaching import exports
    from ..transcripts.files import MAX_FILE_BYTES
    from ..vocabulary.files import read_bytes

    files = [
        file for path in paths for file in (sorted(path.rglob("[!.]*.[hH][tT][mM]*")) if path.is_dir() else [path])
    ]
    rows = exports.gather((str(file), read_bytes(file, MAX_FILE_BYTES)) for file in files)
    write_rows(spreadsheet, rows)
    click.echo(printable(f"{len(rows)} sessions are in {spreadsheet}."))


@sessions.command()
@click.argument("session_ids", metavar="ID...", nargs=-1, required=True)
def delete(session_ids: tuple[str, ...]) -> None:
    """Delete sessions for good."""
    from ..session.history import copies_of, delete_saved

    for session_id in session_ids:
        if copies := [copy for copy in copies_of(session_id) if copy not in session_ids]:
            tell(f"Some of its turns are also in {' '.join(copies)}. Delete those too, to leave no trace.")
        delete_saved(session_id)
        click.echo(f"Deleted {session_id}.")


@sessions.command()
def encrypt() -> None:
    """Encrypt the saved sessions, and all later ones. Without the passphrase they are lost."""
    from ..session import encryption, vault

    _report_left(encryption.encrypt_all(vault.known_passphrase() or passphrase.ask(twice=True)), "Encryption is on.")


@sessions.command()
def decrypt() -> None:
    """Decrypt the saved sessions, and turn encryption off."""
    from ..session import encryption

    passphrase.unlock_sessions()
    _report_left(encryption.decrypt_all(), "Encryption is off.")


def _report_left(errors: list[StorageError], outcome: str) -> None:
    click.echo(outcome)
    for error in errors:
        tell(f"Not rewritten: {error}")
    if errors:
        raise click.exceptions.Exit(1)
