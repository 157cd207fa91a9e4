"""Fit the evaluator's session-level heads, after `training.calibrate`: python -m training.calibrate_evaluator DATA"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from offline_mi.coding.volleys import ClientVolley, code_volleys
from offline_mi.evaluation.evaluator import TrainedEvaluator, resistance
from offline_mi.evaluation.reading import Stance
from offline_mi.readers.network import EVALUATOR_WEIGHTS
from offline_mi.vocabulary.dialogue import Dialogue

from . import corpora

# Most lines of a session have nothing to do with a given statement, so a false contradiction must be rare.
_FALSE_CONTRADICTIONS = 0.01


def _fit_stances(evaluator: TrainedEvaluator) -> np.ndarray:
    cases = [case for case in corpora.stance_cases() if case.part != "test"]
    features = np.array([[*evaluator.entailment.features(case.line, case.statement), 1] for case in cases])
    truth = np.array([list(Stance).index(case.stance) for case in cases])
    weights: np.ndarray = LogisticRegression(fit_intercept=False, max_iter=500).fit(features, truth).coef_
    contradicts, scores = list(Stance).index(Stance.CONTRADICTS), features @ weights.T
    margins = scores[:, contradicts] - np.delete(scores, contradicts, 1).max(1)
    weights[contradicts, -1] -= np.quantile(margins[truth != contradicts], 1 - _FALSE_CONTRADICTIONS)
    return weights


def _fit_traits(evaluator: TrainedEvaluator) -> np.ndarray:
    cases = [(levels, said) for part, levels, said in corpora.trait_cases() if part != "test"]
    features = np.array([evaluator.trait_features(said) for _, said in cases])
    spread = features.std(0)
    models = [LogisticRegression(C=0.01).fit(features / spread, own) for own in np.array([c[0] for c in cases]).T]
    return np.array([[*model.coef_[0] / spread, model.intercept_[0]] for model in models])


def resistance_in(evaluator: TrainedEvaluator, dialogue: Dialogue) -> float:
    return resistance(
        [v for v in code_volleys(evaluator.network, dialogue, screens=False) if isinstance(v, ClientVolley)]
    )


def calibrate(data: Path) -> None:
    evaluator, profiles = TrainedEvaluator(), corpora.referenced_profiles(data)
    shares = [resistance_in(evaluator, profile.reference) for profile in profiles]
    evaluator.network.weights |= {
        "stances": _fit_stances(evaluator),
        "traits": _fit_traits(evaluator),
        "receptivity": np.polyfit(shares, [profile.receptivity for profile in profiles], 1),
    }
    np.savez_compressed(EVALUATOR_WEIGHTS / "heads.npz", allow_pickle=False, **evaluator.network.weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    calibrate(parser.parse_args().data)
