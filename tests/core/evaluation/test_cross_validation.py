"""Leak tests (`strict` must not leak, and `paper` must), and tests of every classifier."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.evaluation.cross_validation import CrossValidation, Fold, predict_fold
from subloc.core.evaluation.protocols import assign_folds
from subloc.core.evaluation.sweep import FeatureCountSweep
from subloc.core.selection.count_search import CountSearch
from subloc.core.settings import SelectionSettings, TrainingSettings

SELECTION = SelectionSettings(boruta_rounds=10)


DEFAULT_SETTINGS = TrainingSettings()


def compute_study_mcc(features, labels, families, protocol, classifier="forest"):
    """Return the pooled MCC at the counts that `protocol` selects."""
    folds = assign_folds(labels, families, protocol, 5, seed=0)
    validation = CrossValidation(features, labels, folds, protocol, seed=0)
    rankings = validation.rank_features_by_fold(SELECTION)
    cohort = pd.DataFrame({"accession": "", "class": labels, "label": labels, "fold": folds})
    sweep = FeatureCountSweep(cohort, CountSearch((3, 10, 40), rounds=1), protocol)
    while counts := sweep.get_pending_counts():
        sweep.add_predictions(
            counts, validation.predict(rankings, classifier, counts, TrainingSettings())
        )
    result, predictions = sweep.compute_result(selected=True)
    assert result["mcc"][0] == pytest.approx(matthews_corrcoef(labels, predictions["predicted"]))
    return result["mcc"][0]


@pytest.mark.parametrize("features", ["dense", "one_hot"])
def test_strict_mcc_real_and_shuffled_labels(benchmark_sample, features):
    values = getattr(benchmark_sample, features)
    shuffled = np.random.default_rng(0).permutation(benchmark_sample.labels)
    assert (
        compute_study_mcc(values, benchmark_sample.labels, benchmark_sample.families, "strict")
        > 0.2
    )
    assert abs(compute_study_mcc(values, shuffled, benchmark_sample.families, "strict")) < 0.025


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_random_features_score_only_under_paper(classifier):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(8), [400, 200, 100, 50, 30, 20, 20, 20])
    noise = rng.normal(size=(len(labels), 40)).astype(np.float32)
    families = np.arange(len(labels))
    assert abs(compute_study_mcc(noise, labels, families, "strict", classifier)) < 0.06
    assert compute_study_mcc(noise, labels, families, "paper", classifier) > 0.12


@pytest.mark.parametrize("features", ["dense", "one_hot"])
@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_held_out_labels_leak_only_under_paper(benchmark_sample, features, protocol):
    folds = assign_folds(benchmark_sample.labels, benchmark_sample.families, "strict", 3, seed=0)
    changed = np.where(folds == 1, (benchmark_sample.labels + 5) % 7, benchmark_sample.labels)

    def predict_held_out_fold(labels):
        validation = CrossValidation(
            getattr(benchmark_sample, features), labels, folds, protocol, seed=0
        )
        rankings = validation.rank_features_by_fold(SELECTION)
        settings = TrainingSettings(forest_trees=10)
        rows = [validation.predict(rankings, name, [20], settings)[0] for name in CLASSIFIERS]
        return np.array(rows)[:, folds == 1]

    unchanged = (
        predict_held_out_fold(benchmark_sample.labels) == predict_held_out_fold(changed)
    ).all(axis=1)
    assert unchanged.tolist() == [protocol == "strict"] * len(CLASSIFIERS)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("features", ["dense", "one_hot"])
def test_engine_mcc_matches_sklearn(benchmark_sample, classifier, features):
    labels = benchmark_sample.labels
    validation = CrossValidation(
        getattr(benchmark_sample, features), labels, np.arange(len(labels)) % 3, "strict", seed=0
    )
    rankings = validation.rank_features_by_fold(SelectionSettings(boruta_rounds=10))

    def compute_mcc(engine):
        rows = validation.predict(rankings, classifier, [25, 40], TrainingSettings(engine=engine))
        return np.mean([matthews_corrcoef(labels, row) for row in rows])

    assert compute_mcc("subloc") > max(compute_mcc("scikit-learn") - 0.02, 0.1)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("labels", [[0] * 9 + [2] * 2 + [3], [1] * 12])
def test_predict_fold_constant_features_and_rare_classes(classifier, labels):
    y, folds = np.array([*labels, 0, 1]), np.array([1] * 12 + [0] * 2)
    fold = Fold.from_protocol(np.zeros((14, 2), np.float32), y, folds, 0, "strict")
    predicted = predict_fold(fold, classifier, [1, 2, 50], DEFAULT_SETTINGS, 0)
    assert predicted.shape == (3, 2)
    assert set(predicted.ravel()) <= set(labels)
