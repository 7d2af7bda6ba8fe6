"""Compare subloc's skip-gram with gensim's on three networks, and print a Markdown table.

Both engines train on the same walks with the default settings. Quality is the MCC of a logistic
regression over five stratified folds. The exit status is 1 if subloc's mean over the seeds is
more than MAX_MCC_DEFICIT below gensim's on any network.

Usage: python -m benchmarks.embedding_quality [--seeds N] [NETWORK ...]
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from subloc.core import Dataset, NetworkEmbedder, NetworkSettings
from subloc.core.alignment.families import assign_families
from subloc.core.alignment.mmseqs import compute_similarity
from subloc.core.arrays import Array
from subloc.core.evaluation.benchmark import build_benchmark
from subloc.core.evaluation.protocols import build_cohort
from subloc.core.settings import BenchmarkSettings

NETWORKS = ("homology", "string", "biogrid")
ENGINES = ("subloc", "gensim")
PROTEIN_COUNT = 3000
MAX_MCC_DEFICIT = 0.01
EDGE_COLUMNS = ["protein1", "protein2"]


def build_subgraphs() -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """Return about PROTEIN_COUNT benchmark proteins and the edges among them, by network."""
    dataset, settings = Dataset(), BenchmarkSettings()
    hits = compute_similarity(dataset, threads=1)
    labels = build_benchmark(dataset, hits, settings).drop_small_classes(10).labels
    families = assign_families(dataset.proteins["sequence"], hits, settings)
    cohort = build_cohort(labels, families, "paper", 10, seed=0)  # family folds would cut edges
    subgraphs = {}
    for name in NETWORKS:
        if name == "homology":
            edges, candidates = hits[["query", "target"]].set_axis(EDGE_COLUMNS, axis=1), cohort
        else:
            edges = dataset.edges([name])[EDGE_COLUMNS]
            candidates = cohort[cohort["accession"].isin(edges.stack())]
        proteins = candidates[:: round(len(candidates) / PROTEIN_COUNT)]
        subgraphs[name] = proteins, edges[edges.isin(set(proteins["accession"])).all(axis=1)]
    return subgraphs


def score_embedding(vectors: Array, proteins: pd.DataFrame) -> float:
    """Return the cross-validated MCC of a logistic regression on `vectors`."""
    model, split = LogisticRegression(C=0.003, max_iter=200), PredefinedSplit(proteins["fold"] % 5)
    scaled = StandardScaler().fit_transform(vectors)
    predicted = cross_val_predict(model, scaled, proteins["label"], cv=split)
    return matthews_corrcoef(proteins["label"], predicted)


def measure_engine(
    engine: str, proteins: pd.DataFrame, edges: pd.DataFrame, seed: int
) -> tuple[float, float]:
    """Return the MCC of one embedding, and the CPU seconds of its walks and training."""
    start_time = time.process_time()
    embedder = NetworkEmbedder(NetworkSettings(engine=engine), seed=seed).fit(edges)
    seconds = time.process_time() - start_time
    return score_embedding(embedder.transform(proteins["accession"]), proteins), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", choices=NETWORKS, help="default: all")
    parser.add_argument("--seeds", type=int, default=3, help="embeddings per engine and network")
    arguments = parser.parse_args()
    threadpool_limits(1)
    subgraphs, deficits = build_subgraphs(), []
    print("| network | proteins | engine | mean MCC | SD over seeds | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for name in arguments.networks or NETWORKS:
        proteins, edges = subgraphs[name]
        mean_mcc = {}
        for engine in ENGINES:
            results = [measure_engine(engine, proteins, edges, s) for s in range(arguments.seeds)]
            scores, seconds = np.transpose(results)
            mean_mcc[engine] = scores.mean()
            print(
                f"| {name} | {len(proteins):,} | {engine} | {scores.mean():.3f} "
                f"| {pd.Series(scores).std():.3f} | {seconds.min():.1f} |",
                flush=True,
            )
        deficits.append(mean_mcc["gensim"] - mean_mcc["subloc"])
    sys.exit(int(max(deficits) > MAX_MCC_DEFICIT))


if __name__ == "__main__":
    main()
