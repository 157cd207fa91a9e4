"""Agreement statistics, with intervals from resampling whole sessions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from offline_mi.evaluation import statistics

_RESAMPLES = 500

# For each session, its pairs of a true and a given answer.
Sessions = Sequence[Sequence[tuple[Any, Any]]]
Statistic = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


def figure(statistic: Statistic, sessions: Sessions) -> Figure:
    arrays: list[np.ndarray] = [np.array(pairs) for pairs in sessions if pairs]
    if not arrays:
        return Figure(np.nan, np.nan, np.nan)
    draws = np.random.default_rng(0).integers(len(arrays), size=(_RESAMPLES, len(arrays)))
    resampled = [statistic(*np.concatenate([arrays[at] for at in draw]).T) for draw in draws]
    return Figure(statistic(*np.concatenate(arrays).T), *np.nanquantile(resampled, [0.025, 0.975]))


def f1_of(label: object) -> Statistic:
    def f1(truth: np.ndarray, given: np.ndarray) -> float:
        cases = np.sum(truth == label) + np.sum(given == label)
        return float(2 * np.sum((truth == label) & (given == label)) / cases) if cases else np.nan

    return f1


def macro_f1(truth: np.ndarray, given: np.ndarray) -> float:
    """Over every label that is either true or given, as scikit-learn has it."""
    return float(np.mean([f1_of(label)(truth, given) for label in np.union1d(truth, given)]))


def mean_error(truth: np.ndarray, given: np.ndarray) -> float:
    return float(np.mean(np.abs(truth - given)))


def icc(truth: np.ndarray, given: np.ndarray) -> float:
    agreement = statistics.icc(np.stack([truth, given], 1))
    return np.nan if agreement is None else agreement


def auc(is_high: np.ndarray, score: np.ndarray) -> float:
    gaps = score[is_high == 1][:, None] - score[is_high == 0]
    return float(np.mean((gaps > 0) + (gaps == 0) / 2)) if gaps.size else np.nan


def calibration_error(is_right: np.ndarray, confidence: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over ten bins."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, is_right - confidence)).sum() / len(bins))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print()
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
