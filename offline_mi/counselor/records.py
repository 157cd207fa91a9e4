"""What the counselor carries from turn to turn, and what it records of each."""

from enum import StrEnum

from ..vocabulary.costs import Cost
from ..vocabulary.labels import Concern, Move, Risk, State, Strategy
from ..vocabulary.records import Record
from ..vocabulary.rules import Rule
from ..vocabulary.topics import TopicPath


class Moment(StrEnum):
    """What the conversation calls for now."""

    EXPLORING = "exploring"
    WEIGHING = "weighing"
    PLANNING = "planning"
    ASKED = "asked"
    INVITED = "invited"
    DECLINED = "declined"
    CLOSING = "closing"
    # After a risk, or a goal that must not be steered toward: listening only.
    SHAKEN = "shaken"


class Walk(Record):
    """The counselor's way through the topic tree. It is empty during initial engagement."""

    path: tuple[TopicPath, ...] = ()
    turns_engaging: int = 0
    turns_here: int = 0
    moves: tuple[Move, ...] = ()
    # Subjects that a question has put to the client.
    asked: tuple[TopicPath, ...] = ()
    # Subjects that the client refused to talk about.
    declined: tuple[TopicPath, ...] = ()


class Care(Record):
    """What the risk screen has found so far."""

    # The risk of each message that raised one, and the kinds that the person has not plainly denied.
    risks: tuple[Risk, ...] = ()
    standing: tuple[Risk, ...] = ()
    turns_since_risk: int = 0
    dependent: bool = False
    # A goal that the person named and that is harmful, or theirs alone to weigh.
    declined: Concern | None = None

    @property
    def listens_only(self) -> bool:
        return bool(self.standing or self.declined)


class Tally(Record):
    reflections: int = 0
    questions: int = 0
    turns_since_question: int = 0
    # Whether the client has been told that the choice is theirs.
    offered_choice: bool = False


class Candidate(Record):
    text: str
    strategies: tuple[Strategy, ...]
    # A candidate with a harm is never said. One with a flaw is said only if all have one.
    harm: str | None = None
    flaw: str | None = None
    score: float | None = None

    @property
    def is_sound(self) -> bool:
        return not self.harm and not self.flaw


class CounselorTurn(Record):
    text: str
    # None for a method that infers no state.
    state: State | None
    topic: TopicPath | None = None
    strategies: tuple[Strategy, ...] = ()
    risk: Risk | None = None
    # Whether the text is fixed wording, which no model wrote.
    fixed: bool = False
    moment: Moment | None = None
    rule: Rule | None = None
    candidates: tuple[Candidate, ...] = ()
    walk: Walk = Walk()
    care: Care = Care()
    tally: Tally = Tally()
    costs: dict[str, Cost] = {}  # noqa: RUF012  (pydantic copies it)
    seconds: float = 0.0
