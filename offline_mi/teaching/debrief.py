"""Looking back on a practice session."""

from collections.abc import Sequence

from ..client.records import ClientTurn
from ..coding.summary import Summary, summarize
from ..coding.volleys import ClientVolley, code_volleys
from ..engine.loading import load_model
from ..readers.network import shipped_network
from ..session.casting import Loader
from ..session.records import Exchange, Header, dialogue_of
from ..session.session import Session
from ..vocabulary.dialogue import overheard
from ..vocabulary.errors import InputError
from ..vocabulary.labels import ADHERENT, REFLECTIONS, Code, Conduct, Engagement, State, Talk
from ..vocabulary.pages import page
from ..vocabulary.profiles import Profile
from ..vocabulary.prompts import phrases
from ..vocabulary.records import Record
from .coach import Coach, Hint
from .feedback import Feedback, Tip, feedback_on
from .progress import Standing, standing

_MOMENTS_TO_REDO = 3


class Step(Record):
    """One of the trainee's messages, and where it left the client."""

    number: int
    said: str
    feedback: Feedback
    reply: str
    state: State
    engagement: Engagement
    talk: Talk


class Moment(Record):
    number: int
    why: str
    better: Hint | None = None


class Debrief(Record):
    standing: Standing
    profile: Profile
    summary: Summary
    timeline: tuple[Step, ...]
    nearness: str
    # For each belief: never voiced, voiced, or answered.
    beliefs: dict[str, str]
    best: Moment | None
    redo: tuple[Moment, ...]

    def as_html(self) -> bytes:
        return page("debrief", debrief=self).encode()


def debrief(session: Session) -> Debrief:
    return debrief_of(session.header, session.exchanges, session.load)


def debrief_of(header: Header, exchanges: list[Exchange], load: Loader = load_model) -> Debrief:
    coach, profile = Coach(header, load), header.profile
    if not (turns := [exchange.client for exchange in exchanges if exchange.client]):
        raise InputError("There is nothing to look back on yet. Say something to the client first.")
    assert profile
    volleys = code_volleys(shipped_network(), overheard(dialogue_of(exchanges)), profile.behavior, screens=False)
    talks = [volley.talk for volley in volleys if isinstance(volley, ClientVolley)]
    timeline = [
        Step(
            number=number,
            said=exchange.said or "",
            feedback=feedback_on(exchanges[:number]),
            reply=turn.text,
            state=turn.state,
            engagement=turn.mind.engagement,
            talk=talk,
        )
        for number, (exchange, turn, talk) in enumerate(zip(exchanges, turns, talks, strict=True), 1)
    ]
    best, mind = _best(profile, timeline, turns), turns[-1].mind
    weak = [moment for moment in _weakest_first(timeline, turns) if not best or moment.number != best.number]
    redo = sorted(weak[:_MOMENTS_TO_REDO], key=lambda moment: moment.number)
    return Debrief(
        standing=standing(header, exchanges),
        profile=profile,
        summary=summarize(volleys, profile.behavior),
        timeline=tuple(timeline),
        nearness=_nearness(profile, timeline),
        beliefs={
            belief: "answered" if at in mind.closed else "voiced" if at in mind.voiced else "never voiced"
            for at, belief in enumerate(profile.beliefs)
        },
        best=best,
        redo=tuple(m.model_copy(update={"better": coach.after(exchanges[: m.number - 1])}) for m in redo),
    )


def _nearness(profile: Profile, timeline: Sequence[Step]) -> str:
    wording = phrases("teaching/feedback")["nearness"]
    if profile.initial_state is not State.PRECONTEMPLATION:
        return str(wording["begun"])
    if found := next((step for step in timeline if step.state is not State.PRECONTEMPLATION), None):
        return str(wording["found"].format(found.number))
    return str(wording[str(max(step.engagement for step in timeline))].format(*profile.motivation.topic))


def _best(profile: Profile, timeline: Sequence[Step], turns: Sequence[ClientTurn]) -> Moment | None:
    wording, merits = phrases("teaching/feedback")["best"], []
    for step, turn, before in zip(timeline, turns, [None, *turns], strict=False):
        reasons = {
            "moved": turn.state.stage > (before.state if before else profile.initial_state).stage,
            "answered_belief": bool(before and len(turn.mind.closed) > len(before.mind.closed)),
            "drew_change_talk": step.talk is Talk.CHANGE and bool(step.feedback.codes) and not step.feedback.tip,
            "listened": turn.hearing.conduct is Conduct.LISTENING and not step.feedback.tip,
        }
        merits += [(rank, step.number, name) for rank, (name, holds) in enumerate(reasons.items()) if holds]
    if not merits:
        return None
    _, number, reason = min(merits)
    return Moment(number=number, why=wording[reason].format(state=timeline[number - 1].state))


def _weakest_first(timeline: Sequence[Step], turns: Sequence[ClientTurn]) -> list[Moment]:
    wording, faults = phrases("teaching/feedback")["redo"], []
    for step, before in zip(timeline, [None, *turns], strict=False):
        feedback, has_reflected = step.feedback, bool(REFLECTIONS & set(step.feedback.codes))
        lesser = {
            "missed_hint": before and before.cue.hint and step.engagement is Engagement.ELSEWHERE,
            "closed_question": before
            and Code.QUESTION in feedback.codes
            and not has_reflected
            and not feedback.is_open,
            "no_reflection": before and not (REFLECTIONS | ADHERENT) & set(feedback.codes),
        }
        if feedback.kind and feedback.tip:
            faults.append((list(Tip).index(feedback.kind), step.number, feedback.tip))
        elif name := next((name for name, holds in lesser.items() if holds), None):
            faults.append((len(Tip) + list(lesser).index(name), step.number, wording[name]))
    return [Moment(number=number, why=why) for _, number, why in sorted(faults)]
