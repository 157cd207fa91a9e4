"""Means and divergences with intervals clustered by profile, and agreement between raters."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from ..vocabulary.records import Record

_RESAMPLES = 2000
_SMOOTHING = 0.5


# One session's value of each measure. None is undefined.
Values = dict[str, float | None]


def percent(cases: list[bool]) -> float | None:
    return 100 * fmean(cases) if cases else None


class Figure(Record):
    """A value is None where it is undefined. An interval takes at least two profiles."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    sessions: int = 0

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        digits = 0 if abs(self.value) >= 10 else 2
        interval = "" if self.low is None else f" ({self.low:.{digits}f} to {self.high:.{digits}f})"
        return f"{self.value:.{digits}f}{interval}"


def _clustered(values: Iterable[tuple[str, object]], statistic: Callable[[np.ndarray], np.ndarray]) -> Figure:
    """Average within each profile, then across them. The 95% interval comes from resampling profiles."""
    by_profile = defaultdict(list)
    for profile, value in values:
        if value is not None:
            by_profile[profile].append(value)
    if not by_profile:
        return Figure()
    means = np.array([np.mean(np.array(own, float), axis=0) for _, own in sorted(by_profile.items())])
    figure = Figure(value=float(statistic(means.mean(0))), sessions=sum(map(len, by_profile.values())))
    if len(means) < 2:
        return figure
    draw = np.random.default_rng(0)
    resampled = np.array([means[draw.integers(len(means), size=len(means))].mean(0) for _ in range(_RESAMPLES)])
    low, high = np.quantile(statistic(resampled), [0.025, 0.975]).tolist()
    return figure.model_copy(update={"low": low, "high": high})


def clustered_mean(values: Iterable[tuple[str, float | None]]) -> Figure:
    return _clustered(values, lambda mean: mean)


def label_counts(sessions: Iterable[tuple[str, Sequence[str]]], labels: Sequence[str]) -> dict[str, float]:
    """The turns of a corpus, shared out as its labels are when each profile weighs the same."""
    spoken = [(profile, said) for profile, said in sessions if said]
    shares = {label: clustered_mean((p, said.count(label) / len(said)) for p, said in spoken) for label in labels}
    return {label: (share.value or 0) * sum(len(said) for _, said in spoken) for label, share in shares.items()}


def divergence(real: Mapping[str, float], sessions: Iterable[tuple[str, Sequence[str]]]) -> Figure:
    """KL(real || these sessions) in nats, after half a turn is added to every label on both sides."""
    spoken = [(profile, said) for profile, said in sessions if said]
    turns, expected = sum(len(said) for _, said in spoken), _smoothed(np.array(list(real.values())))
    shares = ((profile, [said.count(label) / len(said) for label in real]) for profile, said in spoken)
    # Rounding can leave a corpus a hair under no distance from itself.
    return _clustered(shares, lambda mean: abs(np.sum(expected * np.log(expected / _smoothed(mean * turns)), axis=-1)))


def _smoothed(counts: np.ndarray) -> np.ndarray:
    return (counts + _SMOOTHING) / (counts + _SMOOTHING).sum(-1, keepdims=True)  # type: ignore[no-any-return]


def icc(ratings: np.ndarray) -> float | None:
    """ICC(2,1), the absolute agreement of single raters, from a row for each session and a column for each rater."""
    count, raters = ratings.shape
    if count < 2 or raters < 2 or not ratings.var():
        return None
    between_sessions, between_raters = raters * ratings.mean(1).var(ddof=1), count * ratings.mean(0).var(ddof=1)
    residuals = ratings - ratings.mean(1, keepdims=True) - ratings.mean(0) + ratings.mean()
    error = (residuals**2).sum() / ((count - 1) * (raters - 1))
    spread = between_sessions + (raters - 1) * error + raters * (between_raters - error) / count
    return float((between_sessions - error) / spread) if spread else None
