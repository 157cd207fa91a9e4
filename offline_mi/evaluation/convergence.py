"""How many targets the selected draft met at each debate step, as in MASC's Figures 4 and 5."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from ..client.records import ClientTurn

# By step, such as R2.d5 for the fifth step of the second attempt.
Trajectory = dict[str, float]


def trajectory(turn: ClientTurn) -> Trajectory:
    return {
        f"R{attempt}.d{step}": matches
        for attempt, made in enumerate(turn.history, 1)
        for step, matches in enumerate(made.matches, 1)
        if matches is not None
    }


def steps_in(trajectories: Iterable[Trajectory]) -> list[str]:
    found = {step for each in trajectories for step in each}
    return sorted(found, key=lambda step: [int(part[1:]) for part in step.split(".")])


def curves(turns: Iterable[ClientTurn]) -> dict[str, Trajectory]:
    """The mean trajectory of the turns that converged in each attempt, and of those that never did."""
    groups = defaultdict(list)
    for turn in turns:
        if turn.converged is not None:
            groups[f"converged in R{turn.attempts}" if turn.converged else "not converged"].append(trajectory(turn))
    return {
        name: {step: fmean(each[step] for each in group if step in each) for step in steps_in(group)}
        for name, group in sorted(groups.items())
    }
