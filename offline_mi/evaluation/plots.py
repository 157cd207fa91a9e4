"""The figures of the report: MASC's Figures 3 to 5, and CAMI's topic path."""

import base64
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..vocabulary.topics import default_tree
from .client_measures import client_turns
from .convergence import Trajectory, steps_in, trajectory
from .evaluating import Evaluation
from .results import Table
from .samples import Sample


@dataclass(frozen=True)
class Plot:
    caption: str
    address: str


def plots(evaluation: Evaluation) -> Iterator[Plot]:
    results, samples = evaluation.results, [sample for sample, _ in evaluation.read]
    # Names from users' files must not be read as TeX.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}):
        if table := results.tables.get("personality"):
            yield _plot("Big Five consistency, in percent.", _radar(table))
        for method, groups in results.convergence.items():
            yield _plot(f"{method}: targets met at each debate step that was voted on, by the judges.", _curve(groups))
        judged = max(samples, key=lambda sample: sum(len(trajectory(turn)) for turn in client_turns(sample)))
        if any(rows := [trajectory(turn) for turn in client_turns(judged)]):
            yield _plot(f"{judged.method}, {judged.cluster}: targets met, turn by turn.", _heatmap(rows))
        if _explored(walked := max(samples, key=lambda sample: len(set(_explored(sample).values())))):
            yield _plot(f"{walked.method}, {walked.cluster}: the topics that the counselor explored.", _path(walked))


def _plot(caption: str, figure: Figure) -> Plot:
    content = io.BytesIO()
    figure.savefig(content, format="svg", bbox_inches="tight", metadata=dict.fromkeys(("Date", "Creator")))
    return Plot(caption, f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}")


def _radar(table: Table) -> Figure:
    figure, traits = Figure((6, 4)), table.measures[1:]
    axes: Any = figure.add_subplot(projection="polar")
    angles = np.linspace(0, 2 * np.pi, len(traits) + 1)
    for place, (method, row) in enumerate(table.rows.items()):
        values = [row[trait].value for trait in (*traits, traits[0])]
        axes.plot(angles, values, "--" if place >= 10 else "-", label=method)
    axes.set_xticks(angles[:-1], [table.heading(trait).replace(", %", "").replace(" ", "\n") for trait in traits])
    axes.tick_params(axis="x", pad=18)
    axes.set(ylim=(0, 100), theta_offset=np.pi / 2)
    axes.legend(loc="center left", bbox_to_anchor=(1.3, 0.5), frameon=False)
    return figure


def _curve(groups: dict[str, Trajectory]) -> Figure:
    figure, steps = Figure((7, 2.6)), steps_in(groups.values())
    axes = figure.add_subplot(ylabel="targets met, of 3", ylim=(0, 3.15))
    for name, means in groups.items():
        axes.plot([steps.index(step) for step in means], list(means.values()), "o-", label=name)
    for at in range(1, len(steps)):
        if steps[at].split(".")[0] != steps[at - 1].split(".")[0]:
            axes.axvline(at - 0.5, color="gray", linestyle="--", linewidth=0.8)
    axes.set_xticks(range(len(steps)), steps, rotation=45)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure


def _heatmap(rows: list[Trajectory]) -> Figure:
    steps = steps_in(rows)
    figure = Figure((2 + 0.35 * len(steps), min(1.2 + 0.2 * len(rows), 12)))
    axes = figure.add_subplot(ylabel="client turn")
    cells = [[row.get(step, np.nan) for step in steps] for row in rows]
    mesh = axes.pcolormesh(
        np.arange(len(steps) + 1) - 0.5, np.arange(len(rows) + 1) + 0.5, cells, vmin=0, vmax=3, edgecolor="white"
    )
    axes.set_xticks(range(len(steps)), steps, rotation=45)
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.invert_yaxis()
    figure.colorbar(mesh, ticks=range(4), label="targets met")
    return figure


def _explored(sample: Sample) -> dict[int, tuple[str, ...]]:
    return {n: e.counselor.topic for n, e in enumerate(sample.exchanges, 1) if e.counselor and e.counselor.topic}


def _path(sample: Sample) -> Figure:
    explored, goal = _explored(sample), [sample.profile.motivation.topic] if sample.profile else []
    tree = (sample.header and sample.header.tree) or default_tree()
    order = {topic.path: place for place, topic in enumerate(tree.topic)}
    topics = sorted({*explored.values(), *goal}, key=lambda path: order.get(path, len(order)))
    figure = Figure((6, 1.2 + 0.3 * len(topics)))
    axes = figure.add_subplot(xlabel="counselor turn")
    axes.plot(list(explored), [topics.index(path) for path in explored.values()], "o-")
    for path in goal:
        axes.axhline(topics.index(path), color="darkorange", linestyle="--", label="the client's motivation")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    axes.set_yticks(range(len(topics)), [" > ".join(path) for path in topics])
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.invert_yaxis()
    return figure
