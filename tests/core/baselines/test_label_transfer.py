import pandas as pd

from subloc.core.baselines.label_transfer import (
    predict_by_neighbors,
    predict_largest_class,
)
from subloc.core.features.graph import Graph


def test_baselines_use_only_allowed_labels():
    cohort = pd.DataFrame(
        {"accession": list("ABCDEF"), "label": [0, 0, 0, 1, 1, 2], "fold": [0, 0, 0, 1, 1, 1]}
    )
    edges = pd.DataFrame([list(pair) for pair in ("AB", "AC", "AD", "EX")])
    graph = Graph.from_edges(edges.set_axis(["protein1", "protein2"], axis=1))
    assert predict_by_neighbors(cohort, graph, "paper").tolist() == [0, 0, 0, 0, -1, -1]
    assert predict_by_neighbors(cohort, graph, "strict").tolist() == [1, -1, -1, 0, -1, -1]
    assert predict_largest_class(cohort).tolist() == [1, 1, 1, 0, 0, 0]
