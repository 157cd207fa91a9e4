"""`offline-mi sessions`"""

import click

from ..vocabulary.errors import StorageError
from . import options
from .output import print_json, print_table, tell


@click.group()
def sessions() -> None:
    """Saved conversations."""


@sessions.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List saved sessions, the latest last."""
    from ..session.log import read_saved, saved_ids

    fields, rows = ["id", "started", "role", "about", "turns"], []
    for session_id in saved_ids():
        try:
            saved = read_saved(session_id)
        except StorageError as error:
            tell(str(error))
            continue
        header, turns = saved.header, sum(len(exchange.turns) for exchange in saved.exchanges)
        about = header.profile.id if header.profile else header.behavior or ""
        rows.append((session_id, f"{header.started:%Y-%m-%d %H:%M}", header.role, about, turns))
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table([field.capitalize() for field in fields], rows)


@sessions.command()
@click.argument("session_id", metavar="ID")
def show(session_id: str) -> None:
    """Print a session as a transcript, which `score` can read."""
    from ..session.log import read_saved
    from ..vocabulary.dialogue import script

    for exchange in read_saved(session_id).exchanges:
        click.echo("".join(script(exchange.turns)), nl=False)


@sessions.command()
@click.argument("session_id", metavar="ID")
def export(session_id: str) -> None:
    """Print a session's whole record as JSON: settings, targets, drafts, votes and costs."""
    from ..session.log import read_saved

    saved = read_saved(session_id)
    print_json(
        saved.header.model_dump(mode="json") | {"exchanges": [e.model_dump(mode="json") for e in saved.exchanges]}
    )


@sessions.command()
@click.argument("session_ids", metavar="ID...", nargs=-1, required=True)
def delete(session_ids: tuple[str, ...]) -> None:
    """Delete sessions for good."""
    from ..session.log import delete_saved

    for session_id in session_ids:
        delete_saved(session_id)
        click.echo(f"Deleted {session_id}.")
