"""`offline-mi chat`"""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .passphrase import unlock_sessions

if TYPE_CHECKING:
    from ..session.records import Header


@click.command()
@click.option("--profile", metavar="ID|FILE", help="The simulated client. FILE.jsonl:N is line N of a CAMI file.")
@click.option(
    "--role",
    type=click.Choice(["counselor", "client", "observer"]),
    help="Your part. An observer watches CAMI counsel the simulated client.  [default: counselor]",
)
@click.option("--difficulty", type=click.Choice(["easy", "medium", "hard"]), help="Changes the client's receptivity.")
@click.option("--test", is_flag=True, default=None, help="Hold all feedback until the end, and give no hints.")
@options.learner
@click.option("--behavior", help="As the client: what you want to talk about, such as smoking.")
@click.option("--goal", help="As the client: the change you have in mind, such as smoking less.")
@click.option("--topics", metavar="FILE", help="A topic tree of your own, for the counselor.")
@click.option("--resume", "session_id", metavar="ID", help="Continue a saved session.")
@click.option("--save/--no-save", default=None, help="[default: save, unless you are the client]")
@click.option("--explain", is_flag=True, help="Show how each reply was chosen.")
@options.as_json
@options.generation
def chat(session_id: str | None, save: bool | None, explain: bool, as_json: bool, **choices: Any) -> None:
    """Counsel a simulated client, or talk to the counselor."""
    from ..session import opening
    from ..session.history import read_saved
    from .conversation import Conversation

    chosen = options.given(choices)
    saving = options.given({"save": save})
    if session_id or (chosen.get("role") != "client" if save is None else save):
        unlock_sessions()
    if session_id:
        _check_unchanged(read_saved(session_id).header, chosen)
        opened = opening.resume(session_id, **saving)
    else:
        role = chosen.pop("role", "counselor")
        if explain and chosen.get("test"):
            raise click.UsageError("--explain would give a test away.")
        _check_fit(role, chosen)
        begin: Any = {"counselor": opening.practice, "client": opening.counsel, "observer": opening.watch}[role]
        opened = begin(**chosen, **saving)
    with opened:
        Conversation(opened, explain=explain, as_json=as_json).run()


def _check_fit(role: str, chosen: dict[str, Any]) -> None:
    unfit = {
        "counselor": ("behavior", "goal", "topics"),
        "client": ("profile", "difficulty", "test"),
        "observer": ("behavior", "goal", "test"),
    }
    for name in unfit[role]:
        if name in chosen:
            raise click.UsageError(f"--{name} doesn't go with --role {role}.")
    if role != "client" and "profile" not in chosen:
        raise click.UsageError("Choose a client with --profile, such as --profile p12. See `offline-mi profiles list`.")


def _check_unchanged(header: "Header", chosen: dict[str, Any]) -> None:
    began = (
        dict(header)
        | dict(header.settings)
        | dict(header.settings.masc)
        | {"profile": header.profile and header.profile.id, "test": header.is_test, "difficulty": None}
    )
    if began.pop("learner") and "learner" in chosen and not header.belongs_to(chosen["learner"]):
        raise click.UsageError(f"Session {header.id} belongs to another learner.")
    if changed := [name for name, value in chosen.items() if name in began and began[name] != value]:
        raise click.UsageError(f"A resumed session keeps its settings. Leave out --{changed[0].replace('_', '-')}.")
