"""Features from a protein's GO and KEGG terms: one-hot, word2vec and latent semantic analysis."""

from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from subloc.core.arrays import Array
from subloc.core.errors import InputError
from subloc.core.features.engines import resolve_functional_engine
from subloc.core.features.skipgram import train_on_sentences
from subloc.core.native_threads import limit_native_threads
from subloc.core.settings import FunctionalSettings

Sentences = Sequence[Collection[str]]
"""The terms of each protein."""

MIN_PROTEINS_PER_TERM = 3


class TermEncoder(TransformerMixin, BaseEstimator):
    """One-hot encode the terms of proteins.

    Attributes:
        vocabulary_: The sorted terms seen in `fit`, one for each output column.

    Example:
        >>> TermEncoder().fit([["GO:1", "GO:2"], ["GO:3"]]).transform([["GO:2"]]).toarray().tolist()
        [[0.0, 1.0, 0.0]]
    """

    def fit(self, sentences: Sentences, y: None = None) -> Self:
        """Learn the vocabulary.

        Args:
            sentences: The terms of each protein, as `subloc.core.sentences` returns them.
            y: Ignored.

        Returns:
            The fitted encoder.

        Raises:
            InputError: `sentences` contains no term.
        """
        self.vocabulary_ = pd.Index(sorted({term for terms in sentences for term in terms}))
        if self.vocabulary_.empty:
            raise InputError(
                "No protein has a usable GO term or KEGG pathway (`strict` uses a GO id only if "
                "its aspect is BP or MF, and no term that names an organelle). Add terms, or set "
                '`features` to "network".'
            )
        return self

    def transform(self, sentences: Sentences) -> sparse.csr_array:
        """Encode proteins.

        Args:
            sentences: The terms of each protein. Terms outside `vocabulary_` are ignored.

        Returns:
            A sparse binary float32 matrix of shape (len(sentences), len(vocabulary_)).

        Raises:
            NotFittedError: `fit` has not been called.
        """
        check_is_fitted(self)
        term_sets = [set(terms) for terms in sentences]
        rows = np.repeat(np.arange(len(term_sets)), [len(terms) for terms in term_sets])
        columns = self.vocabulary_.get_indexer(
            pd.Index([term for terms in term_sets for term in terms])
        )
        is_known = columns >= 0
        one_hot = np.ones(is_known.sum(), np.float32), (rows[is_known], columns[is_known])
        return sparse.csr_array(one_hot, shape=(len(term_sets), len(self.vocabulary_)))


class FunctionalEmbedder(TransformerMixin, BaseEstimator):
    """Embed proteins by word2vec, with a term as a word and a protein as a sentence.

    Args:
        settings: The number of dimensions and epochs, and the engine.
        seed: The seed of all random draws.

    Attributes:
        engine_: The engine that was used, "gensim" or "subloc".
        encoder_: The fitted `TermEncoder`.
        vectors_: The embedding, with a row for each term of `encoder_.vocabulary_`.

    Example:
        >>> embedder = FunctionalEmbedder(FunctionalSettings(dimensions=8))
        >>> embedder.fit_transform([["GO:1", "GO:2"], ["GO:2", "GO:3"]]).shape
        (2, 8)
    """

    def __init__(
        self, settings: FunctionalSettings = FunctionalSettings(), *, seed: int = 0
    ) -> None:
        self.settings = settings
        self.seed = seed

    def fit(self, sentences: Sentences, y: None = None) -> Self:
        """Learn a vector for each term.

        Args:
            sentences: The terms of each protein, as `subloc.core.sentences` returns them.
            y: Ignored.

        Returns:
            The fitted embedder.

        Raises:
            InputError: `sentences` contains no term.
            MissingDependencyError: `settings.engine` is "gensim", which is not installed.
        """
        settings = resolve_functional_engine(self.settings)
        self.engine_ = settings.engine
        self.encoder_ = TermEncoder().fit(sentences)
        rng = np.random.default_rng(self.seed)
        # Terms have no order: the window spans the sentence, and the sentence is shuffled.
        corpus = [rng.permutation(sorted(terms)).tolist() for terms in sentences if len(terms)]
        corpus = [corpus[row] for row in rng.permutation(len(corpus))]
        if self.engine_ == "gensim":
            self.vectors_ = self._train_with_gensim(corpus)
        else:
            one_hot = self.encoder_.transform(corpus)
            self.vectors_ = train_on_sentences(
                np.split(one_hot.indices, one_hot.indptr[1:-1]),
                dimensions=settings.dimensions,
                epochs=settings.epochs,
                seed=self.seed,
            )
        return self

    def transform(self, sentences: Sentences) -> Array:
        """Embed each protein as the mean of its terms' vectors.

        Args:
            sentences: The terms of each protein. Terms that `fit` did not see are ignored.

        Returns:
            An array of shape (len(sentences), settings.dimensions). The row of a protein without
            known terms is zero.

        Raises:
            NotFittedError: `fit` has not been called.
        """
        check_is_fitted(self)
        one_hot = self.encoder_.transform(sentences)
        return (one_hot @ self.vectors_) / np.maximum(one_hot.sum(axis=1), 1)[:, None]

    def _train_with_gensim(self, corpus: list[list[str]]) -> Array:
        from gensim.models import Word2Vec

        model = Word2Vec(
            corpus,
            vector_size=self.settings.dimensions,
            epochs=self.settings.epochs,
            sg=1,
            window=max(map(len, corpus)),
            shrink_windows=False,
            min_count=1,
            seed=self.seed,
            workers=1,  # more are not reproducible
        )
        return model.wv[self.encoder_.vocabulary_]


