"""What a Dask worker runs."""

import threading
from functools import cache

from ..engine.loading import model_file
from ..engine.model_files import checksum_of
from ..session.background import finish
from ..session.records import Exchange, Header, this_version
from ..vocabulary.errors import ModelError
from .running import ThisMachine

_machines: dict[str, ThisMachine] = {}
_starting = threading.Lock()


@cache
def _checksum(name: str, changed: int) -> str:
    return checksum_of(name)


def exchange_on_worker(header_line: str, exchange_lines: list[str]) -> tuple[str, str]:
    """Each of a worker's threads runs one session, and they share its model's batches."""
    from distributed import get_worker

    worker, header = get_worker(), Header.model_validate_json(header_line)
    with _starting:
        if header.version != this_version():
            raise ModelError(f"{worker.address} has offline-mi {this_version()}, and the study needs {header.version}.")
        for name, checksum in header.checksums.items():
            if _checksum(name, model_file(name).stat().st_mtime_ns) != checksum:
                raise ModelError(f"{worker.address} has another file for {name}. Bring ours with `models export`.")
        key = f"{header.checksums[header.settings.model]} {header.settings.context_tokens}"
        if key not in _machines:
            _machines.clear()
            _machines[key] = ThisMachine(header.settings, worker.state.nthreads)
        machine = _machines[key]
    exchanges = [Exchange.model_validate_json(line) for line in exchange_lines]
    return worker.address, finish(machine.exchange(header, exchanges)).model_dump_json()
