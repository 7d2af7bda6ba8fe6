"""libsvm's one-versus-one RBF support vector machine, specialized for oversampled rows.

Every training row interpolates two real rows (its parents), so any dot product follows from the
real rows' Gram matrix. A kernel value then costs the same at any feature count, and the Gram
matrix is updated incrementally from one count to the next.
"""

from itertools import combinations

import numpy as np
from numba import njit
from sklearn.svm import SVC

from subloc.core.arrays import Array
from subloc.core.classifiers.smote import OversampledData
from subloc.core.kernels import compile_kernel, compute_negative_exp
from subloc.core.settings import TrainingSettings

TOLERANCE = 1e-3
MAX_GRAM_ROWS = 16_000  # a Gram matrix of 1 GB
KERNEL_CACHE_VALUES = 25_000_000
FASTMATH_FLAGS = {"contract", "reassoc", "nsz", "arcp"}

ClassPair = tuple[Array, Array, Array, Array, np.float32]
"""For the rows of two classes: both parents, interpolation fractions, squared norms; and gamma."""


def predict_svm(
    train: OversampledData, test: Array, counts: Array, settings: TrainingSettings, seed: int
) -> Array:
    """Return the predicted classes of `test`, with a row for each of the ascending `counts`."""
    if len(train.real_rows) > MAX_GRAM_ROWS:
        fitted = (SVC(C=settings.svm_c).fit(train.build_rows(n), train.labels) for n in counts)
        return np.array([svm.predict(test[:, : svm.n_features_in_]) for svm in fitted])
    mixing = train.mixing_weights
    first_entries, last_entries = mixing.indptr[:-1], mixing.indptr[1:] - 1
    parents = mixing.indices[np.array([first_entries, last_entries])]
    is_real = first_entries == last_entries
    fractions = np.where(is_real, 0, mixing.data[last_entries]).astype(np.float32)
    # With the real rows in class order, a pair of classes reads two slices of a Gram row.
    real_labels = np.full(len(train.real_rows), train.labels.max() + 1)
    real_labels[parents] = train.labels
    order = np.argsort(real_labels, kind="stable")
    real_rows, parents = train.real_rows[order], np.argsort(order).astype(np.uint32)[parents]
    class_offsets = np.searchsorted(real_labels[order], np.arange(train.labels.max() + 2))
    class_rows = {label: np.flatnonzero(train.labels == label) for label in np.unique(train.labels)}

    gram = np.zeros((len(real_rows), len(real_rows)), np.float32)
    cache = np.empty(max(KERNEL_CACHE_VALUES, 2 * len(train.labels)), np.float32)
    predictions = []
    for previous, count in zip([0, *counts], counts, strict=False):
        new_columns = np.ascontiguousarray(real_rows[:, previous:count])
        for start in range(0, len(real_rows), 1024):
            gram[start : start + 1024] += new_columns[start : start + 1024] @ new_columns.T
        queries = test[:, :count]
        query_dots, query_norms = real_rows[:, :count] @ queries.T, np.square(queries).sum(axis=1)
        parent_weights = np.array([1 - fractions, fractions])
        parent_dots = gram[parents[:, None], parents]
        norms = (parent_weights[:, None] * parent_weights * parent_dots).sum(axis=(0, 1))
        mean = (mixing @ train.real_rows[:, :count].mean(axis=1)).mean()
        variance = norms.mean() / count - mean**2
        gamma = np.float32(1 / (count * variance) if variance > 1e-12 else 1)  # gamma="scale"
        votes = np.zeros((len(test), max(class_rows) + 1), np.int64)
        votes[:, list(class_rows)] = 1
        for positive, negative in combinations(class_rows, 2):
            rows = np.concatenate([class_rows[positive], class_rows[negative]])
            pair = parents[0, rows], parents[1, rows], fractions[rows], norms[rows], gamma
            spans = np.array([class_offsets[n : n + 2] for n in (positive, negative)], np.uint64)
            positive_count = len(class_rows[positive])
            weights, bias = _solve_dual(gram, pair, spans, positive_count, settings.svm_c, cache)
            is_positive = _compute_decisions(query_dots, query_norms, pair, weights) + bias > 0
            votes[:, positive] += is_positive
            votes[:, negative] += ~is_positive
        predictions.append(votes.argmax(axis=1))
    return np.array(predictions)


