"""The inputs of the speed comparison, and the quality metric of each stage's output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.preprocessing import StandardScaler

from benchmarks.embedding_quality import score_embedding
from benchmarks.stored_runs import load_cohort, load_cross_validation
from subloc.core import MRMR, Dataset
from subloc.core.alignment.mmseqs import compute_similarity
from subloc.core.arrays import Array
from subloc.core.evaluation.cross_validation import CrossValidation
from subloc.storage.cache import CacheContents

SWEEP_PEERS = {
    "forest": ("scikit-learn", "oneDAL"),
    "tree": ("scikit-learn",),
    "knn": ("scikit-learn",),
    "svm": ("scikit-learn", "oneDAL"),
}
PEERS = SWEEP_PEERS | {
    "node2vec": ("ensmallen", "PecanPy"),
    "mrmr": ("fast-select", "mrmrs"),
    "boruta": ("bankai-boruta", "BorutaPy"),
}


@dataclass(frozen=True)
class BenchmarkCase:
    stage: str
    size: str
    contents: CacheContents
    compute_quality: Callable[[Array], float]
    peers: Sequence[str]


def generate_cases(size: str) -> Iterator[BenchmarkCase]:
    """Yield the cases of `size`: all rows (`usual`), a tenth (`small`) or ten copies (`large`)."""
    if size == "string":
        yield from map(_build_string_scale_case, (5, 10))
        return
    dense, one_hot = (_load_resized(features, size) for features in ("combined", "one-hot"))
    if size != "large":
        yield _build_network_case(size)
    yield _build_mrmr_case(dense, size)
    yield _build_boruta_case(one_hot, size)
    rankings = [_rank_features(dense, dense.folds != fold) for fold in range(2)]
    for stage in SWEEP_PEERS:
        counts = {"usual": [16, 129, 400], "large": [16]}.get(size, [16, 129, 400, 756])
        if stage == "knn":
            counts = list(range(1, {"usual": 129, "large": 16, "small": 756}.get(size, 3) + 1))
        if (stage, size) != ("svm", "large"):  # subloc delegates this case to scikit-learn
            yield _build_sweep_case(
                stage, size, dense, rankings, counts[:1] if size == "warm-up" else counts
            )


def _load_resized(features: str, size: str) -> CrossValidation:
    full_data, _ = load_cross_validation("full", "strict", features)
    rng = np.random.default_rng(0)
    rows = np.arange(len(full_data.labels))
    rows = {"warm-up": rows[::40], "small": rows[::10], "usual": rows, "large": rows.repeat(10)}[
        size
    ]
    values = full_data.features[rows]
    if size == "large" and features == "combined":
        values += rng.standard_normal(values.shape, np.float32) * values.std(axis=0) / 2
    # Reverse the fold numbers, since the first folds contain the largest families.
    return replace(
        full_data, features=values, labels=full_data.labels[rows], folds=9 - full_data.folds[rows]
    )


def _standardize(vectors: Array) -> Array:
    return StandardScaler().fit_transform(vectors)


def _rank_features(data: CrossValidation, rows: Array) -> Array:
    return MRMR().fit(data.features[rows], data.labels[rows]).ranking_


def _build_sweep_case(
    stage: str, size: str, data: CrossValidation, rankings: list[Array], counts: list[int]
) -> BenchmarkCase:
    contents = {
        f"ranked-{fold}": data.features[:, rankings[fold][: counts[-1]]] for fold in range(2)
    }
    contents |= {"labels": data.labels, "folds": data.folds, "counts": np.array(counts)}
    expected = np.concatenate([data.labels[data.folds == fold] for fold in range(2)])

    def compute_quality(predictions: Array) -> float:
        return np.mean([matthews_corrcoef(expected, row) for row in predictions])

    return BenchmarkCase(stage, size, contents, compute_quality, PEERS[stage])


def _build_selection_case(
    stage: str, size: str, data: CrossValidation, max_features: int | None
) -> BenchmarkCase:
    """Return a case that selects on seven folds and scores logistic regression on the rest."""
    is_train = data.folds >= 3

    def compute_quality(columns: Array) -> float:
        selected = data.features[:, columns[:max_features]]
        model = LogisticRegression(max_iter=500).fit(selected[is_train], data.labels[is_train])
        return matthews_corrcoef(data.labels[~is_train], model.predict(selected[~is_train]))

    contents = {"features": data.features[is_train], "labels": data.labels[is_train]}
    return BenchmarkCase(stage, size, contents, compute_quality, PEERS[stage])


def _build_mrmr_case(data: CrossValidation, size: str) -> BenchmarkCase:
    features = data.features[:, :20] if size == "warm-up" else data.features
    return _build_selection_case("mrmr", size, replace(data, features=features), max_features=129)


def _build_boruta_case(data: CrossValidation, size: str) -> BenchmarkCase:
    """Return a case without rare terms, because the peers require a dense matrix."""
    min_term_count = {"warm-up": 15, "small": 2, "usual": 10, "large": 1000}[size]
    common_terms = data.features[:, data.features.sum(axis=0) >= min_term_count]
    return _build_selection_case(
        "boruta", size, replace(data, features=common_terms), max_features=None
    )


def _build_network_case(size: str) -> BenchmarkCase:
    """Return the bundled network for `usual`, else a smaller homology graph."""
    proteins = load_cohort("full", "strict")
    if size == "usual":
        edges = Dataset().edges()
    else:
        proteins = load_cohort("full", "paper")[::3]  # folds by family would cut every edge
        hits = compute_similarity(Dataset(), threads=1)[["query", "target"]]
        edges = hits[hits.isin(set(proteins["accession"])).all(axis=1)]
    endpoints = np.sort(edges.iloc[: 50 if size == "warm-up" else None, :2].to_numpy(str), axis=1)
    edges = pd.DataFrame(endpoints, columns=["protein1", "protein2"]).drop_duplicates()
    settings = pd.DataFrame([{"walks": 1 if size == "warm-up" else 10}])

    compute_quality = partial(score_embedding, proteins=proteins)
    contents = {"edges": edges, "proteins": proteins, "settings": settings}
    return BenchmarkCase("node2vec", size, contents, compute_quality, PEERS["node2vec"])


def _build_string_scale_case(walks: int) -> BenchmarkCase:
    """Return six million weighted edges among 19,000 nodes in 16 planted groups, with p, q ≠ 1."""
    rng, node_count, sample_count = np.random.default_rng(0), 19_000, 6_700_000
    sources = (node_count * rng.random(sample_count) ** 1.5).astype(np.int32)
    targets = (node_count * rng.random(sample_count) ** 1.5).astype(np.int32)
    targets = np.where(rng.random(sample_count) < 0.2, targets // 16 * 16 + sources % 16, targets)
    names = pd.Index([f"P{node:05}" for node in range(node_count + 16)])
    pairs = np.unique(np.minimum(sources, targets) * len(names) + np.maximum(sources, targets))
    endpoints = np.divmod(rng.permutation(pairs)[:6_000_000], len(names))
    edges = pd.DataFrame({"protein1": names[endpoints[0]], "protein2": names[endpoints[1]]})
    contents = {
        "edges": edges.assign(weight=rng.integers(150, 1000, len(edges))),
        "proteins": pd.DataFrame({"accession": names[:node_count]}),
        "settings": pd.DataFrame([{"walks": walks, "p": 0.5, "q": 2.0, "weighted": True}]),
    }
    groups = np.arange(node_count) % 16

    def compute_quality(vectors: Array) -> float:
        model = LogisticRegression(max_iter=200).fit(_standardize(vectors)[::3], groups[::3])
        return matthews_corrcoef(groups[1::3], model.predict(_standardize(vectors)[1::3]))

    return BenchmarkCase(
        "node2vec", f"{len(edges):,} edges, {walks} walks", contents, compute_quality, ()
    )
