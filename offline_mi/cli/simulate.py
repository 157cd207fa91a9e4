"""`offline-mi simulate`"""

import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..vocabulary.terminal import tell
from . import options
from .output import print_json

if TYPE_CHECKING:
    from ..study.running import Progress

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SECONDS_BETWEEN_LINES = 30


def _listed(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Names apart by commas. A path may have one in it."""
    parts = (part for value in values for part in ([value] if Path(value[:255]).is_file() else value.split(",")))
    return [part.strip() for part in parts if part.strip()]


_list_option = partial(click.option, multiple=True, callback=_listed)


@click.command()
@_list_option("--profile", "profiles", required=True, metavar="ID|FILE,...|all", help="The simulated clients.")
@_list_option(
    "--counselor",
    "counselors",
    default=["cami"],
    metavar="NAME,...",
    help="base, diir, cos, cami-te, cami; or replay or shared, for a real counselor's turns.  [default: cami]",
)
@_list_option(
    "--client",
    "clients",
    default=["masc"],
    metavar="NAME,...",
    help="base, example, profile, proact, pro-dial, csf, schedule-st, cami, masc, masc-hetero, masc-no-debate, "
    "masc-no-voting, masc-no-memory.  [default: masc]",
)
@click.option("--sessions", default=1, type=click.IntRange(1), show_default=True, help="For each profile and pairing.")
@click.option("--out", required=True, metavar="DIR", type=click.Path(file_okay=False), help="Run again to continue.")
@click.option("--max-turns", type=int, help="Turns by both speakers together.  [default: 50]")
@click.option("--until", type=click.Choice(["motivated", "plan"]), help="When a session ends.  [default: plan]")
@click.option("--at-once", default=8, type=click.IntRange(1, 32), show_default=True, help="Sessions in a batch.")
@click.option("--vote-every-step", is_flag=True, default=None, help="Record convergence by debate step.")
@click.option("--topics", metavar="FILE", help="A topic tree of your own, for the counselor.")
@click.option("--rules", metavar="FILE", help="Rules for DIIR, from `offline-mi rules induce`.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster. Beyond loopback it needs TLS.")
@click.option("--tls-ca", type=_FILE, help="The cluster's certificate authority.")
@click.option("--tls-cert", type=_FILE, help="This machine's certificate.")
@click.option("--tls-key", type=_FILE, help="This machine's key.")
@options.as_json
@options.generation
def simulate(
    scheduler: str | None,
    tls_ca: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Run every pairing of these counselors and clients. The seed is 0 unless you give one."""
    from ..study import running
    from ..study.cluster import Certificates, Cluster, checked_address

    chosen = options.given(choices)
    if scheduler:
        certificates = Certificates(tls_ca, tls_cert, tls_key) if tls_ca and tls_cert and tls_key else None
        chosen["machine"] = partial(Cluster, checked_address(scheduler, certificates), certificates)
    progress = running.simulate(on_progress=_Reporter(), **chosen)
    for failure in progress.failures:
        tell(f"Error: {failure}")
    counts = {"sessions": progress.sessions, "finished": len(progress.finished), "failed": len(progress.failures)}
    if as_json:
        print_json(counts | {"turns_per_minute": progress.turns_per_minute})
    else:
        click.echo(f"{counts['finished']} of {counts['sessions']} sessions are finished, in {chosen['out']}.")
    if progress.failures:
        raise click.exceptions.Exit(1)


class _Reporter:
    """One line that rewrites itself in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._last = -float("inf")

    def __call__(self, progress: "Progress") -> None:
        line, left = f"{len(progress.finished)} of {progress.sessions} sessions", progress.minutes_left
        if left is not None:
            line += f", {progress.turns_per_minute:.0f} turns a minute, about {left:.0f} min left"
        if sys.stderr.isatty():
            click.echo(f"\r{line:<70}", err=True, nl=not progress.unfinished)
        elif time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES or not progress.unfinished:
            self._last = time.monotonic()
            tell(line)
