"""A simulated client and its counselor, who is an agent or the replay of a real one."""

from collections.abc import Sequence

from ..counselor.records import CounselorTurn
from ..vocabulary.dialogue import Turn, counselor_says, overheard
from ..vocabulary.errors import InputError
from ..vocabulary.labels import Speaker
from .casting import Casting
from .records import Exchange, Header, dialogue_of


class Pair:
    def __init__(self, header: Header, casting: Casting) -> None:
        assert header.profile
        profile = self._profile = header.profile
        self._method = header.settings.star
        if self._method.replays and not replayed_turns(header):
            raise InputError(f"Replaying needs a profile with a reference dialogue, and {profile.id} has none.")
        self._client = casting.client(profile)
        self._counselor = casting.counselor(
            profile.behavior, profile.goal, header.tree, header.rules, with_person=False, screens=profile.suicidal_talk
        )
        self._replayed = replayed_turns(header)

    async def exchange(self, exchanges: Sequence[Exchange]) -> Exchange:
        last, dialogue = exchanges[-1] if exchanges else Exchange(), dialogue_of(exchanges)
        if self._method.replays:
            counselor, dialogue = self._replay(len(exchanges), dialogue)
        elif dialogue:
            counselor = await self._counselor.reply(overheard(dialogue), last.counselor)
        else:
            counselor = await self._counselor.opening()
        client = await self._client.reply([*dialogue, counselor_says(counselor.text)], last.client)
        return Exchange(counselor=counselor, client=client)

    def _replay(self, count: int, dialogue: list[Turn]) -> tuple[CounselorTurn, list[Turn]]:
        reference, at = self._profile.reference, self._replayed[count]
        turn = CounselorTurn(text=reference[at].text, state=None, fixed=True)
        return turn, list(reference[:at]) if self._method.speaks_by == "shared" else dialogue


def replayed_turns(header: Header) -> list[int]:
    """Where the real counselor speaks in the profile's reference dialogue."""
    reference = header.profile.reference if header.profile else ()
    return [at for at, turn in enumerate(reference) if turn.speaker is Speaker.COUNSELOR]
