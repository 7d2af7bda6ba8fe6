"""K-nearest neighbors at many feature counts, accumulating squared distances by feature."""

import numpy as np

from subloc.core.arrays import Array
from subloc.core.classifiers.smote import OversampledData
from subloc.core.kernels import compile_kernel
from subloc.core.settings import TrainingSettings

BLOCK_SIZE = 256  # training rows whose features stay in the processor's cache together


def predict_knn(
    train: OversampledData, test: Array, counts: Array, settings: TrainingSettings, seed: int
) -> Array:
    """Return the predicted classes of `test`, with a row for each of the ascending `counts`."""
    k = min(settings.knn_neighbours, len(train.labels))
    distances = np.full((len(test), len(counts), k), np.inf, np.float32)
    neighbor_labels = np.zeros(distances.shape, np.uint8)
    real_rows = np.ascontiguousarray(train.real_rows[:, : counts[-1]])
    for start in range(0, len(train.labels), BLOCK_SIZE):
        rows = slice(start, start + BLOCK_SIZE)
        block = np.ascontiguousarray((train.mixing_weights[rows] @ real_rows).T)
        _update_neighbors(block, train.labels[rows], test, counts, distances, neighbor_labels)
    # Majority vote. Ties go to the lowest class index, as in scikit-learn.
    vote_counts = sum(
        (neighbor_labels == neighbor_labels[..., [n]]).astype(np.int16) for n in range(k)
    )
    majority_index = (vote_counts * 256 - neighbor_labels).argmax(axis=-1, keepdims=True)
    return np.take_along_axis(neighbor_labels, majority_index, axis=-1)[..., 0].T


@compile_kernel(fastmath={"contract"})
def _update_neighbors(
    block: Array,
    labels: Array,
    test: Array,
    counts: Array,
    distances: Array,
    neighbor_labels: Array,
) -> None:
    """Insert the rows of `block` into each test row's sorted nearest neighbors, at each count."""
    row_count, last_slot = block.shape[1], distances.shape[2] - 1
    squared_distances = np.empty(row_count, np.float32)
    for query in range(len(test)):
        squared_distances[:] = 0
        index = 0  # into `counts`
        for feature in range(len(block)):
            value, max_distance = test[query, feature], distances[query, index, last_slot]
            closer_count = np.int32(0)
            for row in range(row_count):
                total = squared_distances[row] + (block[feature, row] - value) ** 2
                squared_distances[row] = total
                closer_count = np.int32(closer_count + np.int32(total < max_distance))
            if feature + 1 < counts[index]:
                continue
            for row in range(row_count if closer_count else 0):
                if squared_distances[row] < distances[query, index, last_slot]:
                    slot = last_slot
                    while slot and distances[query, index, slot - 1] > squared_distances[row]:
                        distances[query, index, slot] = distances[query, index, slot - 1]
                        neighbor_labels[query, index, slot] = neighbor_labels[
                            query, index, slot - 1
                        ]
                        slot -= 1
                    distances[query, index, slot] = squared_distances[row]
                    neighbor_labels[query, index, slot] = labels[row]
            index += 1
