"""Notes for whoever is at the terminal. They go to standard error, apart from results."""

import sys


def printable(text: str) -> str:
    """A file's name or content can't drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
