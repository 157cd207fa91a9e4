"""What the simulated client carries from turn to turn, and what it records of each."""

from ..vocabulary.costs import Cost
from ..vocabulary.labels import Action, Conduct, Emotion, Engagement, State
from ..vocabulary.records import Record
from ..vocabulary.topics import TopicPath


class Mind(Record):
    state: State
    engagement: Engagement = Engagement.ELSEWHERE
    rapport: int = 0
    discord: int = 0
    # Counselor turns in a row that confronted the client or pushed a subject at them.
    pressed: int = 0
    turns_since_hint: int = 0
    # How deep in the topic tree the plainest hint so far went.
    hinted: int = 0
    was_brief: bool = False
    just_admitted: bool = False
    blamed: bool = False
    # Positions in the profile's persona, and in its beliefs.
    told: tuple[int, ...] = ()
    voiced: tuple[int, ...] = ()
    closed: tuple[int, ...] = ()

    @property
    def hinted_last(self) -> bool:
        return bool(self.hinted) and not self.turns_since_hint


class Hearing(Record):
    """What the client made of the counselor's turn."""

    conduct: Conduct
    # The top five, if the counselor's words had a topic at all.
    topics: tuple[TopicPath, ...] = ()
    speaks_to_motivation: bool = False
    addressed_belief: int | None = None
    matched_plan: int | None = None
    pushes_subject: bool = False
    is_repeat: bool = False


class Constructs(Record):
    emotion: Emotion
    state: State
    action: Action


class Cue(Record):
    """What the writers are told to express."""

    targets: Constructs
    # A belief, the motivation or a plan, once the client may say it.
    point: str | None = None
    # How plain a hint to give (2 to 4), and the profile's own, or else the topic to hint at.
    hint: tuple[int, str] | None = None
    facts: tuple[str, ...] = ()
    answers: bool = False
    # Whether the client has just reached Preparation, and is to say so.
    is_ready: bool = False
    words: int = 15


class Verdict(Record):
    text: str
    votes: tuple[Constructs, ...]
    voted: Constructs
    # On how many of the three constructs enough judges agree, and which differ from the target.
    agreement: int
    mismatches: tuple[str, ...]
    # The judges' mean probability for the targets, which breaks ties.
    support: float
    fault: str | None = None

    @property
    def matches(self) -> int:
        return len(Constructs.model_fields) - len(self.mismatches)

    @property
    def passes(self) -> bool:
        return self.agreement == len(Constructs.model_fields) and not self.mismatches and not self.fault


class Attempt(Record):
    # The drafts of each debate step.
    steps: tuple[tuple[str, ...], ...]
    verdicts: tuple[Verdict, ...]
    # For each step that was voted on, how many targets its selected draft met.
    matches: tuple[int | None, ...] = ()


class ClientTurn(Record):
    text: str
    hearing: Hearing
    cue: Cue
    history: tuple[Attempt, ...]
    # None for a method without judges.
    converged: bool | None
    mind: Mind
    costs: dict[str, Cost]
    seconds: float

    @property
    def state(self) -> State:
        return self.cue.targets.state

    @property
    def action(self) -> Action:
        return self.cue.targets.action

    @property
    def emotion(self) -> Emotion:
        return self.cue.targets.emotion

    @property
    def attempts(self) -> int:
        return len(self.history)