class OntologyEmbedder(TransformerMixin, BaseEstimator):
    """Embed proteins by latent semantic analysis of their terms and the terms' GO ancestors.

    `parents` lists the ontology's edges, in the columns `go_id` and `parent`.
    """

    def __init__(self, parents: pd.DataFrame, dimensions: int, *, seed: int = 0) -> None:
        self.parents = parents
        self.dimensions = dimensions
        self.seed = seed

    def fit(self, sentences: Sentences, y: None = None) -> Self:
        children, parents = self.parents["go_id"].tolist(), self.parents["parent"].tolist()
        self.encoder_ = TermEncoder().fit([*sentences, children, parents])
        terms = self.encoder_.vocabulary_
        endpoints = terms.get_indexer(pd.Index(children)), terms.get_indexer(pd.Index(parents))
        ancestors = sparse.csr_array(
            (np.ones(len(children), bool), endpoints), shape=(len(terms),) * 2
        )
        ancestors = ancestors + sparse.eye_array(len(terms), dtype=bool)
        while (expanded := ancestors @ ancestors).nnz > ancestors.nnz:
            ancestors = expanded
        counts = (self.encoder_.transform(sentences) @ ancestors > 0).sum(axis=0)
        is_frequent = counts >= min(MIN_PROTEINS_PER_TERM, counts.max())
        self.ancestors_ = ancestors[:, is_frequent]
        self.idf_ = np.log((len(sentences) + 1) / counts[is_frequent]).astype(np.float32)
        self.axes_ = compute_svd_axes(self._compute_tfidf(sentences), self.dimensions, self.seed)
        return self

    def transform(self, sentences: Sentences) -> Array:
        check_is_fitted(self)
        return self._compute_tfidf(sentences) @ self.axes_

    def _compute_tfidf(self, sentences: Sentences) -> sparse.csr_array:
        one_hot = self.encoder_.transform(sentences) @ self.ancestors_ > 0
        return normalize(one_hot @ sparse.diags_array(self.idf_))


@limit_native_threads()
def compute_svd_axes(rows: sparse.csr_array | Array, dimensions: int, seed: int) -> Array:
    """Return the leading right singular vectors of `rows`, with shape (columns, components).

    A small matrix gets fewer than `dimensions` components, to prevent overfitting.
    """
    component_count = max(min(dimensions, min(rows.shape) // 4), min(*rows.shape, 16))
    return np.ascontiguousarray(
        randomized_svd(rows, component_count, n_iter=2, random_state=seed)[2].T
    )
