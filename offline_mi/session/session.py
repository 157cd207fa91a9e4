"""A conversation in progress. The terminal and the Python API are both thin covers over these."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from ..client.records import ClientTurn
from ..counselor.records import CounselorTurn
from ..counselor.safety import wording
from ..engine.loading import load_model
from ..vocabulary.dialogue import Turn, checked_message, client_says, counselor_says, overheard
from ..vocabulary.errors import StorageError
from ..vocabulary.profile_files import load_profile
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases
from ..vocabulary.settings import Settings
from ..vocabulary.topics import TopicTree
from . import background
from .casting import Casting, Loader
from .log import Exchange, Header, Log
from .moderator import Ending, ending


class Session(ABC):
    def __init__(self, header: Header, exchanges: list[Exchange], log: Log | None, load: Loader) -> None:
        self.header = header
        self.exchanges = exchanges
        self._log = log
        self._reading_ahead: Future[None] | None = None
        self._cast(Casting(header.settings, load))
        self._read_ahead()

    @classmethod
    def begin(cls, header: Header, *, save: bool, load: Loader = load_model) -> Self:
        return cls(header, [], Log(header.id) if save else None, load)

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def is_saved(self) -> bool:
        return bool(self._log and self._log.path.exists())

    @property
    def dialogue(self) -> list[Turn]:
        return [turn for exchange in self.exchanges for turn in exchange.turns]

    def save(self) -> None:
        """Save the conversation so far, and each turn from now on."""
        log = self._log or Log(self.id)
        try:
            log.write(self.header, self.exchanges, len(self.exchanges))
        except StorageError:
            if not self._log:
                log.discard()
            raise
        self._log = log

    def undo(self) -> bool:
        """Take back the person's last message and the reply to it. False if there is none."""
        if not self.exchanges or self.exchanges[-1].said is None:
            return False
        self._keep(self.exchanges[:-1])
        return True

    def close(self) -> None:
        if self._reading_ahead:
            self._reading_ahead.cancel()
        if self._log:
            self._log.close()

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
        self.exchanges = exchanges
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
        self._keep([*self.exchanges, Exchange(said=message, client=turn)])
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
        except StorageError:
            if not turn.risk:
                raise
            self.exchanges = exchanges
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
        while not (reason := ending(self.exchanges, **stop_rules)):
            self._catch_up()
            self._keep([*self.exchanges, background.finish(self._exchange())])
            yield self.exchanges[-1]
        self.ending = reason

    async def _exchange(self) -> Exchange:
        last, dialogue = self.exchanges[-1] if self.exchanges else Exchange(), self.dialogue
        counselor = await (
            self._counselor.reply(overheard(dialogue), last.counselor) if dialogue else self._counselor.opening()
        )
        return Exchange(
            counselor=counselor,
            client=await self._client.reply([*dialogue, counselor_says(counselor.text)], last.client),
        )

    def _cast(self, casting: Casting) -> None:
        profile = self.header.profile
        assert profile
        self._client = casting.client(profile)
        self._counselor = casting.counselor(profile.behavior, profile.goal, self.header.tree, with_person=False)

    async def _preload(self, dialogue: list[Turn]) -> None:
        """Nobody is typing, so there is no time to use."""


def _profile(profile: str | Path | Profile) -> Profile:
    return profile if isinstance(profile, Profile) else load_profile(profile)


def _tree(topics: str | Path | None) -> TopicTree | None:
    return TopicTree.load(Path(topics)) if topics else None


def practice(profile: str | Path | Profile, *, save: bool = True, **settings: Any) -> Practice:
    """Counsel a simulated client. `settings` are those of `Settings.of`, such as model, preset and seed."""
    return Practice.begin(
        Header(role="counselor", profile=_profile(profile), settings=Settings.of(**settings)), save=save
    )


def counsel(
    behavior: str | None = None,
    *,
    goal: str | None = None,
    topics: str | Path | None = None,
    save: bool = False,
    **settings: Any,
) -> Counseling:
    """Talk to the counselor. It is someone's real life, so nothing is saved unless asked."""
    fields = {
        "role": "client",
        "behavior": behavior,
        "goal": goal,
        "tree": _tree(topics),
        "settings": Settings.of(**settings),
    }
    return Counseling.begin(Header.checked(fields, "Session"), save=save)


def watch(
    profile: str | Path | Profile, *, topics: str | Path | None = None, save: bool = True, **settings: Any
) -> Demonstration:
    """Watch the counselor work with a simulated client."""
    header = Header(role="observer", profile=_profile(profile), tree=_tree(topics), settings=Settings.of(**settings))
    return Demonstration.begin(header, save=save)


def resume(session_id: str, *, save: bool = True, load: Loader = load_model) -> Session:
    """Continue a saved session, with the settings that it began with."""
    log, saved = Log.reopen(session_id)
    kinds: dict[str, type[Session]] = {"counselor": Practice, "client": Counseling, "observer": Demonstration}
    try:
        return kinds[saved.header.role](saved.header, saved.exchanges, log if save else None, load)
    except BaseException:
        log.close()
        raise
