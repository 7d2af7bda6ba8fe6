import pandas as pd

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.reference import read_go_ontology


def test_read_go_ontology_indexes_terms_by_id():
    assert read_go_ontology().loc["GO:0005739"].tolist() == ["mitochondrion", "CC"]


def test_go_parents_default_to_reference(human, subset_directory):
    dataset = Dataset(subset_directory)
    assert "go_parents" not in dataset.files
    pd.testing.assert_frame_equal(dataset.go_parents, human.go_parents)
