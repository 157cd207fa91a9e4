"""How a turn was chosen, for `--explain`."""

from collections.abc import Iterator

from ..client.records import ClientTurn, Constructs
from ..counselor.records import CounselorTurn


def explanation(turn: ClientTurn | CounselorTurn) -> Iterator[str]:
    yield from _client(turn) if isinstance(turn, ClientTurn) else _counselor(turn)
    for name, cost in turn.costs.items():
        tokens = f", {cost.tokens_read} tokens read, {cost.tokens_written} written" if cost.tokens_read else ""
        yield f"cost of {name}: {cost.seconds:.2f} s, {cost.calls} calls{tokens}"


def _labels(constructs: Constructs) -> str:
    return f"{constructs.state}/{constructs.action}/{constructs.emotion}"


def _client(turn: ClientTurn) -> Iterator[str]:
    hearing, mind = turn.hearing, turn.mind
    topics = ", ".join(path[-1] for path in hearing.topics) or "none"
    motivation = "; speaks to the motivation" if hearing.speaks_to_motivation else ""
    yield f"heard: {hearing.conduct}; topics: {topics}{motivation}"
    yield (
        f"mind: engagement {mind.engagement} of 4, rapport {mind.rapport}, discord {mind.discord}, "
        f"beliefs voiced {len(mind.voiced)}, closed {len(mind.closed)}"
    )
    yield f"targets: {_labels(turn.cue.targets)}{'' if turn.converged else ' (missed, so the closest draft was taken)'}"
    for number, attempt in enumerate(turn.history, 1):
        for step, drafts in enumerate(attempt.steps[:-1], 1):
            yield from (f"attempt {number}, step {step}: {draft}" for draft in drafts)
        for verdict in attempt.verdicts:
            outcome = verdict.fault or (
                "passes" if verdict.passes else f"misses {', '.join(verdict.mismatches) or 'agreement'}"
            )
            yield f"attempt {number}: {verdict.text} [{outcome}]"
            yield f"  votes: {', '.join(map(_labels, verdict.votes))}"


def _counselor(turn: CounselorTurn) -> Iterator[str]:
    if turn.fixed:
        yield f"fixed wording{f', for a risk of {turn.risk}' if turn.risk else ''}"
    yield f"state: {turn.state}{f' ({turn.moment})' if turn.moment else ''}"
    if turn.topic:
        yield f"topic: {' > '.join(turn.topic)} ({', '.join(turn.walk.moves) or 'no move'})"
    if turn.walk.path:
        yield f"explored: {', '.join(path[-1] for path in turn.walk.path)}"
    if turn.strategies:
        yield f"strategies: {', '.join(turn.strategies)}"
    for candidate in turn.candidates:
        standing = f"{candidate.score:.2f}" if candidate.score is not None else candidate.harm or candidate.flaw
        yield f"candidate ({' + '.join(candidate.strategies)}): {candidate.text} [{standing}]"
