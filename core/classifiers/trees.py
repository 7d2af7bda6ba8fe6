"""The decision tree and the random forest: CART with Gini impurity over binned features.

Only the branches that a query reaches are grown. Random draws are keyed by the path to a node, so
a query's prediction does not depend on the other queries.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe import numbers

from subloc.core.arrays import Array
from subloc.core.classifiers.smote import OversampledData
from subloc.core.kernels import compile_kernel, derive_key, draw_integer
from subloc.core.settings import TrainingSettings

# A forest's node first searches for a coarse split: on a sample of about COARSE_SAMPLE_SIZE rows,
# with bins merged in groups of 2**COARSE_BIN_SHIFT from a random offset. If it finds none, it
# searches all rows and bins.
COARSE_SAMPLE_SIZE = 256
COARSE_BIN_SHIFT = 2
trailing_zeros: Any = numbers.trailing_zeros  # its declared type is not how kernels call it

BIN_COUNT = 64


def predict_tree(
    train: OversampledData, test: Array, counts: Array, settings: TrainingSettings, seed: int
) -> Array:
    """Return a decision tree's classes for `test`, with a row for each of `counts`."""
    bins, queries = bin_features(train.build_rows(counts[-1]), test)
    labels = train.labels.astype(np.uint8)
    votes = [_count_votes(bins[:count], labels, queries, 1, False, False, seed) for count in counts]
    return np.argmax(votes, axis=2)


def predict_forest(
    train: OversampledData, test: Array, counts: Array, settings: TrainingSettings, seed: int
) -> Array:
    """Return a random forest's classes for `test`, with a row for each of `counts`."""
    bins, queries = bin_features(train.build_rows(counts[-1]), test)
    labels, tree_count = train.labels.astype(np.uint8), settings.forest_trees
    votes = [
        _count_votes(bins[:count], labels, queries, tree_count, True, True, seed)
        for count in counts
    ]
    return np.argmax(votes, axis=2)


def predict_forest_probabilities(
    rows: Array, labels: Array, queries: Array, tree_count: int, seed: int
) -> Array:
    """Return each class's share of the votes, with a row for each of `queries`."""
    bins, binned_queries = bin_features(rows, queries)
    labels = labels.astype(np.uint8)
    return _count_votes(bins, labels, binned_queries, tree_count, True, False, seed) / tree_count


@compile_kernel()
def _count_votes(
    bins: Array,
    labels: Array,
    queries: Array,
    tree_count: int,
    is_forest: bool,
    stop_early: bool,
    seed: int,
) -> Array:
    """Return the votes by query and class. `stop_early` skips queries whose class is decided."""
    feature_count, row_count = bins.shape
    votes = np.zeros((queries.shape[1], labels.max() + 1))
    active_queries = np.arange(len(votes)).astype(np.uint32)
    weights = np.ones(row_count, np.uint8)
    candidate_count = max(int(np.sqrt(feature_count)), 1) if is_forest else feature_count
    for tree in range(tree_count):
        key = derive_key(derive_key(np.uint64(seed)), tree)
        if is_forest:
            weights[:] = 0
            for draw in range(row_count):
                weights[np.uint64(draw_integer(derive_key(key, draw), row_count))] += 1
        if stop_early and 2 * tree > tree_count:
            active_queries = _select_undecided(votes, active_queries, tree_count - tree)
        if len(active_queries):
            data, root_key = (bins, labels, weights), derive_key(key, row_count)
            tree_queries = active_queries.copy()
            _grow_tree(data, queries, tree_queries, candidate_count, is_forest, root_key, votes)
    return votes


@compile_kernel()
def _select_undecided(votes: Array, active_queries: Array, remaining_trees: int) -> Array:
    """Return the queries whose top class `remaining_trees` more votes could change."""
    is_undecided = np.zeros(len(active_queries), np.bool_)
    for index, query in enumerate(active_queries):
        is_undecided[index] = (votes[query] >= votes[query].max() - remaining_trees).sum() > 1
    return active_queries[is_undecided]


