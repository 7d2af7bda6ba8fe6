"""scikit-learn's conventions for the embedders, whose input `check_estimator` cannot generate."""

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from subloc.core import (
    FunctionalEmbedder,
    FunctionalSettings,
    NetworkEmbedder,
    TermEncoder,
)
from subloc.core.features.terms import OntologyEmbedder
from subloc.core.settings import NetworkSettings

CORPUS = [["a", "b"], ["b", "c"], ["a", "c"]]
EDGES = pd.DataFrame({"protein1": ["A", "B"], "protein2": ["B", "C"]})
PARENTS = pd.DataFrame({"go_id": ["a"], "parent": ["c"]})
# Each value holds the estimator, the input of `fit`, and the input of `transform`.
EMBEDDERS = {
    "one-hot": (TermEncoder(), CORPUS, CORPUS),
    "functional": (FunctionalEmbedder(FunctionalSettings(dimensions=4), seed=1), CORPUS, CORPUS),
    "ontology": (OntologyEmbedder(PARENTS, 2, seed=1), [*CORPUS, ["b"], ["a"]], CORPUS),
    "network": (NetworkEmbedder(NetworkSettings(dimensions=4), seed=1), EDGES, ["A", "C"]),
}


@pytest.mark.parametrize("name", EMBEDDERS)
def test_transform_before_fit(name):
    estimator, _, queries = EMBEDDERS[name]
    with pytest.raises(NotFittedError):
        clone(estimator).transform(queries)


@pytest.mark.parametrize("name", EMBEDDERS)
def test_clone_is_unfitted_and_refits_identically(name):
    estimator, training_data, queries = EMBEDDERS[name]
    original = clone(estimator)
    assert original.fit(training_data) is original
    cloned = clone(original)
    assert vars(cloned).keys() == estimator.get_params().keys()
    expected = original.transform(queries)
    assert abs(expected).sum() > 0
    assert abs(cloned.fit(training_data).transform(queries) - expected).sum() == 0


@pytest.mark.parametrize("name", ["functional", "ontology", "network"])
def test_set_params_updates_get_params(name):
    estimator = clone(EMBEDDERS[name][0])
    assert estimator.get_params()["seed"] == 1
    assert estimator.set_params(seed=2).get_params()["seed"] == 2
    with pytest.raises(ValueError, match="Invalid parameter"):
        estimator.set_params(unknown=1)
