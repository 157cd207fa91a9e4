"""Running a study on a Dask cluster. Workers write exchanges, and this machine alone keeps the logs."""

import asyncio
import ipaddress
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..session.records import Exchange, Header
from ..vocabulary.clinic import Clinic
from ..vocabulary.errors import ClusterError, InputError, OfflineMIError
from .worker import exchange_on_worker

_PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Certificates:
    authority: Path
    certificate: Path
    key: Path


def checked_address(address: str, certificates: Certificates | None) -> str:
    Clinic.load().check_online("A cluster can't be used")
    try:
        parts = urlsplit(address if "://" in address else f"{'tls' if certificates else 'tcp'}://{address}")
        is_whole = parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and "@" not in parts.netloc
    except ValueError:
        is_whole = False
    if not is_whole:
        raise InputError(f"'{address}' is not a scheduler's address, such as tls://HOST:8786.")
    if (parts.scheme == "tls") != bool(certificates):
        raise InputError("A tls:// address and --tls-ca, --tls-cert and --tls-key go together.")
    if not certificates and not _is_loopback(parts.hostname or ""):
        raise InputError("A scheduler on another machine needs TLS: tls://HOST:PORT, --tls-ca, --tls-cert, --tls-key.")
    return f"{parts.scheme}://{parts.netloc}"


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Cluster:
    def __init__(self, address: str, certificates: Certificates | None, headers: Sequence[Header]) -> None:
        if real := next((h.profile for h in headers if h.profile and h.profile.reference), None):
            raise InputError(f"Profile {real.id} holds a real conversation, which is never sent to a cluster.")
        self._client = _connect(checked_address(address, certificates), certificates)
        threads = self._client.nthreads()
        if not certificates and not all(_is_loopback(urlsplit(worker).hostname or "") for worker in threads):
            raise InputError("That cluster has workers on other machines, so it needs TLS.")
        self.at_once: int = sum(threads.values())
        # A session goes back to the worker whose cache holds its conversation.
        self._last_worker: dict[str, str] = {}

    async def exchange(self, header: Header, exchanges: Sequence[Exchange]) -> Exchange:
        last, lines = self._last_worker.get(header.id), [exchange.model_dump_json() for exchange in exchanges]
        placement = {"workers": [last], "allow_other_workers": True} if last else {}
        try:
            work = self._client.submit(exchange_on_worker, header.model_dump_json(), lines, pure=False, **placement)
            await self._wait_for(work)
            self._last_worker[header.id], written = await asyncio.to_thread(work.result)
        except OfflineMIError:
            raise
        except Exception as error:
            raise ClusterError(f"The cluster failed: {error!r}. Run the same command again to continue.") from error
        return Exchange.model_validate_json(written)

    def close(self) -> None:
        self._client.close()

    async def _wait_for(self, work: Any) -> None:
        """Dask would wait forever for a worker to come back."""
        checked = time.monotonic()
        while not work.done():
            await asyncio.sleep(0.02)
            if time.monotonic() - checked > _PATIENCE_SECONDS:
                await asyncio.to_thread(self._client.wait_for_workers, 1, _PATIENCE_SECONDS)
                checked = time.monotonic()


def _connect(address: str, certificates: Certificates | None) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install ".[cluster]"') from None
    security = certificates and distributed.Security(
        require_encryption=True,
        tls_ca_file=str(certificates.authority),
        tls_client_cert=str(certificates.certificate),
        tls_client_key=str(certificates.key),
    )
    try:
        client = distributed.Client(address, security=security, timeout=_PATIENCE_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except OSError as error:
        raise InputError(f"No working cluster answered at {address}: {error}") from error
    return client
