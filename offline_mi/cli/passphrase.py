"""Asking for the passphrase of the saved sessions."""

import sys

import click

from ..vocabulary.errors import PassphraseError


def unlock_sessions() -> None:
    """Does nothing unless the clinic has turned encryption on."""
    from ..session import vault

    if seal := vault.current_seal():
        if not vault.known_passphrase() and sys.stdin.isatty():
            vault.unlock(ask())
        try:
            seal.cipher()
        except PassphraseError:
            vault.unlock(None)
            raise


def ask(*, twice: bool = False) -> str:
    return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))
