"""Minimum redundancy, maximum relevance (Peng et al. 2005), by the difference criterion."""

from typing import Any, Self

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from subloc.core.arrays import Array, Matrix
from subloc.core.kernels import compile_kernel


class MRMR(TransformerMixin, BaseEstimator):
    """Rank features by minimum redundancy and maximum relevance, and select the top ones.

    Args:
        n_features: The number of features that `transform` returns, or None for all.
        cut: A continuous feature is discretized into three states, at its mean ± `cut` standard
            deviations. A binary feature keeps its two states.

    Attributes:
        ranking_: All column indices, best first.
        relevance_: Each feature's mutual information with the class, in bits and in rank order.
        score_: Each feature's relevance minus its mean redundancy, in bits and in rank order.
        n_features_in_: The number of features seen in `fit`.

    Example:
        >>> MRMR().fit([[0, 0], [1, 0], [0, 1], [1, 1]], ["a", "a", "b", "b"]).ranking_.tolist()
        [1, 0]
    """

    def __init__(self, n_features: int | None = None, *, cut: float = 1.0) -> None:
        self.n_features = n_features
        self.cut = cut

    def fit(self, X: Matrix, y: Any) -> Self:
        """Rank all features.

        Args:
            X: A dense or sparse matrix of shape (samples, features).
            y: The class of each sample.

        Returns:
            The fitted selector.

        Raises:
            ValueError: `X` is empty or not finite, or its length differs from that of `y`.
        """
        X, y = validate_data(self, X, y, accept_sparse=True, dtype=[np.float32, np.float64])
        X = X.toarray() if sparse.issparse(X) else X
        low, high = _compute_thresholds(X, self.cut)
        classes = np.unique(y, return_inverse=True)[1]
        counts = np.arange(len(X) + 1)
        plogp = xlogy(counts / len(X), counts / len(X)) / np.log(2)
        states, state_class_counts = _discretize(X, low, high, classes)
        entropy = -plogp[state_class_counts.sum(axis=2)].sum(axis=1)
        relevance = (
            entropy - plogp[np.bincount(classes)].sum() + plogp[state_class_counts].sum(axis=(1, 2))
        )
        self.ranking_, self.score_ = _rank_greedily(
            states, state_class_counts.sum(axis=2), entropy, relevance, plogp
        )
        self.relevance_ = relevance[self.ranking_]
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Select the top features.

        Args:
            X: A dense or sparse matrix with the columns seen in `fit`.

        Returns:
            The top `n_features` columns of `X`, in rank order.

        Raises:
            NotFittedError: `fit` has not been called.
            ValueError: `X` is not finite, or has a different number of columns.
        """
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return X[:, self.ranking_[: self.n_features]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _compute_thresholds(X: Array, cut: float) -> tuple[Array, Array]:
    """Return the bounds of each feature's middle state. A binary feature keeps two states."""
    mean = X.mean(axis=0)
    blocks = np.array_split(X, len(X) // 64 + 1)  # `std` would make a copy of the whole matrix
    margin = cut * np.sqrt(sum(np.square(block - mean).sum(axis=0) for block in blocks) / len(X))
    is_binary = np.zeros(X.shape[1], dtype=bool)
    binary_candidates = np.isin(X[0], (0, 1))
    is_binary[binary_candidates] = np.isin(X[:, binary_candidates], (0, 1)).all(axis=0)
    return np.where(is_binary, -1, mean - margin), np.where(is_binary, 0.5, mean + margin)


@compile_kernel()
def _discretize(X: Array, low: Array, high: Array, classes: Array) -> tuple[Array, Array]:
    """Return bitsets of each feature's low and high rows, and counts by feature, state, class."""
    row_count, feature_count = X.shape
    words = np.zeros((2, (row_count + 63) // 64, feature_count), np.uint64)
    counts = np.zeros((classes.max() + 1, 3, feature_count), np.int64)
    for row in range(row_count):
        bit = np.uint64(row % 64)
        for state, sign, bound in ((0, -1, low), (1, 1, high)):
            word, count, values = words[state, row // 64], counts[classes[row], state], X[row]
            for column in range(feature_count):
                is_outside = sign * values[column] > sign * bound[column]
                word[column] |= np.uint64(is_outside) << bit
                count[column] += is_outside
    counts[:, 2] = np.bincount(classes)[:, None] - counts[:, 0] - counts[:, 1]
    return np.ascontiguousarray(words.transpose(2, 0, 1)), np.ascontiguousarray(counts.T)


@compile_kernel()
def _rank_greedily(
    states: Array, state_counts: Array, entropy: Array, relevance: Array, plogp: Array
) -> tuple[Array, Array]:
    """Return the column indices in the order of their selection, and their mRMR scores."""
    feature_count = len(states)
    ranking, scores = np.empty(feature_count, np.int64), np.empty(feature_count)
    redundancy = np.zeros(feature_count)
    for rank in range(feature_count):
        candidates = relevance - redundancy / max(rank, 1)
        selected = np.argmax(candidates)
        ranking[rank], scores[rank], redundancy[selected] = selected, candidates[selected], np.inf
        for other in np.flatnonzero(redundancy < np.inf):
            # Joint counts of the two features' states: l is low, m is middle, h is high.
            ll = lh = hl = hh = np.int64(0)
            for word in range(states.shape[2]):
                ll += _popcount(states[selected, 0, word] & states[other, 0, word])
                lh += _popcount(states[selected, 0, word] & states[other, 1, word])
                hl += _popcount(states[selected, 1, word] & states[other, 0, word])
                hh += _popcount(states[selected, 1, word] & states[other, 1, word])
            # The margins give the five cells that involve a middle state.
            lm, hm = state_counts[selected, 0] - ll - lh, state_counts[selected, 1] - hl - hh
            ml, mh = state_counts[other, 0] - ll - hl, state_counts[other, 1] - lh - hh
            information = entropy[selected] + entropy[other]
            for cell in (ll, lh, hl, hh, lm, hm, ml, mh, state_counts[selected, 2] - ml - mh):
                information += plogp[cell]
            redundancy[other] += information
    return ranking, scores


@njit(inline="always")
def _popcount(bits: np.uint64) -> np.int64:
    # The compiler turns this idiom into the processor's own instruction.
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))
