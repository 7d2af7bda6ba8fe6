"""The predictor as a scikit-learn estimator."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from subloc.core.arrays import Array
from subloc.core.datasets.dataset import Dataset
from subloc.core.formats.list_cells import join_list_cells
from subloc.core.predictor.model import Model
from subloc.core.predictor.pipeline import TrainingPipeline
from subloc.core.queries.reader import QueryReader, QuerySource
from subloc.core.settings import Settings


class Predictor(BaseEstimator):
    """A multi-label predictor of location, from protein identifiers or sequences.

    Args:
        settings: Training uses `seed`, `threads`, `device`, `benchmark`, `network` and `predictor`.

    Attributes:
        model_: The trained model.
        classes_: The class names, in the order of the output's columns.

    Example:
        >>> from subloc.storage.models import find_model
        >>> Predictor.of(find_model()).answers(["TOMM20"])["locations"].tolist()
        ['Mitochondrion']
    """

    def __init__(self, settings: Settings = Settings()) -> None:
        self.settings = settings

    @classmethod
    def of(cls, model: Model) -> Self:
        """Return a fitted predictor that uses `model`, such as one from `find_model`."""
        predictor = cls()
        predictor.model_, predictor.classes_ = model, model.classes
        return predictor

    def fit(self, X: Dataset, y: pd.DataFrame | None = None) -> Self:
        """Train and calibrate a model, with the steps of `subloc train`.

        Args:
            X: The proteins, with their sequences, terms and networks.
            y: A row for each pair of `accession` and `class`. None selects the dataset's labels.

        Returns:
            This predictor.

        Raises:
            InputError: If `y` has an unknown accession, or fewer than two usable classes.
            MissingDependencyError: If new sequences must be searched and MMseqs2 is missing.
            DownloadError: If new sequences must be embedded and ESM-2 cannot be downloaded.
        """
        self.model_ = TrainingPipeline(X, self.settings).train_model(X.labels if y is None else y)
        self.classes_ = self.model_.classes
        return self

    def answers(self, X: QuerySource, *, sequence_only: bool = False) -> pd.DataFrame:
        """Return the table of `subloc predict`.

        Args:
            X: Identifiers or sequences, in any form that `subloc.predict` takes.
            sequence_only: Whether to withhold every input but the sequence.

        Returns:
            A row for each query, with the columns that docs/predictor.md describes.

        Raises:
            InputError: If `X` cannot be read, or has two likely interpretations.
            DownloadError: If a sequence is new and ESM-2 cannot be downloaded.
        """
        return join_list_cells(self._predict_table(X, sequence_only))

    def predict_proba(self, X: QuerySource) -> Array:
        """Return probabilities, queries by `classes_`. An unresolved query gets NaN."""
        return self._predict_table(X)[self.classes_].to_numpy()

    def predict(self, X: QuerySource) -> Array:
        """Return a Boolean matrix of the predicted classes, queries by `classes_`."""
        locations = self._predict_table(X)["locations"]
        masks = [[name in names for name in self.classes_] for names in locations]
        return np.array(masks, bool).reshape(len(locations), len(self.classes_))

    def _predict_table(self, X: QuerySource, sequence_only: bool = False) -> pd.DataFrame:
        check_is_fitted(self)
        request = QueryReader(self.model_).read_object(X)
        table = pd.concat(self.model_.predict_batches(request.queries, sequence_only=sequence_only))
        return table if request.index is None else table.set_axis(request.index)
