"""What CAMI would say in the trainee's place. It hears the words, and never sees the profile."""

from collections.abc import Sequence

from ..session.background import finish
from ..session.casting import Casting, Loader
from ..session.records import Exchange, Header, dialogue_of
from ..session.session import Session
from ..vocabulary.dialogue import overheard
from ..vocabulary.errors import InputError
from ..vocabulary.prompts import phrases
from ..vocabulary.records import Record


class Hint(Record):
    text: str
    why: str
    # Whether the text is fixed wording, which no model wrote.
    fixed: bool

    @property
    def attribution(self) -> str:
        return "CAMI would say (fixed wording)" if self.fixed else "CAMI would say"


class Coach:
    def __init__(self, header: Header, load: Loader) -> None:
        if header.role != "counselor" or not (profile := header.profile):
            raise InputError("Hints and debriefs are for sessions in which you are the counselor.")
        casting = Casting(header.settings, load)
        self._counselor = casting.counselor(profile.behavior, profile.goal, with_person=False, screens=False)

    def after(self, exchanges: Sequence[Exchange]) -> Hint:
        turn = finish(self._counselor.step_in(overheard(dialogue_of(exchanges))))
        wording = phrases("teaching/feedback")["why"]
        reasons = [wording["moment"][turn.moment or "exploring"], *map(wording["strategy"].get, turn.strategies)]
        return Hint(text=turn.text, why=" ".join(filter(None, reasons)), fixed=turn.fixed)


def hint(session: Session) -> Hint:
    if session.header.is_test:
        raise InputError("There are no hints in a test.")
    return Coach(session.header, session.load).after(session.exchanges)
