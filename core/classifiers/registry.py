"""The registry of the study's classifiers.

To add a classifier:

1. Write its `predict_at_counts` function in a module of this package (`knn.py` is the shortest
   example), and add an entry to `CLASSIFIERS` below.
2. Add the entry's key to `ClassifierName` in `core/settings.py`, and any hyperparameters to
   `TrainingSettings` there.
3. Add its display label to `CLASSIFIER_LABELS` in `dashboard/display_text.py`.

The engine-agreement and leak tests in `tests/core/evaluation` run on every entry.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from subloc.core.arrays import Array
from subloc.core.classifiers.knn import predict_knn
from subloc.core.classifiers.smote import OversampledData
from subloc.core.classifiers.svm import predict_svm
from subloc.core.classifiers.trees import predict_forest, predict_tree
from subloc.core.selection.count_search import CountGrid
from subloc.core.settings import TrainingSettings


@dataclass(frozen=True)
class Classifier:
    """A classifier's two implementations, and the resolution of its feature-count search."""

    predict_at_counts: Callable[[OversampledData, Array, Array, TrainingSettings, int], Array]
    """The engine `subloc`. Maps (train, test, counts, settings, seed) to class indices of shape
    (len(counts), len(test)). `counts` ascends, and count n uses the first n columns."""
    build_reference: Callable[[TrainingSettings, int], Any]
    """The engine `scikit-learn`. Maps (settings, seed) to an unfitted estimator."""
    coarse_grid: CountGrid
    """The feature counts to score when the setting `refine` is false."""
    fine_grid: CountGrid
    """The feature counts to score when the setting `refine` is true."""
    counts_per_task: int
    """The batch size: large enough to amortize a task's overhead, small enough to rerun."""


CLASSIFIERS = {
    "tree": Classifier(
        predict_tree,
        lambda settings, seed: DecisionTreeClassifier(random_state=seed),
        coarse_grid=CountGrid(10),
        fine_grid=CountGrid(15, rounds=3),
        counts_per_task=32,
    ),
    "knn": Classifier(
        predict_knn,
        lambda settings, seed: KNeighborsClassifier(settings.knn_neighbours),
        coarse_grid=CountGrid(10),
        fine_grid=CountGrid(None),
        counts_per_task=4096,
    ),
    "svm": Classifier(
        predict_svm,
        lambda settings, seed: SVC(C=settings.svm_c),
        coarse_grid=CountGrid(6),
        fine_grid=CountGrid(6, rounds=1),
        counts_per_task=8,
    ),
    "forest": Classifier(
        predict_forest,
        lambda settings, seed: RandomForestClassifier(settings.forest_trees, random_state=seed),
        coarse_grid=CountGrid(10),
        fine_grid=CountGrid(15, rounds=3),
        counts_per_task=16,
    ),
}
