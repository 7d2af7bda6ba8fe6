import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, chisquare

from subloc.core.features.graph import Graph, draw_walks
from subloc.core.features.node2vec import draw_package_walks
from subloc.core.settings import NetworkSettings

BIASES = [(1.0, 1.0), (0.25, 4.0), (4.0, 0.5)]


def build_edge_table(rows):
    return pd.DataFrame(rows, columns=["protein1", "protein2", "weight"])


KITE_GRAPH = Graph.from_edges(
    build_edge_table(
        [(0, 1, 1), (0, 2, 3), (1, 2, 0.5), (1, 3, 2), (2, 3, 1), (3, 4, 4), (4, 5, 1)]
    )
)


def count_node_triples(walks):
    """Return the count of each sequence of three consecutive nodes."""
    counts = np.zeros((6, 6, 6))
    np.add.at(counts, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    return counts


@pytest.mark.parametrize(("p", "q"), BIASES)
def test_walks_match_transition_probabilities(p, q):
    counts = count_node_triples(
        draw_walks(KITE_GRAPH, walks_per_node=1500, length=30, p=p, q=q, seed=0)
    )
    weights = KITE_GRAPH.adjacency.toarray().astype(float)
    for previous, current in zip(*weights.nonzero(), strict=True):
        bias = np.where(weights[previous] > 0, 1, 1 / q)
        bias[previous] = 1 / p
        expected, observed = weights[current] * bias, counts[previous, current]
        assert not observed[expected == 0].any()
        possible = expected > 0
        if possible.sum() == 1:  # a leaf node: the chi-squared test has no degree of freedom
            assert observed[possible].item() > 0
        else:
            expected = expected[possible] / expected.sum() * observed.sum()
            assert chisquare(observed[possible], expected).pvalue > 1e-4


@pytest.mark.parametrize(("p", "q"), BIASES)
def test_walks_match_node2vec_package(p, q):
    expected = count_node_triples(
        draw_package_walks(KITE_GRAPH, NetworkSettings(walks=200, walk_length=80, p=p, q=q), 0)
    )
    actual = count_node_triples(
        draw_walks(KITE_GRAPH, walks_per_node=200, length=80, p=p, q=q, seed=0)
    )
    for step in zip(*KITE_GRAPH.adjacency.nonzero(), strict=True):
        table = np.array([actual[step], expected[step]])
        assert chi2_contingency(table[:, table.any(axis=0)]).pvalue > 1e-4


@given(
    edges=st.lists(
        st.tuples(st.integers(0, 9), st.integers(10, 14), st.floats(0.1, 9)), min_size=1
    ),
    p=st.floats(0.01, 100),
    q=st.floats(0.01, 100),
)
def test_walks_follow_edges(edges, p, q):
    graph = Graph.from_edges(build_edge_table(edges))
    walks = draw_walks(graph, walks_per_node=2, length=12, p=p, q=q, seed=3)
    assert (graph.adjacency.toarray()[walks[:, :-1], walks[:, 1:]] > 0).all()
    assert np.bincount(walks[:, 0]).tolist() == [2] * len(graph.nodes)


def test_from_edges_merges_duplicates_and_drops_loops():
    graph = Graph.from_edges(build_edge_table([("b", "a", 1), ("a", "b", 3), ("c", "c", 1)]))
    assert graph.nodes.tolist() == ["a", "b"]
    assert graph.adjacency.toarray().tolist() == [[0, 3], [3, 0]]
