import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from subloc.core.predictor.calibration import (
    Calibrator,
    compute_calibration_error,
    compute_reliability,
    select_classes,
    sigmoid,
)


def test_calibrator_matches_logistic_regression_and_reduces_error():
    random = np.random.default_rng(0)
    true_logits = random.normal(-1, 2, (20_000, 2))
    labels = random.random(true_logits.shape) < sigmoid(true_logits)
    logits = true_logits * [2, 0.5] + [1, -1]
    calibrator = Calibrator.fit(logits, labels)
    reference = LogisticRegression(C=1e6).fit(logits[:, :1], labels[:, 0])
    assert calibrator.slopes[0] == pytest.approx(reference.coef_[0, 0], abs=0.01)
    assert calibrator.intercepts[0] == pytest.approx(reference.intercept_[0], abs=0.01)
    error_before, error_after = (
        compute_calibration_error(compute_reliability(probabilities, labels))
        for probabilities in (sigmoid(logits), calibrator.transform(logits))
    )
    assert error_before > 0.1
    assert error_after < 0.015


def test_select_classes_falls_back_to_nearest_threshold():
    probabilities = np.array([[0.3, 0.15, 0], [0.6, 0.3, 0.1]])
    selected = select_classes(probabilities, np.array([0.5, 0.2, 0.2]))
    assert selected.tolist() == [[False, True, False], [True, True, False]]
