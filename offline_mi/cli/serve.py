"""`offline-mi serve`"""

import sys
from contextlib import nullcontext, suppress
from typing import Any

import click

from ..vocabulary.terminal import tell
from . import options
from .passphrase import unlock_sessions


@click.command()
@click.option("--port", default=8642, type=click.IntRange(0, 65535), show_default=True, help="0 takes any free one.")
@click.option("--browser/--no-browser", default=None, help="[default: open one, when run from a terminal]")
@options.generation
def serve(port: int, browser: bool | None, **choices: Any) -> None:
    """Open the practice room in a browser, on this machine only."""
    from ..web.server import Server

    unlock_sessions()
    server = Server(port, options.given(choices))
    click.echo(server.address)
    tell("Open that address, and keep it to yourself. Ctrl-C stops the server.")
    opens = sys.stdout.isatty() if browser is None else browser
    with suppress(KeyboardInterrupt), server.in_browser() if opens else nullcontext():
        server.run()
