"""Skip-gram with negative sampling, over walks or unordered sentences, as small matrix products.

The input is cut into chunks of tokens, and the tokens of a chunk share their negative samples. Each
pair within a chunk has a weight, so a chunk's update is three matrix products.
Threads share no vectors, so the result does not depend on their number.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
from numba import njit
from numba.np.unsafe import ndarray

from subloc.core.arrays import Array
from subloc.core.kernels import compile_kernel, compute_negative_exp, derive_key, draw_integer

SHARED_NEGATIVES = 16  # like a chunk, a multiple of the 8 rows that a product takes at a time
NEGATIVES_PER_PAIR = 5
INITIAL_LEARNING_RATE, FINAL_LEARNING_RATE = 0.025, 0.0001
WALKS_PER_BATCH, MIN_BATCH_COUNT = 500, 100
SENTENCE_CHUNK_SIZE = 16
SUBSAMPLING_THRESHOLD = 1e-3  # gensim's default `sample`
MAX_SHIFT = np.float32(1)
WALK_MODEL_COUNT = 2  # a constant, so that the result does not depend on the thread count
ROW_ALIGNMENT = 32  # rows are zero-padded to a multiple of this, which avoids scalar loop tails
to_fixed_tuple: Any = ndarray.to_fixed_tuple  # its declared type is not how kernels call it


def train_on_walks(
    walks: Array, *, dimensions: int, window: int, epochs: int, seed: int, threads: int
) -> Array:
    """Return a vector for each node index in `walks`.

    The vector concatenates WALK_MODEL_COUNT independent models, which divide `dimensions` and
    train in parallel on up to `threads` threads.
    """
    shares = [len(part) for part in np.array_split(np.arange(dimensions), WALK_MODEL_COUNT)]
    generators = np.random.default_rng(seed).spawn(WALK_MODEL_COUNT)
    with ThreadPoolExecutor(threads) as pool:
        models = pool.map(partial(_train_walk_model, walks, window, epochs), shares, generators)
        return np.hstack(list(models))


def _train_walk_model(
    walks: Array, window: int, epochs: int, dimensions: int, rng: np.random.Generator
) -> Array:
    """Return the vectors of one model.

    A chunk is about 1.6 windows of a walk. A pair's weight is the probability that word2vec's
    shrinking window includes it.
    """
    model = _SkipGram(np.bincount(walks.ravel()), dimensions, rng)
    chunk_size = 8 * max(-(-min(window, walks.shape[1]) // 5), 2)
    positions = np.arange(chunk_size)
    distances = np.abs(np.subtract.outer(positions, positions))
    lengths = np.minimum(np.arange(walks.shape[1], 0, -chunk_size), chunk_size)
    weights = _build_weights(np.maximum(window + 1 - distances, 0) / window, lengths)
    weights *= np.float32(16 / chunk_size)  # a wider window has more pairs, at the same step size
    padded_positions = np.arange(len(lengths) * chunk_size).clip(max=walks.shape[1] - 1)
    batch_size = min(WALKS_PER_BATCH, -(-len(walks) // MIN_BATCH_COUNT))
    batches = np.array_split(walks, -(-len(walks) // batch_size)) * epochs
    for index, batch in enumerate(batches):
        chunks = batch[:, padded_positions].reshape(-1, chunk_size)
        weight_indices = np.arange(len(chunks)) % len(lengths)
        model.update(chunks, weights, weight_indices, index / len(batches), rng)
    return model.vectors


def train_on_sentences(
    sentences: Sequence[Array], *, dimensions: int, epochs: int, seed: int
) -> Array:
    """Return a vector for each token index in `sentences`, with a window that spans the sentence.

    Frequent tokens are subsampled by word2vec's rule. A sentence that is longer than a chunk gives
    random chunks, as many as hold the number of pairs in its full window.
    """
    counts = np.bincount(np.concatenate(sentences))
    threshold_ratios = SUBSAMPLING_THRESHOLD * counts.sum() / np.maximum(counts, 1)
    keep_probabilities = np.sqrt(threshold_ratios) + threshold_ratios
    rng = np.random.default_rng(seed)
    model = _SkipGram(counts, dimensions, rng)
    pair_weights = np.ones((SENTENCE_CHUNK_SIZE, SENTENCE_CHUNK_SIZE))
    weights = _build_weights(pair_weights, np.arange(SENTENCE_CHUNK_SIZE + 1))
    batch_count = max(MIN_BATCH_COUNT, len(sentences) // WALKS_PER_BATCH)
    batch_size = -(-len(sentences) // batch_count)
    batches = list(batched(sentences, batch_size, strict=False)) * epochs
    for index, batch in enumerate(batches):
        tokens = np.concatenate(batch)
        rows = np.repeat(np.arange(len(batch)), [len(sentence) for sentence in batch])
        keep_mask = rng.random(len(tokens)) < keep_probabilities[tokens]
        chunks, lengths = _sample_chunks(tokens[keep_mask], np.bincount(rows[keep_mask]), rng)
        model.update(chunks, weights, lengths, index / len(batches), rng)
    return np.ascontiguousarray(model.vectors)


class _SkipGram:
    """The input and context vectors, and the distribution of negative samples."""

    def __init__(self, token_counts: Array, dimensions: int, rng: np.random.Generator) -> None:
        frequency = token_counts**0.75
        shape = (len(frequency), -(-dimensions // ROW_ALIGNMENT) * ROW_ALIGNMENT)
        self._noise_cdf = np.cumsum(frequency / frequency.sum())[:-1]
        self._inputs, self._contexts = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.vectors = self._inputs[:, :dimensions]
        self.vectors[:] = (rng.random(self.vectors.shape, np.float32) * 2 - 1) / dimensions

    def update(
        self,
        chunks: Array,
        weights: Array,
        weight_indices: Array,
        progress: float,
        rng: np.random.Generator,
    ) -> None:
        """Train on each row of `chunks`, at the learning rate for `progress` in [0, 1)."""
        rate = np.float32(
            INITIAL_LEARNING_RATE + (FINAL_LEARNING_RATE - INITIAL_LEARNING_RATE) * progress
        )
        negatives = np.searchsorted(self._noise_cdf, rng.random((len(chunks), SHARED_NEGATIVES)))
        tokens = np.hstack([chunks, negatives]).astype(np.uint64)
        _train_chunks(self._inputs, self._contexts, tokens, weights * rate, weight_indices)


def _build_weights(pair_weights: Array, lengths: Array) -> Array:
    """Return, for each chunk length, each token's weights for the chunk and then the negatives."""
    is_token = np.arange(len(pair_weights)) < lengths[:, None]
    is_pair = is_token[:, None] & is_token[..., None] & ~np.eye(len(pair_weights), dtype=bool)
    positive = pair_weights * is_pair
    negative = positive.sum(axis=2, keepdims=True) * NEGATIVES_PER_PAIR / SHARED_NEGATIVES
    return np.dstack([positive, negative.repeat(SHARED_NEGATIVES, axis=2)]).astype(np.float32)


