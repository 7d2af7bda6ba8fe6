"""Classification metrics from confusion matrices, vectorized over any leading axes."""

import numpy as np
import pandas as pd
from scipy import sparse

from subloc.core.arrays import Array

BOOTSTRAP_SAMPLE_COUNT = 1000


def compute_confusion(true_labels: Array, predicted: Array, class_count: int) -> Array:
    """Return the counts by true and predicted class, for each row of `predicted`."""
    cells = (true_labels * class_count + predicted.astype(np.int64)).reshape(-1, len(true_labels))
    counts = np.array([np.bincount(row, minlength=class_count**2) for row in cells])
    return counts.reshape(*predicted.shape[:-1], class_count, class_count)


def compute_scores(counts: Array, class_count: int | None = None) -> dict[str, Array]:
    """Return Gorodkin's multi-class MCC, accuracy, and F1 averaged over the classes that occur.

    A column at index `class_count` counts the proteins without a prediction.
    """
    counts = counts.astype(np.float64)
    actual, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    true_positives = np.diagonal(counts, axis1=-2, axis2=-1)
    total, correct = actual.sum(axis=-1), true_positives.sum(axis=-1)
    covariance = correct * total - (actual * predicted).sum(axis=-1)
    actual_variance = total**2 - (actual**2).sum(axis=-1)
    predicted_variance = total**2 - (predicted**2).sum(axis=-1)
    margin_sums = (actual + predicted)[..., :class_count]
    class_f1 = 2 * true_positives[..., :class_count] / np.maximum(margin_sums, 1)
    return {
        "mcc": covariance / np.sqrt(np.maximum(actual_variance * predicted_variance, 1)),
        "accuracy": correct / total,
        "macro_f1": class_f1.sum(axis=-1) / (margin_sums > 0).sum(axis=-1),
    }


def evaluate_predictions(predictions: pd.DataFrame, seed: int) -> dict[str, float]:
    """Return a method's metrics with 95% intervals, and its MCC difference from a reference.

    `predictions` has the columns `class`, `predicted`, `fold`, `family` and, optionally,
    `reference`. An empty prediction counts as an error. The bootstrap resamples families, because
    errors within a family are correlated, and uses the same samples for both methods.
    """
    class_columns = predictions.filter(["class", "predicted", "reference"])
    classes = pd.Index(sorted(set(class_columns.to_numpy().ravel()) - {""}))
    label_count = len(classes) + 1
    codes = {
        name: classes.get_indexer(pd.Index(class_columns[name])) % label_count
        for name in class_columns
    }
    true_labels, folds = codes.pop("class"), predictions["fold"].to_numpy()
    predicted, fold_masks = codes["predicted"], [folds == fold for fold in set(folds)]
    fold_confusions = np.array(
        [compute_confusion(true_labels[mask], predicted[mask], label_count) for mask in fold_masks]
    )
    metrics = compute_scores(fold_confusions.sum(axis=0), len(classes))
    metrics["mcc_sd"] = np.array(pd.Series(compute_scores(fold_confusions)["mcc"]).std())
    families = pd.factorize(predictions["family"])[0]
    family_count = families.max() + 1
    family_weights = np.random.default_rng(seed).multinomial(
        family_count, np.full(family_count, 1 / family_count), BOOTSTRAP_SAMPLE_COUNT
    )
    resampled = {
        name: _compute_bootstrap_mcc(
            true_labels, codes[name], families, family_weights, label_count
        )
        for name in codes
    }
    metrics["mcc_low"], metrics["mcc_high"] = np.quantile(resampled["predicted"], [0.025, 0.975])
    if "reference" in codes:
        reference_confusion = compute_confusion(true_labels, codes["reference"], label_count)
        metrics["difference"] = metrics["mcc"] - compute_scores(reference_confusion)["mcc"]
        differences = resampled["predicted"] - resampled["reference"]
        metrics["difference_low"], metrics["difference_high"] = np.quantile(
            differences, [0.025, 0.975]
        )
    coverage = float((predictions["predicted"] != "").mean())
    return {name: float(value) for name, value in metrics.items()} | {"coverage": coverage}


def _compute_bootstrap_mcc(
    true_labels: Array, predicted: Array, families: Array, family_weights: Array, label_count: int
) -> Array:
    cells = np.ones(len(true_labels)), (families, true_labels * label_count + predicted)
    family_confusions = sparse.csr_array(cells, shape=(family_weights.shape[1], label_count**2))
    confusions = (family_weights @ family_confusions).reshape(-1, label_count, label_count)
    return compute_scores(confusions)["mcc"]
