"""The effect of the study's approximations, and its negative controls, on the combined features.

Usage: python -m benchmarks.shortcuts [controls tree smote nested search]
The first two need a `full` run in the workspace, and the others a `quick` one.
"""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, matthews_corrcoef
from threadpoolctl import threadpool_limits

from benchmarks.stored_runs import load_cross_validation
from subloc.core.arrays import Array
from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.evaluation.cross_validation import CrossValidation, predict_fold
from subloc.core.evaluation.sweep import FeatureCountSweep
from subloc.core.selection.count_search import CountSearch
from subloc.core.settings import SelectionSettings, Settings, TrainingSettings

DEFAULT_TRAINING = TrainingSettings()
PROTOCOLS = ("strict", "paper")


def map_in_parallel(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(2, initializer=lambda: threadpool_limits(1)) as pool:
        return list(pool.map(function, items))


def predict_by_fold(data: CrossValidation, predict: Callable[[int], Array]) -> Array:
    predictions = np.hstack(map_in_parallel(predict, np.unique(data.folds)))
    return predictions[..., np.argsort(np.argsort(data.folds, kind="stable"))]


def predict_at_counts(
    data: CrossValidation,
    rankings: pd.DataFrame,
    classifier: str,
    counts: list[int],
    settings: TrainingSettings = DEFAULT_TRAINING,
) -> Array:
    return predict_by_fold(
        data,
        lambda fold: predict_fold(data.build_fold(rankings, fold), classifier, counts, settings, 0),
    )


def run_count_search(
    data: CrossValidation, predict: Callable[[list[int]], Array], classifier: str, **settings: Any
) -> FeatureCountSweep:
    cohort = pd.DataFrame({"accession": "", "class": data.labels, "label": data.labels})
    grids = CLASSIFIERS[classifier].coarse_grid, CLASSIFIERS[classifier].fine_grid
    search = CountSearch.from_grids(data.features.shape[1], *grids, Settings(**settings))
    sweep = FeatureCountSweep(cohort.assign(fold=data.folds), search, data.protocol)
    while counts := sweep.get_pending_counts():
        sweep.add_predictions(counts, predict(counts))
    return sweep


def print_scores(title: str, data: CrossValidation, predicted: Array) -> None:
    mcc, accuracy = (score(data.labels, predicted) for score in (matthews_corrcoef, accuracy_score))
    print(f"{title}, {data.protocol}: MCC {mcc:.3f}, accuracy {accuracy:.3f}", flush=True)


def run_shuffled_control() -> None:
    """Print the scores of the paper's model on shuffled labels."""
    rng = np.random.default_rng(0)
    for protocol in PROTOCOLS:
        original, _ = load_cross_validation("full", protocol, "combined")
        data = replace(original, labels=rng.permutation(original.labels))
        rankings = data.rank_features_by_fold(SelectionSettings())
        predicted = predict_at_counts(data, rankings, "forest", [129])[0]
        print_scores("Shuffled labels", data, predicted)


def compare_tree_engines() -> None:
    """Print both engines' decision tree scores on all ten folds, since two folds are too noisy."""
    data, rankings = load_cross_validation("full", "strict", "combined")
    counts = [16, 64, 129]
    for engine in ("subloc", "scikit-learn"):
        rows = predict_at_counts(data, rankings, "tree", counts, TrainingSettings(engine=engine))
        for count, row in zip(counts, rows, strict=True):
            print_scores(f"Tree by {engine}, top {count}", data, row)


def compare_smote_draws() -> None:
    """Print MCC with one SMOTE draw per fold, and with one draw per feature count."""
    counts = [16, 129, 400]
    for protocol in PROTOCOLS:
        data, rankings = load_cross_validation("quick", protocol, "combined")
        for classifier in CLASSIFIERS:
            single_draw = predict_at_counts(data, rankings, classifier, counts)
            draw_per_count = [
                predict_at_counts(data, rankings[rankings["rank"] <= count], classifier, [count])[0]
                for count in counts
            ]
            compute_mcc = partial(matthews_corrcoef, data.labels)
            pairs = (
                f"{count}: {compute_mcc(single_row):.3f} / {compute_mcc(per_count_row):.3f}"
                for count, single_row, per_count_row in zip(
                    counts, single_draw, draw_per_count, strict=True
                )
            )
            print(
                f"SMOTE once / at each count, {classifier}, {protocol}:",
                "; ".join(pairs),
                flush=True,
            )


def compare_nested_selection() -> None:
    """Print scores with counts selected from the other folds' curves, and by nested selection."""
    data, rankings = load_cross_validation("quick", "strict", "combined")
    for classifier in CLASSIFIERS:
        sweep = run_count_search(
            data, partial(predict_at_counts, data, rankings, classifier), classifier
        )
        print_scores(
            f"Shortcut, {classifier}", data, sweep.compute_result(selected=True)[1]["predicted"]
        )
        print_scores(f"Nested, {classifier}", data, _predict_nested(data, rankings, classifier))


def _predict_nested(data: CrossValidation, rankings: pd.DataFrame, classifier: str) -> Array:
    def predict_outer_fold(fold: int) -> Array:
        rows = data.folds != fold
        folds = np.unique(data.folds[rows], return_inverse=True)[1]
        inner = replace(data, features=data.features[rows], labels=data.labels[rows], folds=folds)
        inner_rankings = inner.rank_features_by_fold(SelectionSettings())
        count = run_count_search(
            inner,
            lambda counts: inner.predict(inner_rankings, classifier, counts, DEFAULT_TRAINING),
            classifier,
        ).get_peak_count()
        return predict_fold(
            data.build_fold(rankings, fold), classifier, [count], DEFAULT_TRAINING, 0
        )[0]

    return predict_by_fold(data, predict_outer_fold)


def compare_count_searches() -> None:
    """Print the optimum that each search finds on the forest's exhaustive curve."""
    data, rankings = load_cross_validation("quick", "strict", "combined")
    all_predictions = predict_at_counts(
        data, rankings, "forest", list(range(1, data.features.shape[1] + 1))
    )
    for title, settings in {
        "Exhaustive": {"step": 1},
        "Refined": {"refine": True},
        "Coarse": {},
    }.items():
        sweep = run_count_search(
            data, lambda counts: all_predictions[np.array(counts) - 1], "forest", **settings
        )
        curve = sweep.compute_fold_metrics().groupby("n_features")["mcc"].mean()
        score = sweep.compute_result(selected=True)[0]["mcc"][0]
        print(
            f"{title}: {len(curve)} counts, peak {curve.max():.3f} at {curve.idxmax()}; "
            f"reported MCC {score:.3f}"
        )


if __name__ == "__main__":
    checks = {
        "controls": run_shuffled_control,
        "tree": compare_tree_engines,
        "smote": compare_smote_draws,
        "nested": compare_nested_selection,
        "search": compare_count_searches,
    }
    for check_name in sys.argv[1:] or checks:
        checks[check_name]()
