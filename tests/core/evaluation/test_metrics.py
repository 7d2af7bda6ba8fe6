import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

from subloc.core.evaluation.metrics import compute_confusion, compute_scores, evaluate_predictions


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=60))
def test_compute_scores_matches_sklearn(pairs):
    true_labels, predicted = np.array(pairs).T
    assert compute_scores(compute_confusion(true_labels, predicted, 6)) == pytest.approx(
        {
            "mcc": matthews_corrcoef(true_labels, predicted),
            "accuracy": accuracy_score(true_labels, predicted),
            "macro_f1": f1_score(true_labels, predicted, average="macro"),
        }
    )


def test_evaluate_predictions_scores_and_intervals():
    rng = np.random.default_rng(0)
    true_labels = rng.choice(list("abc"), 200)
    predicted = np.where(rng.random(200) < 0.6, true_labels, rng.choice(["a", "b", ""], 200))
    predictions = pd.DataFrame(
        {"class": true_labels, "predicted": predicted, "reference": true_labels}
    )
    predictions = predictions.assign(fold=predictions.index % 4, family=predictions.index)
    row = evaluate_predictions(predictions, seed=0)
    assert row["mcc"] == pytest.approx(matthews_corrcoef(true_labels, predicted))
    assert row["macro_f1"] == pytest.approx(
        f1_score(true_labels, predicted, labels=list("abc"), average="macro")
    )
    assert (row["coverage"], row["difference"]) == ((predicted != "").mean(), row["mcc"] - 1)
    bootstrap_rows = rng.integers(200, size=(300, 200))
    expected_interval = np.quantile(
        [matthews_corrcoef(true_labels[p], predicted[p]) for p in bootstrap_rows], [0.025, 0.975]
    )
    assert [row["mcc_low"], row["mcc_high"]] == pytest.approx(expected_interval, abs=0.02)
    # Duplicates within a family do not narrow the interval.
    duplicated = evaluate_predictions(pd.concat([predictions] * 9), seed=0)
    assert duplicated["mcc_low"] == pytest.approx(row["mcc_low"])
    identical = evaluate_predictions(predictions.assign(reference=predicted), seed=0)
    assert (identical["difference_low"], identical["difference_high"]) == (0, 0)
