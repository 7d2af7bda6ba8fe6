"""Sequence families and redundancy, from the hits of an all-against-all search."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from subloc.core.settings import BenchmarkSettings


def select_non_redundant(
    sequences: pd.Series, hits: pd.DataFrame, max_identity: float
) -> pd.Series:
    """Return a mask of the sequences to keep, by CD-HIT's rule.

    Sequences are visited longest first, and identity is measured over the shorter of a pair.
    """
    shorter_coverage = hits[["query_coverage", "target_coverage"]].max(axis=1)
    redundant_pairs = _build_hit_matrix(
        sequences, hits[hits["identity"] * shorter_coverage >= max_identity]
    )
    keep_mask = np.zeros(len(sequences), dtype=bool)
    for row in np.argsort(-sequences.str.len().to_numpy(), kind="stable"):
        keep_mask[row] = not keep_mask[
            redundant_pairs.indices[redundant_pairs.indptr[row] : redundant_pairs.indptr[row + 1]]
        ].any()
    return pd.Series(keep_mask, index=sequences.index)


def assign_families(
    sequences: pd.Series, hits: pd.DataFrame, settings: BenchmarkSettings
) -> pd.Series:
    """Return each protein's family index: its connected component in the graph of close hits."""
    min_coverage = hits[["query_coverage", "target_coverage"]].min(axis=1)
    is_family_hit = (hits["identity"] >= settings.family_identity) & (
        min_coverage >= settings.family_coverage
    )
    _, family_indices = connected_components(
        _build_hit_matrix(sequences, hits[is_family_hit]), directed=False
    )
    return pd.Series(family_indices, index=sequences.index)


def _build_hit_matrix(sequences: pd.Series, hits: pd.DataFrame) -> sparse.csr_array:
    """Return the symmetric adjacency matrix of the hits and exact copies among `sequences`."""
    endpoints = np.array(
        [sequences.index.get_indexer(pd.Index(hits[column])) for column in ("query", "target")]
    )
    endpoints = endpoints[:, (endpoints >= 0).all(axis=0)]
    # The search masks repeats, so it can miss even an exact copy.
    _, first_indices, unique_indices = np.unique(
        sequences.factorize()[0], return_index=True, return_inverse=True
    )
    endpoints = np.hstack([endpoints, [np.arange(len(sequences)), first_indices[unique_indices]]])
    adjacency = sparse.csr_array(
        (np.ones(endpoints.shape[1]), tuple(endpoints)), shape=(len(sequences),) * 2
    )
    return adjacency + adjacency.T
