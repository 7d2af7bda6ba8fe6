"""The paper's model: mRMR, SMOTE and a random forest."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from subloc.core.arrays import Array
from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.classifiers.smote import oversample
from subloc.core.classifiers.trees import predict_forest_probabilities
from subloc.core.datasets.locations import MAX_CLASSES
from subloc.core.errors import InputError
from subloc.core.selection.mrmr import MRMR
from subloc.core.settings import TrainingSettings


class PaperModel(ClassifierMixin, BaseEstimator):
    """The paper's classifier: standardization, mRMR, SMOTE and a random forest.

    The trees are grown in each call of `predict` or `predict_proba`, so batch the samples.

    Args:
        n_features: The number of top-ranked features that the forest uses.
        settings: The engine, the number of trees, and the number of SMOTE neighbors.
        mrmr_cut: The discretization threshold of `MRMR`, in standard deviations.
        seed: The seed of all random draws.

    Attributes:
        classes_: The sorted class names.
        ranker_: The fitted pipeline of `StandardScaler` and `MRMR`.
        rows_: The oversampled training rows, over the top `n_features` features.
        labels_: The index in `classes_` of each of `rows_`.
        n_features_in_: The number of features seen in `fit`.

    Example:
        >>> X, y = [[0.0], [0.1], [0.9], [1.0]], ["Nucleus", "Nucleus", "Cytoplasm", "Cytoplasm"]
        >>> PaperModel().fit(X, y).predict([[0.05]]).tolist()
        ['Nucleus']
    """

    def __init__(
        self,
        n_features: int = 129,
        settings: TrainingSettings = TrainingSettings(),
        *,
        mrmr_cut: float = 1.0,
        seed: int = 0,
    ) -> None:
        self.n_features = n_features
        self.settings = settings
        self.mrmr_cut = mrmr_cut
        self.seed = seed

    def fit(self, X: Array, y: Any) -> Self:
        """Rank the features and oversample the training set.

        Args:
            X: A dense matrix of shape (samples, features).
            y: The class of each sample.

        Returns:
            The fitted model.

        Raises:
            InputError: `y` has more than `MAX_CLASSES` classes.
            ValueError: `X` is empty or not finite, or `y` is not one class for each sample.
        """
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) > MAX_CLASSES:
            raise InputError(f"`y` has {len(self.classes_)} classes; the limit is {MAX_CLASSES}.")
        self.ranker_ = make_pipeline(StandardScaler(), MRMR(cut=self.mrmr_cut))
        ranked = self.ranker_.fit_transform(X, labels).astype(np.float32)
        oversampled = oversample(ranked, labels, self.settings.smote_neighbours, self.seed)
        self.rows_, self.labels_ = oversampled.build_rows(self.n_features), oversampled.labels
        return self

    def predict_proba(self, X: Array) -> Array:
        """Return each class's share of the trees' votes.

        The shares are not calibrated probabilities, because SMOTE has balanced the classes.

        Args:
            X: A dense matrix with the columns seen in `fit`.

        Returns:
            An array of shape (samples, classes), with columns in the order of `classes_`.

        Raises:
            NotFittedError: `fit` has not been called.
            ValueError: `X` is not finite, or has a different number of columns.
        """
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        queries = self.ranker_.transform(X)[:, : self.n_features].astype(np.float32)
        if self.settings.engine == "scikit-learn":
            forest = CLASSIFIERS["forest"].build_reference(self.settings, self.seed)
            return forest.fit(self.rows_, self.labels_).predict_proba(queries)
        tree_count = self.settings.forest_trees
        return predict_forest_probabilities(
            self.rows_, self.labels_, queries, tree_count, self.seed
        )

    def predict(self, X: Array) -> Array:
        """Return the most probable class of each row of `X`. Raises as `predict_proba` does."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]
