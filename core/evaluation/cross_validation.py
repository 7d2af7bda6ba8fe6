"""Cross-validation. Classifiers get training data only from `Fold`, which applies the protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from subloc.core.arrays import Array, Matrix
from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.classifiers.smote import OversampledData, build_smote_sampler, oversample
from subloc.core.evaluation.protocols import get_visible_mask
from subloc.core.native_threads import limit_native_threads
from subloc.core.selection.boruta import Boruta
from subloc.core.selection.mrmr import MRMR
from subloc.core.settings import ProtocolName, SelectionSettings, TrainingSettings


@dataclass(frozen=True)
class Fold:
    """The training and test data of one fold."""

    visible_rows: Array
    """The real rows that SMOTE samples from, scaled, with their features in rank order."""
    labels: Array
    """Their classes. Under `paper` they include the held-out rows, which is its leak."""
    held_out_mask: Array
    """A mask of the visible rows that are excluded from training."""
    test: Array
    fold_index: int
    synthetic_fold_count: int
    """The number of folds that synthetic rows are split into; 0 if all are used in training."""

    @classmethod
    def from_protocol(
        cls, ranked: Matrix, labels: Array, folds: Array, fold_index: int, protocol: ProtocolName
    ) -> Fold:
        visible_mask = get_visible_mask(folds, fold_index, protocol)
        values = standardize_features(ranked, visible_mask)
        test_mask = folds == fold_index
        synthetic_fold_count = int(folds.max()) + 1 if protocol == "paper" else 0
        return cls(
            values[visible_mask],
            labels[visible_mask],
            test_mask[visible_mask],
            values[test_mask],
            fold_index,
            synthetic_fold_count,
        )

    def oversample_all_features(self, neighbor_count: int, seed: int) -> OversampledData:
        """Return the training set from one SMOTE run over all features, shared by every count."""
        oversampled = oversample(self.visible_rows, self.labels, neighbor_count, seed)
        return oversampled.select_rows(self._get_training_mask(len(oversampled.labels)))

    def oversample_top_features(
        self, count: int, neighbor_count: int, seed: int
    ) -> tuple[Array, Array]:
        """Return the training rows and labels from a SMOTE run over the top `count` features."""
        rows, labels = self.visible_rows[:, :count], self.labels
        if len(np.unique(labels)) > 1:
            rows, labels = build_smote_sampler(labels, neighbor_count, seed).fit_resample(
                rows, labels
            )
        training_mask = self._get_training_mask(len(labels))
        return rows[training_mask], labels[training_mask]

    def _get_training_mask(self, row_count: int) -> Array:
        synthetic = np.ones(row_count - len(self.labels), dtype=bool)
        if self.synthetic_fold_count:
            synthetic[self.fold_index :: self.synthetic_fold_count] = False
        return np.concatenate([~self.held_out_mask, synthetic])


def standardize_features(features: Matrix, fit_mask: Array) -> Array:
    """Return dense float32 features, standardized by the statistics of the rows in `fit_mask`.

    Sparse binary features are not scaled, because rare terms would then dominate distances.
    """
    if isinstance(features, sparse.csr_array):
        return features.toarray().astype(np.float32)
    values = StandardScaler().fit(features[fit_mask]).transform(features)
    return np.ascontiguousarray(values, dtype=np.float32)


@dataclass(frozen=True)
class CrossValidation:
    """A feature matrix with each row's class and fold, evaluated under one protocol."""

    features: Matrix
    labels: Array
    """Class indices."""
    folds: Array
    protocol: ProtocolName
    seed: int

    def rank_features_by_fold(self, settings: SelectionSettings) -> pd.DataFrame:
        """Return each fold's feature ranking, computed from the rows that the protocol allows."""
        rankings_by_mask: dict[bytes, pd.DataFrame] = {}
        rankings = []
        for fold in np.unique(self.folds):
            visible_mask = get_visible_mask(self.folds, fold, self.protocol)
            if visible_mask.tobytes() not in rankings_by_mask:
                ranking = rank_features(
                    self.features[visible_mask], self.labels[visible_mask], settings, self.seed
                )
                rankings_by_mask[visible_mask.tobytes()] = ranking
            rankings.append(rankings_by_mask[visible_mask.tobytes()].assign(fold=fold))
        return pd.concat(rankings, ignore_index=True)

    def build_fold(self, rankings: pd.DataFrame, fold_index: int) -> Fold:
        ranked = self.features[:, rankings.loc[rankings["fold"] == fold_index, "column"].to_numpy()]
        return Fold.from_protocol(ranked, self.labels, self.folds, fold_index, self.protocol)

    def predict(
        self,
        rankings: pd.DataFrame,
        classifier: str,
        counts: Sequence[int],
        settings: TrainingSettings,
    ) -> Array:
        """Return every protein's out-of-fold prediction, with a row for each of `counts`."""
        predictions = np.empty((len(counts), len(self.labels)), np.uint8)
        for fold_index in np.unique(self.folds):
            predictions[:, self.folds == fold_index] = predict_fold(
                self.build_fold(rankings, fold_index), classifier, counts, settings, self.seed
            )
        return predictions


@limit_native_threads()
def predict_fold(
    fold: Fold, classifier: str, counts: Sequence[int], settings: TrainingSettings, seed: int
) -> Array:
    """Return the predicted classes of `fold.test`, with a row for each of `counts`.

    A count above the fold's number of features uses all of them.
    """
    unique_counts, count_indices = np.unique(
        np.minimum(counts, fold.test.shape[1]), return_inverse=True
    )
    entry = CLASSIFIERS[classifier]
    if settings.engine == "subloc":
        train = fold.oversample_all_features(settings.smote_neighbours, seed)
        predictions = entry.predict_at_counts(train, fold.test, unique_counts, settings, seed)
    else:
        predictions = refit_per_count(
            fold, entry.build_reference(settings, seed), unique_counts, settings, seed
        )
    return predictions[count_indices].astype(np.uint8)


def refit_per_count(
    fold: Fold, estimator: Any, counts: Array, settings: TrainingSettings, seed: int
) -> Array:
    """Return the reference predictions, rerunning SMOTE and refitting `estimator` per count."""
    predictions = []
    for count in counts:
        rows, labels = fold.oversample_top_features(count, settings.smote_neighbours, seed)
        predictions.append(estimator.fit(rows, labels).predict(fold.test[:, :count]))
    return np.array(predictions)


def rank_features(
    features: Matrix, labels: Array, settings: SelectionSettings, seed: int
) -> pd.DataFrame:
    """Return the columns `rank`, `column`, `relevance` and `score`, best feature first.

    Sparse features are filtered by Boruta before mRMR ranks them.
    """
    columns = np.arange(features.shape[1])
    if sparse.issparse(features):
        boruta = Boruta(rounds=settings.boruta_rounds, seed=seed).fit(features, labels)
        # If Boruta selects nothing, keep the most important feature so the fold can be scored.
        selected = boruta.support_ if boruta.support_.any() else [boruta.importances_.argmax()]
        columns = columns[selected]
    mrmr = MRMR(cut=settings.mrmr_cut).fit(features[:, columns], labels)
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(columns) + 1),
            "column": columns[mrmr.ranking_],
            "relevance": mrmr.relevance_,
            "score": mrmr.score_,
        }
    )