@compile_kernel(fastmath=FASTMATH_FLAGS, error_model="numpy")
def _solve_dual(
    gram: Array, pair: ClassPair, spans: Array, positive_count: int, c: float, cache: Array
) -> tuple[Array, np.float32]:
    """Return the signed dual weights and the bias, by SMO with second-order pair selection."""
    row_count = len(pair[0])
    weights, residual = np.zeros(row_count, np.float32), np.ones(row_count, np.float32)
    lower, upper = np.zeros(row_count, np.float32), np.full(row_count, c, np.float32)
    residual[positive_count:], lower[positive_count:], upper[positive_count:] = -1, -c, 0
    slot_count = min(len(cache) // row_count, row_count)
    kernel_rows = cache[: slot_count * row_count].reshape(slot_count, row_count)
    row_slots, slot_rows, fill_count = np.full(row_count, -1), np.full(slot_count, -1), 0
    dots, selection_scores = np.empty(len(gram), np.float32), np.empty(row_count, np.float32)
    working_set, max_residual, min_residual = np.zeros(2, np.int64), np.float32(0), np.float32(0)
    for _ in range(1000 * row_count):
        for side in range(2):
            if side == 0:
                for n in range(row_count):
                    selection_scores[n] = (
                        residual[n] if weights[n] < upper[n] else np.float32(-np.inf)
                    )
            else:
                kernel_row = kernel_rows[row_slots[working_set[0]]]
                for n in range(row_count):
                    slope = max(max_residual - residual[n], np.float32(0))
                    gain = slope * slope / max(np.float32(1) - kernel_row[n], np.float32(1e-6))
                    selection_scores[n] = gain if weights[n] > lower[n] else np.float32(-1)
            row = working_set[side] = _find_argmax(selection_scores)
            max_residual = residual[working_set[0]]
            if row_slots[row] < 0:
                # Do not evict the kernel row of the working set's first member.
                fill_count += side == 1 and fill_count % slot_count == row_slots[working_set[0]]
                slot, fill_count = fill_count % slot_count, fill_count + 1
                if slot_rows[slot] >= 0:
                    row_slots[slot_rows[slot]] = -1
                row_slots[row], slot_rows[slot] = slot, row
                _compute_kernel_row(gram, pair, spans, row, dots, kernel_rows[slot])
        i, j = working_set
        if max_residual - residual[j] < TOLERANCE:
            for n in range(row_count):
                selection_scores[n] = -residual[n] if weights[n] > lower[n] else np.float32(-np.inf)
            min_residual = residual[_find_argmax(selection_scores)]
            if max_residual - min_residual < TOLERANCE:
                break
        kernel_i, kernel_j = kernel_rows[row_slots[i]], kernel_rows[row_slots[j]]
        max_step_i, max_step_j = upper[i] - weights[i], weights[j] - lower[j]
        newton_step = (max_residual - residual[j]) / max(2 - 2 * kernel_i[j], 1e-6)
        step = np.float32(min(newton_step, max_step_i, max_step_j))
        weights[i] = upper[i] if step == max_step_i else weights[i] + step
        weights[j] = lower[j] if step == max_step_j else weights[j] - step
        for n in range(row_count):
            residual[n] -= step * (kernel_i[n] - kernel_j[n])
    is_free = (lower < weights) & (weights < upper)
    return weights, residual[is_free].mean() if is_free.any() else (max_residual + min_residual) / 2


@njit(inline="always")
def _find_argmax(values: Array) -> np.int64:
    """Return the index of the maximum. Compares packed integers, which the compiler vectorizes."""
    bits = values.view(np.int32)
    best = np.int64(-(2**63))
    for n in range(len(bits)):
        ordered = bits[n] ^ ((bits[n] >> 31) & 0x7FFFFFFF)
        best = max(best, (np.int64(ordered) << 32) | n)
    return best & 0xFFFFFFFF


@njit(inline="always")
def _compute_kernel_row(
    gram: Array, pair: ClassPair, spans: Array, row: np.int64, dots: Array, out: Array
) -> None:
    """Write the kernel values between `row` and all rows of `pair` to `out`."""
    first_parents, second_parents, fractions, norms, gamma = pair
    a, b, fraction, norm = first_parents[row], second_parents[row], fractions[row], norms[row]
    for side in range(2):
        for n in range(spans[side, 0], spans[side, 1]):
            dots[n] = gram[a, n] + fraction * (gram[b, n] - gram[a, n])
    for n in range(len(out)):
        out[n] = dots[first_parents[n]] + fractions[n] * (
            dots[second_parents[n]] - dots[first_parents[n]]
        )
    for n in range(len(out)):
        out[n] = _compute_rbf(norm, norms[n], out[n], gamma)


@compile_kernel(fastmath=FASTMATH_FLAGS)
def _compute_decisions(
    query_dots: Array, query_norms: Array, pair: ClassPair, weights: Array
) -> Array:
    """Return the decision function of each query, without the bias."""
    first_parents, second_parents, fractions, norms, gamma = pair
    decisions = np.zeros(len(query_norms), np.float32)
    for row in np.flatnonzero(weights):
        a, b = first_parents[row], second_parents[row]
        fraction, norm, weight = fractions[row], norms[row], weights[row]
        for n in range(len(decisions)):
            dot = query_dots[a, n] + fraction * (query_dots[b, n] - query_dots[a, n])
            decisions[n] += weight * _compute_rbf(norm, query_norms[n], dot, gamma)
    return decisions


@njit(inline="always")
def _compute_rbf(
    norm: np.float32, other_norm: np.float32, dot: np.float32, gamma: np.float32
) -> np.float32:
    return compute_negative_exp(gamma * max(norm + other_norm - dot - dot, np.float32(0)))
