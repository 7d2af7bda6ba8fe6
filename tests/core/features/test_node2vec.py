from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from subloc.core import NetworkEmbedder
from subloc.core.errors import InputError
from subloc.core.settings import NetworkSettings


def build_edge_table(rows):
    return pd.DataFrame(rows, columns=["protein1", "protein2", "weight"])


def build_community_graph(size=400):
    rng = np.random.default_rng(0)
    groups = np.arange(size) % 4
    pairs = combinations(range(size), 2)
    chosen = [(a, b, 1) for a, b in pairs if rng.random() < (0.08 if (a - b) % 4 == 0 else 0.012)]
    return build_edge_table(chosen), groups


@pytest.mark.parametrize("engine", ["subloc", "node2vec"])
def test_community_accuracy_matches_gensim(engine):
    edges, groups = build_community_graph()

    def compute_accuracy(name):
        embedder = NetworkEmbedder(NetworkSettings(dimensions=32, engine=name)).fit(edges)
        return cross_val_score(LogisticRegression(), embedder.transform(range(400)), groups).mean()

    assert compute_accuracy(engine) > max(compute_accuracy("gensim") - 0.02, 0.9)


@pytest.mark.parametrize(("length", "window"), [(80, 10), (5, 40), (37, 1), (1000, 40)])
def test_vector_norms_bounded_for_hubs_and_isolated_pairs(length, window):
    edges = build_edge_table(
        [(0, n, 1) for n in range(1, 60)] + [(n, n + 1, 1) for n in range(60, 80, 2)]
    )
    settings = NetworkSettings(walk_length=length, window=window, dimensions=50, epochs=3)
    vectors = NetworkEmbedder(settings).fit(edges).vectors_
    assert np.linalg.norm(vectors, axis=1).max() < 30


def test_seed_determines_vectors_and_unknown_protein_zero():
    edges, _ = build_community_graph(80)
    first, repeated, other = (
        NetworkEmbedder(NetworkSettings(dimensions=8), seed=seed).fit(edges).transform([0, 999])
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)
    assert first[0].any()
    assert not first[1].any()


@pytest.mark.parametrize("engine", ["subloc", "gensim", "node2vec"])
def test_vectors_independent_of_thread_count(engine):
    edges, _ = build_community_graph(120)
    settings = NetworkSettings(dimensions=9, walks=4, engine=engine)
    first, *others = (NetworkEmbedder(settings, threads=n).fit(edges).vectors_ for n in (1, 2, 3))
    assert first.shape[1] == 9
    assert all(np.array_equal(first, other) for other in others)


def test_repeated_nodes_do_not_inflate_vectors_of_small_components():
    edges, _ = build_community_graph(200)
    pairs = build_edge_table([(n, n + 1, 1) for n in range(200, 300, 2)])
    edges = pd.concat([edges, pairs])

    def compute_norm_ratio(engine):
        embedder = NetworkEmbedder(NetworkSettings(dimensions=64, engine=engine)).fit(edges)
        norms = np.linalg.norm(embedder.transform(range(300)), axis=1)
        return norms[200:].mean() / norms[:200].mean()

    assert compute_norm_ratio("subloc") < 1.15 * compute_norm_ratio("gensim")


def test_node2vec_engine_rejects_large_network():
    star = build_edge_table([(0, n, 1) for n in range(1, 10_100)])
    with pytest.raises(InputError, match="table entries"):
        NetworkEmbedder(NetworkSettings(engine="node2vec")).fit(star)
