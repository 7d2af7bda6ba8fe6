import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from subloc.core import FunctionalEmbedder, TermEncoder
from subloc.core.evaluation.cross_validation import CrossValidation
from subloc.core.evaluation.protocols import assign_folds, sentences
from subloc.core.settings import FunctionalSettings, SelectionSettings, TrainingSettings


def test_term_encoder_ignores_unknown_and_duplicate_terms():
    encoder = TermEncoder().fit([["b", "a"], ["c"]])
    assert encoder.transform([["c", "a", "a", "new"], []]).toarray().tolist() == [
        [1, 0, 1],
        [0] * 3,
    ]


@pytest.mark.parametrize("engine", ["gensim", "subloc"])
def test_functional_embedding_is_order_independent_mean(engine):
    rng = np.random.default_rng(0)
    groups = np.arange(600) % 3
    corpus = [[f"{group}:{n}" for n in rng.choice(300, 6, replace=False)] for group in groups]
    settings = FunctionalSettings(dimensions=16, epochs=30, engine=engine)
    embedder = FunctionalEmbedder(settings).fit(corpus)
    term_vectors = embedder.transform([[term] for term in corpus[0]])
    assert term_vectors.any(axis=1).all()
    expected = [term_vectors.mean(axis=0), np.zeros(16)]
    np.testing.assert_allclose(embedder.transform([corpus[0], []]), expected, atol=1e-6)
    reversed_embedder = FunctionalEmbedder(settings).fit([terms[::-1] for terms in corpus])
    assert np.array_equal(reversed_embedder.vectors_, embedder.vectors_)
    assert cross_val_score(KNeighborsClassifier(), embedder.transform(corpus), groups).mean() > 0.95


def test_word2vec_engines_have_equal_mcc(human, benchmark_sample):
    """Compare the study's forest on the whole benchmark, with families held out."""
    classes = benchmark_sample.benchmark.labels
    labels, rows = pd.factorize(classes)[0], human.proteins.index.get_indexer(classes.index)
    folds = assign_folds(
        labels, benchmark_sample.all_families[classes.index].to_numpy(), "strict", 5, 0
    )
    corpus = sentences(human.terms, human.proteins.index, "strict")

    def compute_mcc(engine):
        embedder = FunctionalEmbedder(FunctionalSettings(dimensions=32, engine=engine))
        features = embedder.fit_transform(corpus)[rows]
        validation = CrossValidation(features, labels, folds, "strict", seed=0)
        rankings = validation.rank_features_by_fold(SelectionSettings())
        predictions = validation.predict(rankings, "forest", [28, 30, 32], TrainingSettings())
        return np.mean([matthews_corrcoef(labels, row) for row in predictions])

    expected = compute_mcc("gensim")
    assert expected > 0.55
    assert compute_mcc("subloc") == pytest.approx(expected, abs=0.01)


@given(st.lists(st.sets(st.sampled_from("abcdefghijklmnopqrstuvwxyz")), min_size=1).filter(any))
def test_subloc_word2vec_vectors_are_finite(corpus):
    embedder = FunctionalEmbedder(FunctionalSettings(dimensions=4, engine="subloc")).fit(corpus)
    assert embedder.vectors_.shape == (len(set().union(*corpus)), 4)
    assert np.isfinite(embedder.vectors_).all()