@compile_kernel(fastmath=True, error_model="numpy")
def _grow_tree(
    data: tuple[Array, Array, Array],
    queries: Array,
    active_queries: Array,
    candidate_count: int,
    coarse_first: bool,
    root_key: np.uint64,
    votes: Array,
) -> None:
    """Grow the branches that the queries reach, and add their leaves' class shares to `votes`."""
    bins, labels, weights = data
    feature_count, class_count = len(bins), votes.shape[1]
    rows = np.empty(len(labels), np.uint32)
    buffer = np.empty(max(len(labels), len(active_queries)), np.uint32)
    in_bag_count = 0
    for row in range(len(labels)):
        rows[in_bag_count] = row
        in_bag_count += weights[row] > 0
    sample_rows, sample_slots = np.empty(in_bag_count, np.uint32), np.empty(in_bag_count, np.uint32)
    sample_weights = np.empty(in_bag_count, np.float32)
    totals = np.empty(class_count, np.float32)
    present_totals, left_totals = np.empty_like(totals), np.empty_like(totals)
    class_slots = np.empty(class_count, np.uint32)
    histogram = np.zeros((BIN_COUNT, class_count), np.float32)
    feature_order = np.empty(feature_count, np.uint32)
    stack: list[Any] = [(0, in_bag_count, 0, len(active_queries), coarse_first, root_key)]
    while stack:
        start, stop, query_start, query_stop, is_coarse, key = stack.pop()
        stride = max((stop - start) // COARSE_SAMPLE_SIZE, 1) if is_coarse else 1
        shift = np.uint64(COARSE_BIN_SHIFT if is_coarse else 0)
        offset = key & ((np.uint64(1) << shift) - np.uint64(1))
        totals[:] = 0
        sample_count = 0
        for index in range(start + draw_integer(key, stride), stop, stride):
            row = rows[np.uint64(index)]
            sample_rows[sample_count], sample_weights[sample_count] = row, weights[row]
            totals[labels[row]] += weights[row]
            sample_count += 1
        # Deep nodes hold few classes, so the histogram has a column only for those present.
        present_count, total_weight = 0, np.float32(0)
        for label in range(class_count):
            class_slots[label], present_totals[present_count] = present_count, totals[label]
            present_count += totals[label] > 0
            total_weight += totals[label]
        best_purity, best_feature, best_bin = np.float32(-1), -1, np.int64(0)
        if present_count > 1:
            for i in range(sample_count):
                sample_slots[i] = class_slots[labels[sample_rows[i]]]
            for i in range(feature_count):
                feature_order[i] = i
            for attempt in range(feature_count):
                if attempt >= candidate_count and best_feature >= 0:
                    break
                attempt_key = derive_key(key, attempt + 2)
                swap_index = attempt + draw_integer(attempt_key, feature_count - attempt)
                feature = feature_order[swap_index]
                feature_order[swap_index] = feature_order[attempt]
                occupied = np.uint64(0)
                for i in range(sample_count):
                    value = (bins[feature, sample_rows[i]] + offset) >> shift
                    histogram[value, sample_slots[i]] += sample_weights[i]
                    occupied |= np.uint64(1) << value
                purity, split_bin = _find_best_split(
                    histogram, occupied, present_totals, present_count, total_weight, left_totals
                )
                if purity > best_purity:
                    best_purity, best_feature, best_bin = purity, feature, split_bin
            best_bin = ((best_bin + 1) << np.int64(shift)) - 1 - np.int64(offset)
        if best_feature < 0 and is_coarse and (stride > 1 or present_count > 1):
            stack.append((start, stop, query_start, query_stop, False, key))
        elif best_feature < 0:
            for index in range(query_start, query_stop):
                for label in range(class_count):
                    votes[active_queries[index], label] += totals[label] / total_weight
        else:
            row_split = _partition_rows(rows, start, stop, bins, best_feature, best_bin, buffer)
            query_split = _partition_rows(
                active_queries, query_start, query_stop, queries, best_feature, best_bin, buffer
            )
            left_key, right_key = derive_key(key, 0), derive_key(key, 1)
            if query_start < query_split:
                stack.append((start, row_split, query_start, query_split, coarse_first, left_key))
            if query_split < query_stop:
                stack.append((row_split, stop, query_split, query_stop, coarse_first, right_key))


@njit(inline="always")
def _find_best_split(
    histogram: Array,
    occupied: np.uint64,
    totals: Array,
    present_count: int,
    total_weight: np.float32,
    left_totals: Array,
) -> tuple[np.float32, np.int64]:
    """Return the best split's purity (-1 if none) and last left bin. Clears `histogram`."""
    best_purity, best_bin, left_weight = np.float32(-1), np.int64(0), np.float32(0)
    for slot in range(present_count):
        left_totals[slot] = 0
    while occupied:
        bin_index = trailing_zeros(occupied)
        occupied &= occupied - np.uint64(1)
        left_squares = right_squares = np.float32(0)
        for slot in range(present_count):
            left_totals[slot] += histogram[bin_index, slot]
            left_weight += histogram[bin_index, slot]
            histogram[bin_index, slot] = 0
            left_squares += left_totals[slot] * left_totals[slot]
            right_squares += (totals[slot] - left_totals[slot]) * (totals[slot] - left_totals[slot])
        if occupied:
            purity = left_squares / left_weight + right_squares / (total_weight - left_weight)
            if purity > best_purity:
                best_purity = purity
                best_bin = np.int64(bin_index + trailing_zeros(occupied) - 1) // 2
    return best_purity, best_bin


@njit(inline="always")
def _partition_rows(
    rows: Array, start: int, stop: int, bins: Array, feature: int, last_bin: np.int64, buffer: Array
) -> np.int64:
    """Stably move the rows with bins up to `last_bin` to the front, and return the boundary."""
    front, back = np.uint64(start), np.uint64(0)
    for index in range(np.uint64(start), np.uint64(stop)):
        row = rows[index]
        rows[front] = buffer[back] = row
        goes_left = bins[np.uint64(feature), row] <= last_bin
        front += np.uint64(goes_left)
        back += np.uint64(not goes_left)
    for index in range(back):
        rows[front + index] = buffer[index]
    return np.int64(front)


def bin_features(train: Array, test: Array) -> tuple[Array, Array]:
    """Return both matrices binned and transposed, using quantiles of `train` only.

    The quantiles are of distinct values, so that a rare binary feature still gets two bins.
    """
    binned_train = np.empty(train.shape[::-1], np.uint8)
    binned_test = np.empty((train.shape[1], len(test)), np.uint8)
    for start in range(0, train.shape[1], 16):  # a cache line of each row at a time
        columns = np.ascontiguousarray(train[:, start : start + 16].T)
        for feature, column in enumerate(columns, start):
            values = np.unique(column)
            edge_indices = np.unique(np.arange(1, BIN_COUNT) * len(values) // BIN_COUNT)
            edge_indices = edge_indices[edge_indices > 0]
            edges = (values[edge_indices - 1] + values[edge_indices]) / 2
            _count_edges_below(column, edges, binned_train[feature])
            _count_edges_below(test[:, feature].copy(), edges, binned_test[feature])
    return binned_train, binned_test


@compile_kernel()
def _count_edges_below(values: Array, edges: Array, bins: Array) -> None:
    bins[:] = 0
    bin_spacing = BIN_COUNT // (len(edges) + 1)  # so that merging keeps few bins distinct
    for edge in edges:
        for row in range(len(values)):
            bins[row] += bin_spacing * (values[row] > edge)
