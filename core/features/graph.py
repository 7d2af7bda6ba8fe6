"""An interaction network as a sparse adjacency matrix, and node2vec's random walks on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from subloc.core.arrays import Array
from subloc.core.errors import InputError
from subloc.core.kernels import compile_kernel, derive_key, draw_integer, draw_uniform


@dataclass(frozen=True)
class Graph:
    nodes: pd.Index
    adjacency: sparse.csr_array
    """Symmetric, with sorted rows."""

    @classmethod
    def from_edges(cls, edges: pd.DataFrame) -> Graph:
        """Build an undirected graph from the columns `protein1`, `protein2` and optional `weight`.

        A duplicate pair keeps its largest weight. Self-loops are dropped.
        """
        edges = edges[edges["protein1"] != edges["protein2"]]
        if edges.empty:
            raise InputError("The network has no edge between two different proteins.")
        codes, nodes = pd.concat([edges["protein1"], edges["protein2"]]).factorize(sort=True)
        endpoints = np.sort(codes.reshape(2, -1), axis=0)
        weights = pd.Series(np.asarray(edges.get("weight", np.ones(len(edges))), dtype=np.float32))
        if not (weights > 0).all():
            raise InputError("Every value in the column `weight` must be a number above 0.")
        pairs = weights.groupby(endpoints[0] * len(nodes) + endpoints[1]).max()
        rows, columns = np.array(np.divmod(pairs.index.to_numpy(), len(nodes)), dtype=np.int32)
        upper = sparse.csr_array((pairs.to_numpy(), (rows, columns)), shape=(len(nodes),) * 2)
        adjacency = upper + upper.T
        adjacency.sort_indices()
        return cls(pd.Index(nodes), adjacency)


def draw_walks(
    graph: Graph, *, walks_per_node: int, length: int, p: float, q: float, seed: int
) -> Array:
    """Return `walks_per_node` biased random walks from each node, as rows of node indices."""
    rng = np.random.default_rng(seed)
    starts = np.concatenate([rng.permutation(len(graph.nodes)) for _ in range(walks_per_node)])
    adjacency = graph.adjacency
    weights = adjacency.data if np.ptp(adjacency.data) else adjacency.data[:0]
    cumulative_weights = np.concatenate([[0.0], np.cumsum(weights, dtype=np.float64)])
    return _simulate_walks(
        adjacency.indptr, adjacency.indices, cumulative_weights, starts, length, 1 / p, 1 / q, seed
    )


@compile_kernel()
def _simulate_walks(
    indptr: Array,
    indices: Array,
    cumulative_weights: Array,
    starts: Array,
    length: int,
    return_bias: float,
    outward_bias: float,
    seed: int,
) -> Array:
    """Return a walk from each node in `starts`, drawing each step by rejection sampling.

    `cumulative_weights` is the running sum of the edge weights, or a single 0 if all are equal.
    """
    walks = np.empty((len(starts), length), np.int32)
    max_bias = max(return_bias, 1.0, outward_bias)
    for walk_index, start in enumerate(starts):
        key = derive_key(derive_key(np.uint64(seed)), walk_index)
        previous, current = -1, start
        for step in range(length):
            walks[walk_index, step] = current
            edge_start, edge_stop = indptr[current], indptr[current + 1]
            while True:
                key = derive_key(key)
                if len(cumulative_weights) == 1:
                    edge = edge_start + draw_integer(key, edge_stop - edge_start)
                else:
                    low, high = cumulative_weights[edge_start], cumulative_weights[edge_stop]
                    threshold = low + draw_uniform(key) * (high - low)
                    boundaries = cumulative_weights[edge_start + 1 : edge_stop]
                    edge = edge_start + np.searchsorted(boundaries, threshold, "right")
                candidate = indices[edge]
                if previous < 0:
                    break
                bias = return_bias if candidate == previous else outward_bias
                if candidate != previous and outward_bias != 1.0:
                    neighbors = indices[indptr[previous] : indptr[previous + 1]]
                    index = min(np.searchsorted(neighbors, candidate), len(neighbors) - 1)
                    if neighbors[index] == candidate:
                        bias = 1.0
                if draw_uniform(derive_key(key, 1)) * max_bias < bias:
                    break
            previous, current = current, candidate
    return walks
