import pandas as pd
import pytest

from subloc.core.errors import InputError
from subloc.core.evaluation.benchmark import Benchmark


@pytest.fixture
def unbalanced_benchmark():
    return Benchmark(pd.Series(["a"] * 9 + ["b"] * 4 + ["tiny"] * 2), pd.DataFrame())


def test_build_benchmark_counts_every_removed_protein(human, benchmark_sample):
    labels, filters = benchmark_sample.benchmark.labels, benchmark_sample.benchmark.filters
    assert 8_750 < len(labels) < 8_950
    assert filters["removed"].sum() + len(labels) == len(human.proteins)
    assert human.proteins["sequence"][labels.index].str.len().between(50, 5000).all()
    assert human.proteins["sequence"][labels.index].is_unique
    assert "P04637" not in labels.index  # p53 has several locations
    assert labels["Q15388"] == "Mitochondrion"


def test_benchmark_drops_small_classes_and_caps_large_ones(unbalanced_benchmark):
    filtered = unbalanced_benchmark.drop_small_classes(3).cap_classes(5, seed=0)
    assert filtered.labels.value_counts().to_dict() == {"a": 5, "b": 4}
    assert "tiny" in filtered.filters["filter"][0]


def test_drop_small_classes_rejects_single_remaining_class(unbalanced_benchmark):
    with pytest.raises(InputError, match="needs two classes"):
        unbalanced_benchmark.drop_small_classes(5)
