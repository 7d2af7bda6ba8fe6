"""One classifier's predictions over feature counts, and the metrics computed from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.evaluation.metrics import compute_confusion, compute_scores
from subloc.core.evaluation.protocols import get_class_names
from subloc.core.selection.count_search import CountSearch, compute_selection_curves
from subloc.core.settings import ProtocolName


class FeatureCountSweep:
    """Accumulates out-of-fold predictions until `get_pending_counts` returns an empty list."""

    def __init__(self, cohort: pd.DataFrame, search: CountSearch, protocol: ProtocolName) -> None:
        self._cohort, self._search, self._protocol = cohort, search, protocol
        self._labels, self._folds = cohort["label"].to_numpy(), cohort["fold"].to_numpy()
        self._classes = get_class_names(cohort).to_numpy()
        self._predictions: dict[int, Array] = {}
        self._confusions: dict[int, Array] = {}
        self._selection_curves = pd.DataFrame()

    def add_predictions(self, counts: Sequence[int], predictions: Array) -> None:
        """Record `predictions`, which has a row for each of `counts`."""
        fold_confusions = self._compute_fold_confusions(predictions)
        self._predictions.update(zip(counts, predictions, strict=True))
        self._confusions.update(zip(counts, fold_confusions, strict=True))
        scored_counts, confusions = self._stack_confusions()
        mcc = pd.DataFrame(compute_scores(confusions)["mcc"], index=scored_counts)
        self._selection_curves = compute_selection_curves(mcc, strict=self._protocol == "strict")

    def get_pending_counts(self) -> list[int]:
        return self._search.get_pending_counts(self._selection_curves)

    def select_counts(self) -> Array:
        """Return the feature count at which each fold is scored."""
        return np.array(
            [
                self._search.select_best_count(self._selection_curves[fold])
                for fold in self._selection_curves
            ]
        )

    def get_peak_count(self) -> int:
        """Return the count with the best mean MCC over folds, for a model refitted on all rows."""
        return int(self.compute_fold_metrics().groupby("n_features")["mcc"].mean().idxmax())

    def compute_fold_metrics(self) -> pd.DataFrame:
        counts, confusions = self._stack_confusions()
        columns = {name: values.ravel() for name, values in compute_scores(confusions).items()}
        index = [counts, range(confusions.shape[1])]
        return _build_long_table(columns, index, ["n_features", "fold"])

    def compute_class_metrics(self) -> pd.DataFrame:
        counts, confusions = self._stack_confusions()
        columns = {
            "proteins": confusions.sum(axis=-1).ravel(),
            "correct": np.diagonal(confusions, axis1=-2, axis2=-1).ravel(),
        }
        index = [counts, range(confusions.shape[1]), self._classes]
        return _build_long_table(columns, index, ["n_features", "fold", "class"])

    def compute_result(self, *, selected: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the pooled metrics and each protein's prediction.

        They are taken at each fold's selected count if `selected`, else at the largest count.
        """
        counts = self.select_counts()
        if not selected:
            counts[:] = max(self._predictions)
        predicted = np.empty_like(self._labels)
        for fold, count in enumerate(counts):
            predicted[self._folds == fold] = self._predictions[count][self._folds == fold]
        fold_confusions = self._compute_fold_confusions(predicted)
        result = compute_scores(fold_confusions.sum(axis=0, keepdims=True)) | {
            "mcc_sd": compute_scores(fold_confusions)["mcc"].std(ddof=1),
            "n_features": np.sort(counts)[(len(counts) - 1) // 2],
        }
        predictions = self._cohort[["accession", "fold", "class"]].assign(
            n_features=counts[self._folds], predicted=self._classes[predicted]
        )
        return pd.DataFrame(result), predictions

    def _compute_fold_confusions(self, predictions: Array) -> Array:
        fold_masks = (self._folds == fold for fold in np.unique(self._folds))
        class_count = len(self._classes)
        return np.stack(
            [
                compute_confusion(self._labels[rows], predictions[..., rows], class_count)
                for rows in fold_masks
            ],
            -3,
        )

    def _stack_confusions(self) -> tuple[list[int], Array]:
        counts = sorted(self._confusions)
        return counts, np.array([self._confusions[count] for count in counts])


def _build_long_table(columns: dict[str, Array], levels: list, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(columns, pd.MultiIndex.from_product(levels, names=names)).reset_index()
