"""Encryption of saved sessions: Fernet, under a key that scrypt derives from a passphrase."""

import base64
import os
import secrets
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from ..vocabulary.errors import InputError, PassphraseError
from ..vocabulary.files import read_fields
from ..vocabulary.locations import home
from ..vocabulary.records import Record

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

SHORTEST_PASSPHRASE = 8
_typed: list[str] = []


class Seal(Record):
    """All that it takes, besides the passphrase, to decrypt. Each encrypted file has a copy."""

    format: Literal[1] = 1
    salt: str = Field(pattern=r"^[0-9a-f]{32}$")
    # scrypt's N is two to this power.
    cost: int = Field(17, ge=10, le=20)
    # An encrypted empty text, which tells a wrong passphrase from a damaged file.
    check: str = ""

    @classmethod
    def new(cls, passphrase: str) -> Self:
        if len(passphrase) < SHORTEST_PASSPHRASE:
            raise InputError(f"A passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
        seal = cls(salt=secrets.token_hex(16))
        return seal.model_copy(update={"check": _derive(passphrase, seal.salt, seal.cost).encrypt(b"").decode()})

    def encrypt(self, line: bytes) -> bytes:
        return self.cipher().encrypt(line)

    def decrypt(self, line: bytes) -> bytes:
        if (plain := _opened(self.cipher(), line)) is None:
            raise ValueError("the line was altered")
        return plain

    def cipher(self) -> "Fernet":
        if not (passphrase := known_passphrase()):
            raise PassphraseError("Saved sessions are encrypted. Put the passphrase in OFFLINE_MI_PASSPHRASE.")
        cipher = _derive(passphrase, self.salt, self.cost)
        if _opened(cipher, self.check.encode()) is None:
            raise PassphraseError("That is not the passphrase of the saved sessions.")
        return cipher


def unlock(passphrase: str | None) -> None:
    """Use this passphrase from now on, in place of the one in OFFLINE_MI_PASSPHRASE."""
    _typed[:] = [passphrase] if passphrase else []


def known_passphrase() -> str | None:
    return _typed[0] if _typed else os.environ.get("OFFLINE_MI_PASSPHRASE")


def seal_path() -> Path:
    return home() / "encryption.json"


def current_seal() -> Seal | None:
    """What new sessions are encrypted with, if the clinic has turned encryption on."""
    path = seal_path()
    return Seal.checked(read_fields(path), path) if path.exists() else None


@lru_cache(8)
def _derive(passphrase: str, salt: str, cost: int) -> "Fernet":
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    key = Scrypt(bytes.fromhex(salt), length=32, n=2**cost, r=8, p=1).derive(passphrase.encode(errors="surrogatepass"))
    return Fernet(base64.urlsafe_b64encode(key))


def _opened(cipher: "Fernet", token: bytes) -> bytes | None:
    from cryptography.fernet import InvalidToken

    try:
        return cipher.decrypt(token)
    except InvalidToken:
        return None
