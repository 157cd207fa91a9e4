"""The `offline-mi` command."""

import io
import sys
from typing import Any

import click

from ..vocabulary.errors import OfflineMIError
from ..vocabulary.terminal import printable
from .bench import bench
from .chat import chat
from .doctor import doctor
from .evaluate import evaluate
from .models import models
from .profiles import profiles
from .ratings import ratings
from .rules import rules
from .score import score
from .serve import serve
from .sessions import sessions
from .simulate import simulate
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
    commands=[
        chat,
        serve,
        score,
        simulate,
        evaluate,
        ratings,
        rules,
        bench,
        profiles,
        sessions,
        models,
        topics,
        doctor,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="offline-mi")
def main() -> None:
    """Motivational interviewing on a laptop, with nothing leaving it."""