def _sample_chunks(
    tokens: Array, sentence_lengths: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return zero-padded chunks of the concatenated sentences in `tokens`, and their lengths."""
    lengths = sentence_lengths.clip(max=SENTENCE_CHUNK_SIZE)
    pair_ratios = sentence_lengths * (sentence_lengths - 1) / np.maximum(lengths * (lengths - 1), 1)
    chunk_counts = (pair_ratios + rng.random(len(lengths))).astype(np.int64)
    rows = rng.permutation(np.repeat(np.arange(len(lengths)), chunk_counts))
    offsets = np.concatenate([[0], sentence_lengths.cumsum()])
    return _draw_tokens(tokens, offsets, rows, int(rng.integers(2**63))), lengths[rows]


@compile_kernel()
def _draw_tokens(tokens: Array, offsets: Array, rows: Array, seed: int) -> Array:
    """Draw a chunk without replacement from each sentence in `rows`. Shuffles `tokens` in place."""
    chunks, key = np.zeros((len(rows), SENTENCE_CHUNK_SIZE), tokens.dtype), np.uint64(seed)
    for index, row in enumerate(rows):
        sentence = tokens[offsets[row] : offsets[row + 1]]
        for i in range(min(len(sentence), SENTENCE_CHUNK_SIZE)):
            key = derive_key(key)
            j = i + draw_integer(key, len(sentence) - i)
            sentence[i], sentence[j] = sentence[j], sentence[i]
            chunks[index, i] = sentence[i]
    return chunks


@compile_kernel(fastmath=True, error_model="numpy")
def _train_chunks(
    vectors: Array, contexts: Array, tokens: Array, weights: Array, weight_indices: Array
) -> None:
    """Update both matrices for each row of `tokens`, which is a chunk and then its negatives."""
    _, chunk_size, target_count = weights.shape
    errors, shifts = (
        np.empty((chunk_size, target_count), np.float32),
        np.empty(target_count, np.float32),
    )
    previous_vectors = np.empty((chunk_size, vectors.shape[1]), np.float32)
    chunk_rows = np.arange(chunk_size).astype(np.uint64)
    for index, nodes in enumerate(tokens):
        weight_index = weight_indices[index]
        _compute_dot_products(vectors, contexts, nodes, errors)
        shifts[:] = 0
        for i in range(chunk_size):
            squared_norm = np.float32(0)
            for k in range(vectors.shape[1]):
                previous_vectors[i, k] = value = vectors[nodes[i], k]
                squared_norm += value * value
            # A walk in a small component repeats its nodes. Their updates start from the same
            # error, so their sum would overshoot: average them. Padding has no negative weight.
            repeat_count = 0
            for j in range(chunk_size):
                repeat_count += (nodes[j] == nodes[i]) & (weights[weight_index, j, chunk_size] > 0)
            scale = np.float32(1) / np.float32(max(repeat_count, 1))
            for j in range(target_count):
                negative_exp = compute_negative_exp(abs(errors[i, j]))
                sigmoid = (np.float32(1) if errors[i, j] > 0 else negative_exp) / (
                    np.float32(1) + negative_exp
                )
                weight = weights[weight_index, i, j] * scale
                errors[i, j] = weight * (np.float32(j < chunk_size) - sigmoid)
                shifts[j] += abs(errors[i, j]) * squared_norm
        # One pair at a time, an error would shrink as it is corrected. All at once it would
        # overshoot and diverge, so limit how far a chunk can shift a context's dot products.
        for i in range(chunk_size):
            for j in range(target_count):
                errors[i, j] *= MAX_SHIFT / max(shifts[j], MAX_SHIFT)
        _add_product(vectors, nodes, errors, contexts, nodes)
        _add_product(contexts, nodes, errors.T, previous_vectors, chunk_rows)


@njit(fastmath=True)
def _compute_dot_products(left: Array, right: Array, nodes: Array, out: Array) -> None:
    """Set `out` to left[nodes] @ right[nodes].T. BLAS would spend longer copying the rows."""
    for i in range(0, out.shape[0], 4):
        a, b, c, d = nodes[i], nodes[i + 1], nodes[i + 2], nodes[i + 3]
        for j in range(0, out.shape[1], 2):
            u, v = nodes[j], nodes[j + 1]
            au = bu = cu = du = av = bv = cv = dv = np.float32(0)
            for k in range(left.shape[1]):
                x, y = right[u, k], right[v, k]
                au, av = au + left[a, k] * x, av + left[a, k] * y
                bu, bv = bu + left[b, k] * x, bv + left[b, k] * y
                cu, cv = cu + left[c, k] * x, cv + left[c, k] * y
                du, dv = du + left[d, k] * x, dv + left[d, k] * y
            out[i, j], out[i + 1, j], out[i + 2, j], out[i + 3, j] = au, bu, cu, du
            out[i, j + 1], out[i + 1, j + 1], out[i + 2, j + 1], out[i + 3, j + 1] = av, bv, cv, dv


@njit(fastmath=True)
def _add_product(
    target: Array, nodes: Array, factors: Array, source: Array, source_rows: Array
) -> None:
    """Add factors @ source[source_rows] to target[nodes], in place."""
    for j in range(0, factors.shape[1], 8):
        rows = to_fixed_tuple(source_rows[j:], 8)
        for i in range(factors.shape[0]):
            row, scale = nodes[i], to_fixed_tuple(factors[i, j:], 8)
            for k in range(target.shape[1]):
                total = target[row, k]
                for n in range(8):
                    total += scale[n] * source[rows[n], k]
                target[row, k] = total
