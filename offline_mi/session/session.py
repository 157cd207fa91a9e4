"""A conversation in progress. The terminal, the web page and the Python API are all thin covers over these."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future
from datetime import datetime
from typing import Any, Self

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..counselor.safety import wording
from ..engine.loading import load_model
from ..readers.turns import counselor_labels
from ..vocabulary.dialogue import Turn, checked_message, client_says, counselor_says
from ..vocabulary.errors import InputError, StorageError
from ..vocabulary.prompts import phrases
from . import background
from .casting import Casting, Loader
from .history import Claim, claim_new
from .log import Log
from .moderator import Ending, ending_of
from .pair import Pair
from .records import Exchange, Header, dialogue_of, new_id


class Session(ABC):
    def __init__(self, header: Header, exchanges: list[Exchange], file: tuple[Claim, Log] | None, load: Loader) -> None:
        self.header = header
        self.exchanges = exchanges
        self._claim = file[0] if file else None
        self._log = file[1] if file else None
        self.load = load
        # Why the last turn, which had to be shown at once, is not in the file.
        self.unsaved: StorageError | None = None
        self._reading_ahead: Future[None] | None = None
        try:
            self._cast(Casting(header.settings, load))
        except BaseException:
            self.close()
            raise
        self._read_ahead()

    @classmethod
    def begin(cls, header: Header, *, save: bool, load: Loader = load_model) -> Self:
        return cls(header, [], claim_new(header.id) if save else None, load)

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def is_saved(self) -> bool:
        return bool(self._log and self._log.path.exists())

    @property
    def dialogue(self) -> list[Turn]:
        return dialogue_of(self.exchanges)

    def save(self) -> None:
        """Save the conversation so far, and each turn from now on."""
        claim, log = (self._claim, self._log) if self._claim and self._log else claim_new(self.id)
        try:
            log.write(self.header, self.exchanges, len(self.exchanges))
        except StorageError:
            if not self._claim:
                claim.delete()
            raise
        self._claim, self._log = claim, log

    def undo(self) -> bool:
        """Take back the person's last message and the reply to it. False if there is none."""
        if not self.exchanges or self.exchanges[-1].said is None:
            return False
        self._keep(self.exchanges[:-1])
        return True

    def branch(self, message: int) -> Self:
        """A new session as this one stood before the person's nth message. This one stays as it is."""
        said = [at for at, exchange in enumerate(self.exchanges) if exchange.said is not None]
        if not 1 <= message <= len(said):
            raise InputError(f"There is no message {message} to go back to. You have sent {len(said)}.")
        now = datetime.now().astimezone()
        # A second try is no test.
        header = self.header.model_copy(
            update={"id": new_id(), "started": now, "branched_from": self.header.family, "is_test": False}
        )
        file = claim_new(header.id) if self._log else None
        return type(self)(header, self.exchanges[: said[message - 1]], file, self.load)

    def wait_until_ready(self) -> None:
        """The model loads in the background. If it can't be loaded, this raises the reason."""
        self._catch_up()
        if self._reading_ahead:
            self._reading_ahead.result()

    def close(self) -> None:
        if self._reading_ahead:
            self._reading_ahead.cancel()
        if self._claim:
            self._claim.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _cast(self, casting: Casting) -> None: ...

    @abstractmethod
    async def _preload(self, dialogue: list[Turn]) -> None: ...

    def _keep(self, exchanges: list[Exchange]) -> None:
        """The file changes first, so a turn that was shown is never lost."""
        if self._log:
            self._log.write(self.header, exchanges, min(len(exchanges), len(self.exchanges)))
        self.exchanges, self.unsaved = exchanges, None
        self._read_ahead()

    def _read_ahead(self) -> None:
        async def in_turn(earlier: Future[None] | None, dialogue: list[Turn]) -> None:
            if earlier and not earlier.done():
                await asyncio.wrap_future(earlier)
            await self._preload(dialogue)

        self._reading_ahead = background.start(in_turn(self._reading_ahead, self.dialogue))

    def _catch_up(self) -> None:
        """Reading ahead always finishes first, or batches, and so replies, would depend on typing speed."""
        if self._reading_ahead:
            background.wait_for(self._reading_ahead)


class Practice(Session):
    """The person counsels a simulated client."""

    def say(self, message: str) -> ClientTurn:
        dialogue = [*self.dialogue, counselor_says(message := checked_message(message))]
        self._catch_up()
        turn = background.finish(self._client.reply(dialogue, self.exchanges[-1].client if self.exchanges else None))
        codes = counselor_labels(self._client.network, dialogue).present_codes
        self._keep([*self.exchanges, Exchange(said=message, codes=tuple(codes), client=turn)])
        return turn

    def _cast(self, casting: Casting) -> None:
        assert self.header.profile
        self.profile = self.header.profile
        self._client = casting.client(self.profile)

    async def _preload(self, dialogue: list[Turn]) -> None:
        await self._client.preload(dialogue)


class Counseling(Session):
    """The person is the client, and CAMI counsels. Show `notice`, then `opening`."""

    def say(self, message: str) -> CounselorTurn:
        dialogue = [*self.dialogue, client_says(message := checked_message(message))]
        previous = self.exchanges[-1].counselor
        assert previous
        # The reply to a risk waits for neither the model nor the disk.
        if not background.finish(self._counselor.screen(dialogue, previous.care)).text:
            self._catch_up()
        turn = background.finish(self._counselor.reply(dialogue, previous))
        exchanges = [*self.exchanges, Exchange(said=message, counselor=turn)]
        try:
            self._keep(exchanges)
        except StorageError as error:
            if not (turn.fixed and turn.care.risks):
                raise
            self.exchanges, self.unsaved = exchanges, error
        return turn

    def _cast(self, casting: Casting) -> None:
        self._counselor = casting.counselor(self.header.behavior, self.header.goal, self.header.tree)
        self.notice = wording(self._counselor.clinic, phrases("counselor/fixed")["notice"])
        self.opening = background.finish(self._counselor.opening())
        self.exchanges = self.exchanges or [Exchange(counselor=self.opening)]

    async def _preload(self, dialogue: list[Turn]) -> None:
        await self._counselor.preload(dialogue)


class Demonstration(Session):
    """CAMI counsels a simulated client, and the person watches."""

    ending: Ending | None = None

    def run(self, **stop_rules: Any) -> Iterator[Exchange]:
        """Each exchange as it happens, until the moderator ends the session."""
        while not (reason := ending_of(self.header, self.exchanges, **stop_rules)):
            self._keep([*self.exchanges, background.finish(self._pair.exchange(self.exchanges))])
            yield self.exchanges[-1]
        self.ending = reason

    def _cast(self, casting: Casting) -> None:
        self._pair = Pair(self.header, casting)

    async def _preload(self, dialogue: list[Turn]) -> None:
        """Nobody is typing, so there is no time to use."""
