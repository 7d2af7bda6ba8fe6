from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subloc.core.errors import InputError
from subloc.core.predictor.inputs import EVIDENCE_KINDS
from subloc.core.predictor.proteome import TrainingData
from subloc.core.predictor.training import build_targets, calibrate_folds, train_fold


@pytest.fixture(scope="module")
def training_data(fitted_predictor):
    """Each protein is its own donor, so that every kind of evidence has test rows."""
    proteome = fitted_predictor.model_.proteome
    rows = np.arange(len(proteome.proteins))
    return TrainingData(proteome, np.ones(len(rows), bool), rows, None)


@pytest.fixture(scope="module")
def train_folds(fitted_predictor, training_data):
    settings = fitted_predictor.settings.predictor

    def train_on_targets(targets, folds=range(settings.folds)):
        return [train_fold(training_data, targets, fold, settings, 0, "cpu") for fold in folds]

    return train_on_targets


def test_build_targets_assigns_each_family_to_one_fold(fitted_predictor):
    families = fitted_predictor.model_.proteins.groupby("family")
    assert families.size().max() > 1
    assert families["fold"].nunique().max() == 1


def test_held_out_labels_do_not_affect_own_networks_or_calibrator(
    fitted_predictor, training_data, train_folds
):
    targets = fitted_predictor.model_.targets
    is_held_out = (targets.folds == 0)[:, None]
    labels = np.where(is_held_out, np.roll(targets.labels, 1, axis=1), targets.labels)
    changed_targets = replace(targets, labels=labels)
    results, changed_results = train_folds(targets), train_folds(changed_targets, [0, 1])
    calibrators, changed_calibrators = (
        calibrate_folds(training_data, each, results).calibrators
        for each in (targets, changed_targets)
    )
    for evidence in EVIDENCE_KINDS:
        for fold, is_equal in ((0, True), (1, False)):
            logits = results[fold].logits[evidence], changed_results[fold].logits[evidence]
            assert np.array_equal(*logits) == is_equal
            parameters = calibrators[evidence][fold], changed_calibrators[evidence][fold]
            assert np.array_equal(*parameters) == is_equal


def test_shuffled_labels_score_zero(fitted_predictor, training_data, train_folds):
    labels = fitted_predictor.model_.targets.labels.copy()
    is_labeled = labels.any(axis=1)
    labels[is_labeled] = np.random.default_rng(0).permutation(labels[is_labeled])
    targets = replace(fitted_predictor.model_.targets, labels=labels)
    scores = calibrate_folds(training_data, targets, train_folds(targets)).scores
    mean_mcc = scores.groupby("evidence")["mcc"].mean()
    assert set(mean_mcc.index) == set(EVIDENCE_KINDS)
    assert mean_mcc.abs().max() < 0.06


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        (list("aaaab"), r"two classes of 3.*a \(4\), b \(1\)"),
        (["a", "note"] * 3, "cannot be named 'note'"),
        (["a", "b|c"] * 3, r"cannot be named 'b\|c'"),
    ],
)
def test_build_targets_rejects_unusable_classes(training_data, classes, message):
    accessions = training_data.proteome.proteins.index[: len(classes)]
    pairs = pd.DataFrame({"accession": accessions, "class": classes})
    with pytest.raises(InputError, match=message):
        build_targets(training_data, pairs, 3, 0)


def test_build_targets_rejects_unknown_accession(training_data):
    accessions = [*training_data.proteome.proteins.index[:5], "UNKNOWN"]
    pairs = pd.DataFrame({"accession": accessions, "class": list("aaabbb")})
    with pytest.raises(InputError, match="'UNKNOWN' is not in the dataset"):
        build_targets(training_data, pairs, 3, 0)
