"""Printing, and writing the files that a user asks for."""

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from ..vocabulary.errors import storing


def printable(text: str) -> str:
    """A file's name or content can't drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(content: object) -> None:
    click.echo(json.dumps(content))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 140
    console.print(table)


def write_private(path: Path, content: bytes) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with storing(str(path)):
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".offline-mi-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
