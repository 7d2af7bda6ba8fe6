"""The predictor's targets and folds, and the subset of labels that one network may train on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.predictor.inputs import FUSED

if TYPE_CHECKING:
    from scipy import sparse

NO_FOLD = -1
"""The fold of a family that has no labeled member. All fused networks predict for it."""
PRIOR_PSEUDOCOUNT = 2


class TrainingLabels:
    """The labels that one network may train on. The row of a withheld protein is all False."""

    def __init__(self, labels: Array) -> None:
        self.labels = labels
        self.labeled_mask = np.asarray(labels.any(axis=1))
        self.prior = (labels.sum(axis=0) + 0.5) / (self.labeled_mask.sum() + 1)
        self._indicators = np.column_stack([labels, self.labeled_mask]).astype(np.float32)

    def summarize_neighbors(self, weights: sparse.csr_array) -> Array:
        """Return how each row's labeled neighbors differ from the prior; zeros if it has none."""
        totals = weights @ self._indicators
        counts = ((weights > 0) @ self._indicators[:, -1])[:, None]
        shares = totals[:, :-1] / np.maximum(totals[:, -1:], 1e-9)
        smoothed = (shares * counts + PRIOR_PSEUDOCOUNT * self.prior) / (counts + PRIOR_PSEUDOCOUNT)
        columns = (
            np.log(smoothed / self.prior),
            4 * (shares**0.5 - self.prior**0.5),
            np.log1p(counts) / 2,
        )
        return (np.hstack(columns) * (counts > 0)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Targets:
    class_sizes: pd.Series
    """The number of labeled proteins, by class."""
    labels: Array
    """Boolean, proteins by classes."""
    folds: Array
    curated: pd.Series
    """Each protein's classes as a tuple, including those that are too small to learn."""

    @property
    def classes(self) -> list[str]:
        return self.class_sizes.index.tolist()

    def withhold_fold(self, fold: int) -> TrainingLabels:
        """Return the labels without those of `fold`. Networks get their labels only here."""
        return TrainingLabels(self.labels & (self.folds != fold)[:, None])

    def get_held_out_folds(self, network: str, families: Array, fold_count: int) -> Array:
        """Return the fold whose `network` did not train on each protein.

        A student also learns from unlabeled families, so it holds those out too. Otherwise its
        prediction from the sequence could be memorized from their partners and terms.
        """
        if network == FUSED:
            return self.folds
        return np.where(self.folds == NO_FOLD, families % fold_count, self.folds)


def propagate_folds(families: Array, assigned_families: Iterable[int], folds: Array) -> Array:
    """Return each protein's fold, given the `folds` of some members of `assigned_families`."""
    fold_by_family = np.full(families.max() + 1, NO_FOLD)
    fold_by_family[np.asarray(assigned_families)] = folds
    return fold_by_family[families]
