"""Conversion of a network's logits to calibrated probabilities and to predicted classes."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from subloc.core.arrays import Array

SHRINKAGE = 5.0
"""The L2 penalty towards the identity calibration, which stabilizes the rare classes."""
MAX_NEWTON_STEPS = 25
BIN_EDGES = np.linspace(0.1, 1, 10)


def sigmoid(logits: Array) -> Array:
    return (1 + np.tanh(logits / 2)) / 2


class Calibrator(NamedTuple):
    """Platt scaling and a decision threshold, for each class."""

    slopes: Array
    intercepts: Array
    thresholds: Array

    @classmethod
    def fit(cls, logits: Array, labels: Array) -> Self:
        """Fit a logistic regression for each class, all in one Newton iteration."""
        design = np.stack([logits.T, np.ones_like(logits.T)], axis=-1).astype(np.float64)
        transposed = design.swapaxes(1, 2)
        identity = np.tile([1.0, 0.0], (logits.shape[1], 1))[..., None]
        weights = identity.copy()
        for _ in range(MAX_NEWTON_STEPS):
            fitted = sigmoid(design @ weights)
            gradient = transposed @ (fitted - labels.T[..., None]) + SHRINKAGE * (
                weights - identity
            )
            hessian = transposed @ (design * fitted * (1 - fitted)) + SHRINKAGE * np.eye(2)
            step = np.linalg.solve(hessian, gradient)
            weights -= step / np.maximum(abs(step).max(axis=1, keepdims=True), 1)
            if abs(step).max() < 1e-5:
                break
        probabilities = sigmoid(design @ weights)[..., 0].T
        return cls(weights[:, 0, 0], weights[:, 1, 0], _select_thresholds(probabilities, labels))

    def transform(self, logits: Array) -> Array:
        return sigmoid(logits * self.slopes + self.intercepts)


def select_classes(probabilities: Array, thresholds: Array) -> Array:
    """Return a mask of the classes that reach their thresholds, or else of the nearest one."""
    ratios = probabilities / thresholds
    return (ratios >= 1) | (np.arange(ratios.shape[1]) == ratios.argmax(axis=1)[:, None])


def select_class_names(
    probabilities: Array, thresholds: Array, classes: Sequence[str]
) -> list[tuple[str, ...]]:
    masks = select_classes(probabilities, thresholds).tolist()
    return [tuple(compress(classes, mask)) for mask in masks]


def compute_reliability(probabilities: Array, labels: Array) -> pd.DataFrame:
    """Return `predicted`, `observed` and the count `answers`, in equal bins above 0.1."""
    mask = probabilities > BIN_EDGES[0]
    pairs = pd.DataFrame({"predicted": probabilities[mask], "observed": labels[mask].astype(float)})
    bins = pairs.groupby(np.digitize(pairs["predicted"], BIN_EDGES[1:-1]))
    return bins.mean().assign(answers=bins.size()).reset_index(drop=True)


def compute_calibration_error(bins: pd.DataFrame) -> float:
    errors = (bins["predicted"] - bins["observed"]).abs()
    return float((errors * bins["answers"]).sum() / max(bins["answers"].sum(), 1))


def _select_thresholds(probabilities: Array, labels: Array) -> Array:
    """Return the higher of the optimal thresholds for F1 and for MCC.

    F1 alone overpredicts common classes, and MCC alone rare ones. Both are derived from the
    calibrated probabilities, which has less variance than the empirically best cut: F1's is half
    the best F1 (Lipton et al. 2014), and MCC's maximizes its expected value.
    """
    if not len(labels):
        return np.full(labels.shape[1], 0.5)
    order = np.argsort(-probabilities, axis=0)
    ranked = np.take_along_axis(probabilities, order, axis=0)
    counts = np.arange(1, len(labels) + 1)[:, None]
    true_positives = np.take_along_axis(labels, order, axis=0).cumsum(axis=0)
    best_f1 = (2 * true_positives / (counts + labels.sum(axis=0))).max(axis=0)
    covariance = ranked.cumsum(axis=0) - counts * ranked.mean(axis=0)
    best_rank = (covariance / np.sqrt(counts * np.maximum(len(labels) - counts, 1))).argmax(axis=0)
    mcc_thresholds = np.take_along_axis(ranked, best_rank[None], axis=0)[0]
    return np.where(best_f1 > 0, np.maximum(best_f1 / 2, mcc_thresholds).clip(0.02, 0.5), 0.5)
