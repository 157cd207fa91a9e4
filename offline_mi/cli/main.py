"""The `offline-mi` command."""

import io
import sys
from typing import Any

import click

from ..vocabulary.errors import OfflineMIError
from .bench import bench
from .chat import chat
from .models import models
from .output import printable
from .profiles import profiles
from .score import score
from .sessions import sessions
from .topics import topics


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Pipes on Windows default to a code page without emoji or CJK.
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except OfflineMIError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    cls=_Commands,
    commands=[chat, score, bench, profiles, sessions, models, topics],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="offline-mi")
def main() -> None:
    """Motivational interviewing on a laptop, with nothing leaving it."""
