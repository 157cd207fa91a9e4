"""What more writers, steps and judges buy: the cost of a turn against its match with the targets."""

import io
from collections.abc import Callable
from statistics import fmean
from typing import Any

from ..client.records import ClientTurn
from ..coding.volleys import ClientVolley, code_volleys
from ..engine.loading import load_model
from ..readers.network import EVALUATOR_WEIGHTS, Network
from ..session.background import finish
from ..session.casting import Casting
from ..vocabulary.dialogue import client_says, overheard
from ..vocabulary.records import Record
from ..vocabulary.settings import Settings
from .script import load_script
from .turns import Conversation, Timed

_SWEPT = {"writers": (1, 2, 4, 8), "steps": (1, 2, 3), "judges": (0, 1, 3)}


class Point(Record):
    writers: int
    steps: int
    judges: int
    seconds: float
    # The share of the three targets, and of the action alone, that the separate evaluator finds in the replies.
    match: float
    action_match: float


def target_match(evaluator: Network, turns: list[Timed]) -> tuple[float, float]:
    last = turns[-1]
    volleys = code_volleys(evaluator, overheard([*last.dialogue, client_says(last.turn.text)]), screens=False)
    read = [volley for volley in volleys if isinstance(volley, ClientVolley)][-len(turns) :]
    targets = [timed.turn.cue.targets for timed in turns if isinstance(timed.turn, ClientTurn)]
    hits = [{name: getattr(v, name) is label for name, label in own} for own, v in zip(targets, read, strict=True)]
    return fmean(fmean(own.values()) for own in hits), fmean(own["action"] for own in hits)


def sweep(turns: int, choices: dict[str, Any], progress: Callable[[str], None]) -> list[Point]:
    """One setting is changed at a time, from the preset's."""
    script, evaluator, points = load_script(), Network(EVALUATOR_WEIGHTS), []
    variants: list[dict[str, Any]] = [{name: value} for name, values in _SWEPT.items() for value in values]
    for settings in dict.fromkeys(Settings.of(**choices | variant) for variant in variants):
        shape = {name: getattr(settings.masc, name) for name in _SWEPT}
        progress(f"Timing {', '.join(f'{count} {name}' for name, count in shape.items())}.")
        model = load_model(settings.model, settings.context_tokens)
        finish(model.engine()).forget()
        conversation = Conversation(Casting(settings).client(script.profile))
        timed = [finish(conversation.say(message)) for message in script.asked[:turns]]
        match, action_match = target_match(evaluator, timed)
        points.append(Point(**shape, seconds=fmean(t.seconds for t in timed), match=match, action_match=action_match))
    return points


def plot(points: list[Point], kind: str) -> bytes:
    from matplotlib.figure import Figure

    figure, content = Figure((7, 4.2), layout="constrained"), io.BytesIO()
    axes = figure.add_subplot(xlabel="seconds a turn", ylabel="targets met, by the separate evaluator, %")
    axes.set_title("Writers (w), steps (s) and judges (j)")
    axes.margins(0.12)
    for point in points:
        place = (point.seconds, 100 * point.match)
        axes.plot(*place, "o")
        axes.annotate(f"{point.writers}w {point.steps}s {point.judges}j", place, (5, 5), textcoords="offset points")
    figure.savefig(content, format=kind)
    return content.getvalue()
