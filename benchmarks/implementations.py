"""Each library's implementation of each stage, on two cores. speed.py runs one per process.

Usage: python -m benchmarks.implementations STAGE NAME WARM_UP_ENTRY INPUT_ENTRY OUTPUT_ENTRY
"""

import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from subloc.core import MRMR, Boruta, NetworkEmbedder, NetworkSettings, TrainingSettings
from subloc.core.arrays import Array
from subloc.core.evaluation.cross_validation import Fold, predict_fold, refit_per_count
from subloc.storage.cache import CacheEntry

CORE_COUNT = 2
BORUTA_ROUNDS = 10


def run_node2vec(library: str, inputs: CacheEntry) -> Array:
    """Return an embedding vector for each protein in `inputs`."""
    edges, proteins = inputs.read_table("edges"), inputs.read_table("proteins")["accession"]
    settings = NetworkSettings(**inputs.read_table("settings").to_dict("records")[0])
    if library == "subloc":
        return NetworkEmbedder(settings, threads=CORE_COUNT).fit(edges).transform(proteins)
    nodes, vectors = (_embed_with_ensmallen if library == "ensmallen" else _embed_with_pecanpy)(
        edges, settings
    )
    return pd.DataFrame(vectors, nodes).reindex(proteins, fill_value=0).to_numpy()


def _embed_with_ensmallen(
    edges: pd.DataFrame, settings: NetworkSettings
) -> tuple[list[str], Array]:
    from ensmallen import Graph, models

    graph = Graph.from_pd(False, edges, edge_src_column="protein1", edge_dst_column="protein2")
    graph.enable()
    model = models.SkipGram(
        embedding_size=settings.dimensions,
        walk_length=settings.walk_length,
        iterations=settings.walks,
        window_size=settings.window // 2,  # the mean reach of word2vec's shrinking window
        number_of_negative_samples=5,
        epochs=1,
        learning_rate=0.025,
        verbose=False,
    )
    return graph.get_node_names(), model.fit_transform(graph)[0]


def _embed_with_pecanpy(edges: pd.DataFrame, settings: NetworkSettings) -> tuple[list[str], Array]:
    sys.modules["nptyping"] = MagicMock()  # only annotations use it, and it needs NumPy 1
    from pecanpy.pecanpy import FirstOrderUnweighted

    graph = FirstOrderUnweighted(workers=CORE_COUNT)
    with tempfile.NamedTemporaryFile() as file:
        edges.to_csv(file.name, sep="\t", index=False, header=False)
        graph.read_edg(file.name, weighted=False, directed=False)
    sizes = settings.dimensions, settings.walks, settings.walk_length, settings.window
    return graph.nodes, graph.embed(*sizes)


def run_sweep(classifier: str, library: str, inputs: CacheEntry) -> Array:
    """Return the predictions for folds 0 and 1, with one core per fold as in a study."""
    labels, folds, counts = (
        np.array(inputs.read_matrix(key)) for key in ("labels", "folds", "counts")
    )

    def predict_one_fold(fold_index: int) -> Array:
        threadpool_limits(1)
        fold = Fold.from_protocol(
            np.array(inputs.read_matrix(f"ranked-{fold_index}")),
            labels,
            folds,
            fold_index,
            "strict",
        )
        if library != "oneDAL":
            return predict_fold(
                fold, classifier, counts.tolist(), TrainingSettings(engine=library), 0
            )
        from sklearnex.ensemble import RandomForestClassifier
        from sklearnex.svm import SVC

        estimator = SVC() if classifier == "svm" else RandomForestClassifier(random_state=0)
        return refit_per_count(fold, estimator, counts, TrainingSettings(), 0)

    with ThreadPoolExecutor(CORE_COUNT) as pool:
        return np.hstack(list(pool.map(predict_one_fold, range(2))))


def run_mrmr(library: str, inputs: CacheEntry) -> Array:
    """Return all column indices in rank order."""
    X, y = np.array(inputs.read_matrix("features")), np.array(inputs.read_matrix("labels"))
    if library == "subloc":
        return MRMR().fit(X, y).ranking_
    if library == "fast-select":
        from fast_select import mRMR

        mean, deviation = X.mean(axis=0), X.std(axis=0)
        states = (mean - deviation < X).astype(np.int8) + (mean + deviation < X)
        return np.array(mRMR(X.shape[1], backend="cpu").fit(states, y).top_features_)
    import mrmrs
    import polars

    frame = polars.DataFrame(X.astype(float), schema=[str(n) for n in range(X.shape[1])])
    ranked = mrmrs.mrmr(frame, polars.Series(y), X.shape[1], "classification")
    return np.array([int(feature.name) for feature in ranked])


def run_boruta(library: str, inputs: CacheEntry) -> Array:
    """Return the indices of the selected columns. The peers require a dense matrix."""
    X, y = inputs.read_matrix("features"), np.array(inputs.read_matrix("labels"))
    if library == "subloc":
        return Boruta(rounds=BORUTA_ROUNDS).fit(X, y).get_support(indices=True)
    options = {"n_estimators": "auto", "max_iter": BORUTA_ROUNDS + 1, "random_state": 0}
    if library == "bankai-boruta":
        from bankai_boruta import BankaiBoruta

        selector = BankaiBoruta(**options)
    else:
        from boruta import BorutaPy
        from sklearn.ensemble import RandomForestClassifier

        selector = BorutaPy(RandomForestClassifier(max_depth=7, n_jobs=CORE_COUNT), **options)
    selector.fit(X.toarray(), y)
    return np.flatnonzero(selector.support_ | selector.support_weak_)


def main(stage: str, library: str, *directories: str) -> None:
    warm_up, inputs, output = (CacheEntry(Path(directory)) for directory in directories)
    stages = {"node2vec": run_node2vec, "mrmr": run_mrmr, "boruta": run_boruta}
    run_stage = stages.get(stage, lambda library, inputs: run_sweep(stage, library, inputs))
    run_stage(library, warm_up)  # imports and compilation are not timed
    print("ready", flush=True)
    timings: list[float] = []
    while len(timings) < 3 and sum(timings) < 2:  # short jobs report the minimum of three
        start_time = time.perf_counter()
        result = run_stage(library, inputs)
        timings.append(time.perf_counter() - start_time)
    # Linux only. getrusage would report the parent's peak if that were higher.
    peak_gigabytes = (
        int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-9
    )
    output.write({"result": result, "cost": np.array([min(timings), peak_gigabytes])})


if __name__ == "__main__":
    main(*sys.argv[1:])
