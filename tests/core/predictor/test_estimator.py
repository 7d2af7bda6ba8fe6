import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

from subloc.core.predictor.estimator import Predictor
from subloc.core.settings import Settings


def test_fit_learns_classes(fitted_predictor):
    queries = ["TOMM20", "ALB", "NOTAGENE"]
    predicted = pd.DataFrame(fitted_predictor.predict(queries), queries, fitted_predictor.classes_)
    assert predicted["Mitochondrion"].tolist() == [True, False, False]
    scores = fitted_predictor.model_.calibration.scores
    assert scores.query("evidence == 'everything'")["mcc"].mean() > 0.6


def test_predict_proba_is_nan_only_for_unresolved_query(fitted_predictor):
    is_nan = np.isnan(fitted_predictor.predict_proba(["TOMM20", "ALB", "NOTAGENE"]))
    assert is_nan.sum(axis=1).tolist() == [0, 0, len(fitted_predictor.classes_)]


@pytest.mark.parametrize(("method", "dtype"), [("predict", bool), ("predict_proba", float)])
def test_empty_input_gives_matrix_without_rows(bundled_model, method, dtype):
    matrix = getattr(Predictor.of(bundled_model), method)([])
    assert (matrix.shape, matrix.dtype) == ((0, len(bundled_model.classes)), dtype)


def test_answers_reads_string_as_one_query(bundled_model):
    table = Predictor.of(bundled_model).answers("TP53")
    assert table[["query", "accession"]].to_numpy().tolist() == [["TP53", "P04637"]]
    assert "Nucleus" in table["locations"][0].split("|")


def test_answers_accepts_nan_and_integer_and_keeps_index(bundled_model):
    table = Predictor.of(bundled_model).answers(pd.Series([7157, np.nan, "ALB"], list("bba")))
    assert table.index.tolist() == list("bba")
    assert table["accession"].tolist() == ["P04637", "", "P02768"]


@pytest.mark.parametrize("method", ["predict", "predict_proba", "answers"])
def test_unfitted_predictor_raises_not_fitted_error(method):
    with pytest.raises(NotFittedError):
        getattr(Predictor(), method)(["TP53"])


def test_clone_keeps_settings_and_drops_model(fitted_predictor):
    cloned = clone(fitted_predictor)
    assert cloned.get_params() == {"settings": fitted_predictor.settings}
    with pytest.raises(NotFittedError):
        cloned.predict(["TP53"])


def test_set_params_replaces_settings():
    predictor, settings = Predictor(), Settings(seed=7)
    assert predictor.set_params(settings=settings) is predictor
    assert predictor.get_params()["settings"] is settings
    with pytest.raises(ValueError, match="Invalid parameter"):
        predictor.set_params(width=8)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_set_params,
    ],
)
def test_predictor_passes_scikit_learn_check(check):
    """The other checks call `fit` with a numeric matrix, and this estimator takes a Dataset."""
    check("Predictor", Predictor())
