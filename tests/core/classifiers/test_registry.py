from typing import get_args

from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.settings import ClassifierName


def test_registry_matches_classifier_names():
    assert set(CLASSIFIERS) == set(get_args(ClassifierName))
