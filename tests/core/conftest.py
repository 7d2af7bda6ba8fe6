from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD

from subloc.core.alignment.families import assign_families
from subloc.core.evaluation.benchmark import build_benchmark
from subloc.core.evaluation.protocols import sentences
from subloc.core.features.terms import TermEncoder
from subloc.core.settings import BenchmarkSettings


@pytest.fixture(scope="session")
def benchmark_sample(human, similarity_hits):
    """The benchmark, and the `strict` features, labels and families of a sample of it."""
    benchmark = build_benchmark(human, similarity_hits, BenchmarkSettings())
    labels = benchmark.cap_classes(150, seed=0).labels
    encoder = TermEncoder()
    one_hot = encoder.fit_transform(sentences(human.terms, human.proteins.index, "strict"))
    rows = human.proteins.index.get_indexer(labels.index)
    families = assign_families(human.proteins["sequence"], similarity_hits, BenchmarkSettings())
    return SimpleNamespace(
        benchmark=benchmark,
        all_families=families,
        labels=pd.factorize(labels, sort=True)[0],
        families=families[labels.index].to_numpy(),
        one_hot=one_hot[rows],
        vocabulary=encoder.vocabulary_,
        dense=TruncatedSVD(40, random_state=0).fit_transform(one_hot[rows]).astype(np.float32),
    )
