"""Boruta feature selection (Kursa and Rudnicki 2010) for a sparse binary matrix."""

from typing import Any, Self

import numpy as np
from numba import njit
from scipy import sparse
from scipy.stats import binom, false_discovery_control
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from subloc.core.arrays import Array, Matrix
from subloc.core.errors import InputError
from subloc.core.kernels import compile_kernel, derive_key, draw_integer

ALPHA = 0.05
TRIALS_PER_FEATURE = 100


class Boruta(SelectorMixin, BaseEstimator):
    """Select the binary features that a random forest ranks above all shuffled (shadow) features.

    A feature that is undecided after the last round is selected if it outranked the shadow
    features in more than half of the rounds.

    Args:
        rounds: The maximum number of forests to grow.
        depth: The maximum depth of a tree.
        seed: The seed of all random draws.

    Attributes:
        support_: A boolean mask of the selected features.
        importances_: Each feature's mean decrease in impurity in the first round.
        n_features_in_: The number of features seen in `fit`.

    Example:
        >>> y = np.arange(200) % 2
        >>> X = np.column_stack([y, np.arange(200) < 100])
        >>> Boruta().fit(X, y).get_support().tolist()
        [True, False]
    """

    def __init__(self, *, rounds: int = 50, depth: int = 7, seed: int = 0) -> None:
        self.rounds = rounds
        self.depth = depth
        self.seed = seed

    def fit(self, X: Matrix, y: Any) -> Self:
        """Select features.

        Args:
            X: A dense or sparse matrix of zeros and ones, of shape (samples, features).
            y: The class of each sample.

        Returns:
            The fitted selector.

        Raises:
            InputError: `X` contains a value other than 0 and 1.
            ValueError: `X` is empty or not finite, or its length differs from that of `y`.
        """
        X, y = validate_data(self, X, y, accept_sparse="csc")
        matrix = _to_binary_matrix(X)
        labels = np.unique(y, return_inverse=True)[1].astype(np.int32)
        rng = np.random.default_rng(self.seed)
        hit_counts, self.importances_ = np.zeros((2, matrix.shape[1]))
        confirmed = np.zeros(matrix.shape[1], dtype=bool)
        undecided = np.diff(matrix.indptr) > 0
        for round_count in range(1, self.rounds + 1):
            if not undecided.any():
                break
            active_columns = np.flatnonzero(confirmed | undecided)
            importances, shadow_importances = self._compute_round_importances(
                matrix[:, active_columns], labels, rng
            )
            if round_count == 1:
                self.importances_[active_columns] = importances
            hit_counts[active_columns] += importances > shadow_importances.max()
            undecided_columns = np.flatnonzero(undecided)
            hits = hit_counts[undecided_columns]
            is_confirmed = _is_significant(binom.sf(hits - 1, round_count, 0.5), round_count)
            is_rejected = _is_significant(binom.cdf(hits, round_count, 0.5), round_count)
            confirmed[undecided_columns[is_confirmed]] = True
            undecided[undecided_columns[is_confirmed | is_rejected]] = False
        self.support_ = confirmed | (undecided & (hit_counts > self.rounds / 2))
        return self

    def _compute_round_importances(
        self, matrix: sparse.csc_array, labels: Array, rng: np.random.Generator
    ) -> list[Array]:
        """Return the importances of the columns, and those of a shuffled copy of each."""
        row_count, column_count = matrix.shape
        # One permutation shuffles all columns, each with its own cyclic offset.
        shifts = np.repeat(rng.integers(row_count, size=column_count), np.diff(matrix.indptr))
        shadow_rows = rng.permutation(row_count)[(matrix.indices + shifts) % row_count]
        rows = np.concatenate([matrix.indices, shadow_rows]).astype(np.uint32)
        indptr = np.concatenate([matrix.indptr, matrix.indptr[1:] + matrix.nnz]).astype(np.uint32)
        tree_count = int(TRIALS_PER_FEATURE * np.sqrt(2 * column_count) / self.depth)
        seed = int(rng.integers(2**31))
        return np.split(compute_importances(indptr, rows, labels, tree_count, self.depth, seed), 2)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _to_binary_matrix(X: Matrix) -> sparse.csc_array:
    if not np.isin(sparse.csc_array(X).data, (0, 1)).all():
        raise InputError("Boruta requires `X` to contain only zeros and ones.")
    return sparse.csc_array(X != 0)


