"""The network feature set: node2vec."""

import random
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from subloc.core.arrays import Array
from subloc.core.errors import InputError
from subloc.core.features.engines import require_engine
from subloc.core.features.graph import Graph, draw_walks
from subloc.core.features.skipgram import train_on_walks
from subloc.core.settings import NetworkSettings

MAX_PACKAGE_TABLE_ENTRIES = 100_000_000
_package_lock = threading.Lock()


class NetworkEmbedder(BaseEstimator):
    """Embed proteins by node2vec on an interaction network.

    Args:
        settings: The parameters of the walks and of the skip-gram model, and the engine.
        seed: The seed of all random draws.
        threads: The maximum number of training threads. It does not affect the result.

    Attributes:
        nodes_: The sorted accessions of the network's proteins.
        vectors_: The embedding, with a row for each of `nodes_`.

    Example:
        >>> edges = pd.DataFrame({"protein1": ["A", "B"], "protein2": ["B", "C"]})
        >>> NetworkEmbedder(NetworkSettings(dimensions=8)).fit(edges).transform(["A", "C"]).shape
        (2, 8)
    """

    def __init__(
        self, settings: NetworkSettings = NetworkSettings(), *, seed: int = 0, threads: int = 1
    ) -> None:
        self.settings = settings
        self.seed = seed
        self.threads = threads

    def fit(self, edges: pd.DataFrame, y: None = None) -> Self:
        """Learn a vector for each protein in `edges`.

        Args:
            edges: A table with the columns `protein1`, `protein2` and, if `settings.weighted`,
                `weight`. Edges are undirected.
            y: Ignored.

        Returns:
            The fitted embedder.

        Raises:
            InputError: No edge joins two different proteins, a weight is not positive, or the
                network is too large for the engine `node2vec`.
            MissingDependencyError: `settings.engine` needs a package that is not installed.
        """
        settings = self.settings
        require_engine("network.engine", settings.engine)
        graph = Graph.from_edges(edges if settings.weighted else edges[["protein1", "protein2"]])
        self.nodes_ = graph.nodes
        if settings.engine == "node2vec":
            walks = draw_package_walks(graph, settings, self.seed)
        else:
            walks = draw_walks(
                graph,
                walks_per_node=settings.walks,
                length=settings.walk_length,
                p=settings.p,
                q=settings.q,
                seed=self.seed,
            )
        if settings.engine == "subloc":
            self.vectors_ = train_on_walks(
                walks,
                dimensions=settings.dimensions,
                window=settings.window,
                epochs=settings.epochs,
                seed=self.seed,
                threads=self.threads,
            )
        else:
            self.vectors_ = self._train_with_gensim(walks)
        return self

    def transform(self, accessions: Sequence[str] | pd.Index) -> Array:
        """Look up the vectors of proteins.

        Args:
            accessions: The proteins. One that is not in the network gets the zero vector.

        Returns:
            A float32 array of shape (len(accessions), settings.dimensions).

        Raises:
            NotFittedError: `fit` has not been called.
        """
        check_is_fitted(self)
        rows = self.nodes_.get_indexer(pd.Index(accessions))
        return np.where(rows[:, None] >= 0, self.vectors_[rows], np.float32(0))

    def _train_with_gensim(self, walks: Array) -> Array:
        from gensim.models import Word2Vec

        words = np.arange(len(self.nodes_)).astype(str).astype(object)
        model = Word2Vec(
            words[walks].tolist(),
            vector_size=self.settings.dimensions,
            window=self.settings.window,
            epochs=self.settings.epochs,
            sg=1,
            min_count=1,
            seed=self.seed,
            workers=1,  # more are not reproducible
        )
        return model.wv[words]


def draw_package_walks(graph: Graph, settings: NetworkSettings, seed: int) -> Array:
    """Return walks from the `node2vec` package, which tabulates every pair of adjacent edges."""
    entry_count = int(np.square(np.diff(graph.adjacency.indptr).astype(np.int64)).sum())
    if entry_count > MAX_PACKAGE_TABLE_ENTRIES:
        raise InputError(
            f"The node2vec package would need {entry_count:,} table entries for this network; the "
            f'limit is {MAX_PACKAGE_TABLE_ENTRIES:,}. Use network.engine = "subloc" or "gensim".'
        )
    from unittest.mock import patch

    import networkx
    from node2vec import Node2Vec

    network: Any = networkx.from_scipy_sparse_array(graph.adjacency.astype(np.float64))
    # The package draws from the global generator, which other threads also use.
    with _package_lock, patch("node2vec.parallel.random", random.Random(seed)):
        walker = Node2Vec(
            network,
            walk_length=settings.walk_length,
            num_walks=settings.walks,
            p=settings.p,
            q=settings.q,
            quiet=True,
        )
    return np.array(walker.walks).astype(np.int32)
