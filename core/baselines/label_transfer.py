"""Baselines that transfer labels from other proteins.

Each takes a `cohort` with the columns `accession`, `label` and `fold`, and returns a class index
or `NO_PREDICTION` for each of its rows.
"""

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.features.graph import Graph
from subloc.core.settings import ProtocolName

NO_PREDICTION = -1


def predict_largest_class(cohort: pd.DataFrame) -> Array:
    """Predict the most frequent class of the other folds."""
    class_sizes = pd.crosstab(cohort["fold"], cohort["label"])
    return cohort["fold"].map((class_sizes.sum() - class_sizes).idxmax(axis=1)).to_numpy()


def predict_by_best_hit(cohort: pd.DataFrame, hits: pd.DataFrame, protocol: ProtocolName) -> Array:
    """Predict the class of the hit with the most `bits`. Ties go to the first accession."""
    pairs = _select_allowed_pairs(cohort, hits, protocol)
    best_pairs = pairs.sort_values(["bits", "target"], ascending=[False, True]).drop_duplicates(
        "query"
    )
    return _align_predictions(cohort, best_pairs)


def predict_by_neighbors(cohort: pd.DataFrame, graph: Graph, protocol: ProtocolName) -> Array:
    """Predict the most frequent class of a protein's neighbors. Ties go to the lowest label."""
    queries, targets = graph.adjacency.nonzero()
    edges = pd.DataFrame({"query": graph.nodes[queries], "target": graph.nodes[targets]})
    votes = (
        _select_allowed_pairs(cohort, edges, protocol)
        .groupby(["query", "label"], as_index=False)
        .size()
    )
    best_pairs = votes.sort_values("size", ascending=False, kind="stable").drop_duplicates("query")
    return _align_predictions(cohort, best_pairs)


def _select_allowed_pairs(
    cohort: pd.DataFrame, pairs: pd.DataFrame, protocol: ProtocolName
) -> pd.DataFrame:
    """Return the pairs whose target label `protocol` allows the query to use, with `label`.

    `strict` allows the labels of other folds, and `paper` those of all other proteins.
    """
    accessions = pd.Index(cohort["accession"])
    query, target = (
        accessions.get_indexer(pd.Index(pairs[column])) for column in ("query", "target")
    )
    groups = cohort["fold"].to_numpy() if protocol == "strict" else np.arange(len(cohort))
    allowed = (query >= 0) & (target >= 0) & (groups[query] != groups[target])
    return pairs[allowed].assign(label=cohort["label"].to_numpy()[target[allowed]])


def _align_predictions(cohort: pd.DataFrame, best_pairs: pd.DataFrame) -> Array:
    """Return the labels of `best_pairs` in the row order of `cohort`."""
    labels = best_pairs.set_index("query")["label"]
    return labels.reindex(cohort["accession"], fill_value=NO_PREDICTION).to_numpy(np.int64)