def _is_significant(p_values: Array, round_count: int) -> Array:
    """Return a mask of the significant `p_values`, corrected for feature and round counts."""
    return (false_discovery_control(p_values) <= ALPHA) & (p_values <= ALPHA / round_count)


@compile_kernel(fastmath=True)
def compute_importances(
    indptr: Array, rows: Array, labels: Array, tree_count: int, depth: int, seed: int
) -> Array:
    """Return the mean decrease in impurity of each column of a binary CSC matrix."""
    column_count, class_count = len(indptr) - 1, labels.max() + 1
    candidate_count = max(int(np.sqrt(column_count)), 1)
    importances = np.zeros(column_count)
    row_nodes, weights = np.empty(len(labels), np.int32), np.empty(len(labels), np.float32)
    # Nodes are indexed in creation order. At a split, rows with a 0 keep the parent's index.
    node_totals = np.empty((2**depth, class_count), np.float32)
    node_depths = np.empty(2**depth, np.int64)
    counts, best_counts = np.zeros(class_count, np.float32), np.zeros(class_count, np.float32)
    for tree in range(tree_count):
        key = derive_key(derive_key(np.uint64(seed)), tree)
        row_nodes[:], weights[:], node_totals[0], node_depths[0] = 0, 0, 0, 0
        for draw in range(len(labels)):
            row = draw_integer(derive_key(key, draw), len(labels))
            weights[row] += 1
            node_totals[0, labels[row]] += 1
        node, node_count = 0, 1
        while node < node_count:
            class_totals = node_totals[node]
            node_weight, best_column, best_gain = class_totals.sum(), np.int64(-1), np.float32(1e-6)
            can_split = node_depths[node] < depth and class_totals.max() < node_weight
            for _ in range(candidate_count if can_split else 0):
                key = derive_key(key, len(labels))
                column = draw_integer(key, column_count)
                split_weight = np.float32(0)
                for entry in range(indptr[column], indptr[column + 1]):
                    row = rows[entry]
                    if row_nodes[row] == node:
                        counts[labels[row]] += weights[row]
                        split_weight += weights[row]
                if split_weight == 0:
                    continue
                gain = _compute_gini_gain(counts, class_totals, split_weight, node_weight)
                if gain > best_gain:
                    best_column, best_gain = column, gain
                    best_counts[:] = counts
                counts[:] = 0
            if best_column < 0:
                node += 1
                continue
            importances[best_column] += best_gain
            for row in rows[indptr[best_column] : indptr[best_column + 1]]:
                if row_nodes[row] == node:
                    row_nodes[row] = node_count
            class_totals -= best_counts
            node_totals[node_count] = best_counts
            node_depths[node] += 1
            node_depths[node_count] = node_depths[node]
            node_count += 1
    return importances / (tree_count * len(labels))


@njit(inline="always")
def _compute_gini_gain(
    counts: Array, class_totals: Array, split_weight: np.float32, node_weight: np.float32
) -> np.float32:
    """Return the decrease in weighted Gini impurity from splitting `counts` off `class_totals`."""
    squared_deviation = np.float32(0)
    for k in range(len(counts)):
        squared_deviation += (counts[k] - class_totals[k] * (split_weight / node_weight)) ** 2
    return (
        squared_deviation * node_weight / (split_weight * (node_weight - split_weight))
        if split_weight < node_weight
        else np.float32(0)
    )
