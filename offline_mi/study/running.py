"""Running a study's sessions together, each saved exchange by exchange, so that a run can always be continued."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from filelock import FileLock, Timeout

from ..engine.loading import load_model
from ..engine.requests import LanguageModel
from ..session.background import finish
from ..session.casting import Casting, Loader
from ..session.log import Log, is_begun, read_log
from ..session.moderator import ending_of
from ..session.pair import Pair
from ..session.records import Exchange, Header
from ..vocabulary.errors import MemoryShortError, ModelError, StorageError, storing
from ..vocabulary.profiles import Profile
from ..vocabulary.settings import Settings
from .plan import check_folder, plan, profiles_named
from .sharing import SharedModel

AT_ONCE = 8


class Machine(Protocol):
    at_once: int

    async def exchange(self, header: Header, exchanges: Sequence[Exchange]) -> Exchange: ...

    def close(self) -> None: ...


class ThisMachine:
    """Keeps the models loaded, with room for as many sessions as were asked for and fit in memory."""

    def __init__(self, settings: Settings, at_once: int, load: Loader | None = None) -> None:
        self.at_once = at_once
        self._models: dict[str, LanguageModel] = {}
        self._load = load or self._shared
        while not load and not self._models:
            try:
                self._keep(settings.model, settings.context_tokens, self.at_once)
            except MemoryShortError:
                if self.at_once == 1:
                    raise
                self.at_once //= 2

    async def exchange(self, header: Header, exchanges: Sequence[Exchange]) -> Exchange:
        return await Pair(header, Casting(header.settings, self._load)).exchange(exchanges)

    def close(self) -> None:
        self._models.clear()

    def _shared(self, name: str, context_tokens: int) -> LanguageModel:
        if name not in self._models:
            # The other models of an ensemble follow the client alone, which is half of a session.
            self._keep(name, context_tokens, max(self.at_once // 2, 1))
        return self._models[name]

    def _keep(self, name: str, context_tokens: int, sessions: int) -> None:
        self._models[name] = SharedModel(load_model(name, context_tokens, sessions))


@dataclass
class Progress:
    sessions: int
    longest: int
    # The lengths, in exchanges, of the sessions that are over and of those that are not.
    finished: list[int] = field(default_factory=list)
    unfinished: dict[str, int] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    exchanges_made: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def turns_per_minute(self) -> float:
        return 120 * self.exchanges_made / (time.monotonic() - self.started)

    @property
    def minutes_left(self) -> float | None:
        """Each session is expected to last as long as those that got as far did."""
        reached = list(self.unfinished.values())
        left = sum(
            reached.count(done) * (fmean([*(n for n in self.finished if n > done), self.longest]) - done)
            for done in set(reached)
        )
        return 2 * left / self.turns_per_minute if self.exchanges_made else None


def simulate(
    profiles: Sequence[str | Path | Profile],
    out: str | Path,
    *,
    counselors: Sequence[str] = ("cami",),
    clients: Sequence[str] = ("masc",),
    sessions: int = 1,
    at_once: int = AT_ONCE,
    machine: Callable[[Sequence[Header]], Machine] | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    **choices: Any,
) -> Progress:
    """Run, or continue, every pairing of these methods on these profiles. `choices` are those of `plan`."""
    folder, headers = Path(out), plan(profiles_named(profiles), counselors, clients, sessions, **choices)
    assert headers[0].terms
    with _sole_writer(folder):
        check_folder(folder, headers)
        progress = Progress(len(headers), (headers[0].terms.max_turns + 1) // 2)
        for header in headers:
            exchanges = _opened(folder, header)[2]
            if ending_of(header, exchanges):
                progress.finished.append(len(exchanges))
            else:
                progress.unfinished[header.id] = len(exchanges)
        on_progress(progress)
        if due := [header for header in headers if header.id in progress.unfinished]:
            runner = machine(due) if machine else ThisMachine(due[0].settings, min(at_once, len(due)))
            with closing(runner):
                finish(_run_all(folder, due, runner, progress, on_progress))
    return progress


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock", timeout=0, mode=0o600)
    with storing(f"the study to {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise StorageError(f"Another run is writing to {folder}. Wait for it, or choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


def _opened(folder: Path, header: Header) -> tuple[Log, Header, list[Exchange]]:
    path = folder / f"{header.id}.jsonl"
    if not is_begun(path):
        return Log(path), header, []
    saved = read_log(path)
    if saved.damage:
        raise StorageError(f"{saved.damage} Delete it, and that session is run again.")
    return Log.continuing(saved), header, saved.exchanges


async def _run_all(
    folder: Path, due: Sequence[Header], machine: Machine, progress: Progress, on_progress: Callable[[Progress], None]
) -> None:
    waiting = iter(due)

    async def run_one(log: Log, header: Header, exchanges: list[Exchange]) -> None:
        while not ending_of(header, exchanges):
            exchanges.append(await machine.exchange(header, exchanges))
            log.write(header, exchanges, len(exchanges) - 1)
            progress.unfinished[header.id] = len(exchanges)
            progress.exchanges_made += 1
            on_progress(progress)
        progress.finished.append(len(exchanges))

    async def take_sessions() -> None:
        for header in waiting:
            try:
                await run_one(*_opened(folder, header))
            except ModelError as error:
                progress.failures.append(f"{header.id}: {error}")
            del progress.unfinished[header.id]
            on_progress(progress)

    lanes = [asyncio.create_task(take_sessions()) for _ in range(machine.at_once)]
    try:
        await asyncio.gather(*lanes)
    finally:
        for lane in lanes:
            lane.cancel()
