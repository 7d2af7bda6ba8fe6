"""imbalanced-learn's SMOTE, represented as interpolation weights over the real rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from subloc.core.arrays import Array
from subloc.core.native_threads import limit_native_threads


@dataclass(frozen=True)
class OversampledData:
    """A training set whose rows are `mixing_weights @ real_rows`."""

    real_rows: Array
    mixing_weights: sparse.csr_array
    """Training rows by real rows: one weight for a real row, two for a synthetic one."""
    labels: Array

    def build_rows(self, count: int) -> Array:
        """Return the training rows over the first `count` features."""
        return self.mixing_weights @ self.real_rows[:, :count]

    def select_rows(self, mask: Array) -> OversampledData:
        """Return the training rows that `mask` selects."""
        return OversampledData(self.real_rows, self.mixing_weights[mask], self.labels[mask])


def build_smote_sampler(labels: Array, neighbor_count: int, seed: int) -> SMOTE:
    """Return a SMOTE sampler that grows each class of two or more samples to the largest size.

    `neighbor_count` is reduced if the smallest such class requires it.
    """
    classes, class_sizes = np.unique(labels, return_counts=True)
    has_neighbor = class_sizes > 1  # a class of one sample cannot be interpolated
    return SMOTE(
        sampling_strategy=dict.fromkeys(classes[has_neighbor].tolist(), int(class_sizes.max())),
        k_neighbors=int(class_sizes[has_neighbor].min(initial=neighbor_count + 1)) - 1,
        random_state=seed,
    )


@limit_native_threads()
def oversample(features: Array, labels: Array, neighbor_count: int, seed: int) -> OversampledData:
    """Return the real rows followed by SMOTE's synthetic rows.

    SMOTE runs on an identity matrix, with neighbors computed from `features`, so its output is
    the matrix of interpolation weights.
    """
    identity = sparse.eye_array(len(labels), dtype=np.float32, format="csr")
    if len(np.unique(labels)) < 2:
        return OversampledData(features, identity, labels)
    sampler = build_smote_sampler(labels, neighbor_count, seed)
    sampler.set_params(k_neighbors=_FeatureNeighbors(lambda: features, sampler.k_neighbors + 1))
    mixing_weights, resampled_labels = sampler.fit_resample(identity, labels)
    return OversampledData(
        features, sparse.csr_array(mixing_weights, dtype=np.float32), resampled_labels
    )


class _FeatureNeighbors(BaseEstimator):
    """Nearest neighbors among the feature rows that rows of an identity matrix select."""

    def __init__(self, get_features: Callable[[], Array], n_neighbors: int) -> None:
        self.get_features = get_features  # a function, so that `clone` does not copy the matrix
        self.n_neighbors = n_neighbors

    def fit(self, rows: sparse.csr_array) -> Self:
        self.index_ = NearestNeighbors(n_neighbors=self.n_neighbors).fit(rows @ self.get_features())
        return self

    def kneighbors(self, rows: sparse.csr_array, **options: Any) -> Any:
        return self.index_.kneighbors(rows @ self.get_features(), **options)

    def kneighbors_graph(self, rows: sparse.csr_array) -> Any:
        return self.index_.kneighbors_graph(rows @ self.get_features())
