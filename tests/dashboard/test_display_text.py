import pandas as pd

from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.dashboard.display_text import CLASSIFIER_LABELS, format_method_names


def test_classifier_labels_cover_registry():
    assert set(CLASSIFIER_LABELS) == set(CLASSIFIERS)


def test_format_method_names_distinguishes_classifiers_baselines_and_imports():
    scores = pd.DataFrame(
        {"features": ["combined", "sequence", "tool"], "classifier": ["svm", "blast", "svm"]}
    )
    assert format_method_names(scores) == ["SVM, combined", "BLAST", "svm (imported)"]
