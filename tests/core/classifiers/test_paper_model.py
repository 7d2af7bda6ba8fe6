import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from subloc.core import PaperModel
from subloc.core.datasets.locations import MAX_CLASSES
from subloc.core.errors import InputError
from subloc.core.settings import TrainingSettings

ENGINES = ["subloc", "scikit-learn"]
EXPECTED_FAILURES = {
    "check_parameters_default_constructible": (
        "The check allows only built-in types as defaults, to exclude mutable ones. "
        "The default of `settings` is a frozen pydantic model."
    )
}


@parametrize_with_checks(
    [PaperModel(settings=TrainingSettings(engine=engine, forest_trees=10)) for engine in ENGINES],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES,
    xfail_strict=True,
)
def test_sklearn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("engine", ENGINES)
def test_paper_model_accuracy_with_string_labels(make_blobs, engine):
    X, y, _ = make_blobs(1, sizes=(300, 100, 40))
    names = np.array(["b", "c", "a"])[y]
    model = clone(PaperModel(5, TrainingSettings(engine=engine))).fit(X[::2], names[::2])
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.score(X[1::2], names[1::2]) > 0.8


def test_fit_too_many_classes():
    y = np.arange(MAX_CLASSES + 1).repeat(3)
    with pytest.raises(InputError, match=f"the limit is {MAX_CLASSES}"):
        PaperModel().fit(np.zeros((len(y), 2)), y)
