"""Computation of the predictor's inputs from a dataset. No label is read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from subloc.core.alignment.families import assign_families
from subloc.core.arrays import Array
from subloc.core.datasets.dataset import Dataset
from subloc.core.evaluation.organelle_terms import is_organelle_term
from subloc.core.evaluation.protocols import sentences
from subloc.core.features.quantization import QuantizedMatrix
from subloc.core.features.sequence_vectors import build_vector_table
from subloc.core.features.terms import OntologyEmbedder, TermEncoder, compute_svd_axes
from subloc.core.native_threads import limit_native_threads
from subloc.core.predictor.inputs import (
    EVERYTHING,
    INPUTS,
    MIN_DONOR_COVERAGE,
    MIN_DONOR_IDENTITY,
    NO_ANNOTATIONS,
    SEQUENCE_ONLY,
)
from subloc.core.predictor.motifs import compute_descriptors, find_motifs
from subloc.core.predictor.proteome import Proteome, SequenceFeatures, TermAnnotations, TrainingData
from subloc.core.settings import BenchmarkSettings

NODE2VEC_DIMENSIONS, PARTNER_DIMENSIONS, FUNCTION_DIMENSIONS = 160, 224, 640
EDGE_COLUMNS, HIT_COLUMNS = ("protein1", "protein2"), ("query", "target")


@limit_native_threads()
def build_training_data(
    dataset: Dataset,
    hits: pd.DataFrame,
    vector_batches: list[pd.DataFrame],
    node2vec_vectors: Array | None,
    checkpoint: str,
    network_names: tuple[str, ...],
    settings: BenchmarkSettings,
    seed: int,
) -> TrainingData:
    """Build every registered input for every protein. No label is read."""
    sequences = dataset.proteins["sequence"].tolist()
    families = assign_families(dataset.proteins["sequence"], hits, settings).to_numpy()
    builder = InputBuilder(dataset, hits, families, node2vec_vectors, network_names, seed)
    has_terms, has_partners = builder.has_terms, builder.has_partners
    vectors = build_vector_table(dataset, checkpoint, vector_batches)
    matrices = {n: each.build_matrix(builder) for n, each in INPUTS.items() if each.build_matrix}
    graphs = {n: each.build_graphs(builder) for n, each in INPUTS.items() if each.build_graphs}
    annotations, term_codes = builder.build_term_annotations() if has_terms.any() else (None, None)
    proteome = Proteome(
        proteins=dataset.proteins[["symbol", "name"]].assign(
            family=families,
            evidence=np.select(
                [has_terms, has_partners], [EVERYTHING, NO_ANNOTATIONS], SEQUENCE_ONLY
            ),
            motifs=list(map(find_motifs, sequences)),
        ),
        aliases=dataset.aliases,
        sequences=sequences,
        sequence_features=SequenceFeatures(
            QuantizedMatrix.from_table(vectors),
            tuple(vectors.attrs["recipe"]),
            QuantizedMatrix.from_values(np.array(list(map(compute_descriptors, sequences)))),
        ),
        matrices={name: matrix for name, matrix in matrices.items() if matrix},
        graphs={name: each for name, each in graphs.items() if each},
        annotations=annotations,
    )
    donor_indices = builder.find_donors(has_terms | has_partners)
    return TrainingData(proteome, has_partners, donor_indices, term_codes)


@dataclass(frozen=True)
class InputBuilder:
    """The sources of the inputs, with a method for each entry of INPUTS."""

    dataset: Dataset
    hits: pd.DataFrame
    families: Array
    node2vec_vectors: Array | None
    network_names: tuple[str, ...]
    seed: int

    @cached_property
    def has_terms(self) -> Array:
        return np.array([bool(terms) for terms in self._corpus])

    @cached_property
    def has_partners(self) -> Array:
        if self.node2vec_vectors is None:
            return np.zeros(len(self.families), bool)
        return np.asarray(self.node2vec_vectors.any(axis=1))

    def build_network_matrix(self) -> QuantizedMatrix | None:
        """Return the main components of node2vec and of the IDF-weighted sets of partners."""
        if (vectors := self.node2vec_vectors) is None:
            return None
        present, singleton_groups = self.has_partners, np.arange(len(self.families))
        upper = self._build_graph(pd.concat(self._edges), EDGE_COLUMNS, "weight", singleton_groups)
        adjacency = upper + upper.T
        idf = np.log((len(present) + 1) / np.maximum(adjacency.sum(axis=0), 1), dtype=np.float32)
        partner_sets = normalize(adjacency @ sparse.diags_array(idf))
        centered = (vectors - vectors[present].mean(axis=0)) * present[:, None]
        components = [
            rows @ compute_svd_axes(rows, dimensions, self.seed)
            for rows, dimensions in (
                (centered, NODE2VEC_DIMENSIONS),
                (partner_sets, PARTNER_DIMENSIONS),
            )
        ]
        scaled = np.hstack([block / block[present].std() for block in components])
        return QuantizedMatrix.from_values(scaled, shared_scale=True)

    def build_function_matrix(self) -> QuantizedMatrix | None:
        return self._function_matrix if self.has_terms.any() else None

    def build_partner_graphs(self) -> list[sparse.csr_array]:
        return [self._build_graph(e, EDGE_COLUMNS, "weight", self.families) for e in self._edges]

    def build_homology_graphs(self) -> list[sparse.csr_array]:
        return [self._build_graph(self.hits, HIT_COLUMNS, "bits", self.families)]

    def build_term_annotations(self) -> tuple[TermAnnotations, Array]:
        """Return each protein's terms, and the function input of each term on its own."""
        encoder = TermEncoder().fit(self._corpus)
        terms = encoder.vocabulary_
        names = self.dataset.get_term_names().reindex(terms).fillna("")
        table = pd.DataFrame({"term": terms, "name": names.to_numpy()})
        term_vectors = self._ontology_embedder.transform([[term] for term in terms])
        annotations = TermAnnotations(table, encoder.transform(self._corpus).astype(bool))
        return annotations, self._function_matrix.encode(term_vectors)

    def find_donors(self, donor_mask: Array) -> Array:
        """Return the row of each protein's best eligible homolog in its family, or -1."""
        hits, families = self.hits, self.families
        query, target = self._get_rows(hits, HIT_COLUMNS)
        is_covered = hits[["query_coverage", "target_coverage"]].min(axis=1) >= MIN_DONOR_COVERAGE
        is_close = (is_covered & (hits["identity"] >= MIN_DONOR_IDENTITY)).to_numpy()
        eligible = np.flatnonzero(
            is_close & donor_mask[target] & (families[query] == families[target])
        )
        ranked = eligible[np.argsort(-hits["bits"].to_numpy()[eligible], kind="stable")]
        recipients, best = np.unique(query[ranked], return_index=True)
        donor_indices = np.full(len(families), -1)
        donor_indices[recipients] = target[ranked[best]]
        return donor_indices

    @cached_property
    def _corpus(self) -> list[list[str]]:
        return sentences(self.dataset.terms, self.dataset.proteins.index, "strict")

    @cached_property
    def _ontology_embedder(self) -> OntologyEmbedder:
        edges = self.dataset.go_parents
        parent_names = edges["parent"].map(self.dataset.ontology["name"])
        edges = edges[~is_organelle_term(edges["parent"], parent_names)]
        embedder = OntologyEmbedder(edges, FUNCTION_DIMENSIONS, seed=self.seed)
        return embedder.fit(self._corpus)

    @cached_property
    def _function_matrix(self) -> QuantizedMatrix:
        vectors = self._ontology_embedder.transform(self._corpus)
        return QuantizedMatrix.from_values(vectors, shared_scale=True)

    @cached_property
    def _edges(self) -> list[pd.DataFrame]:
        names = self.network_names or self.dataset.networks
        return [self.dataset.edges([name]) for name in names if self.dataset.networks]

    def _get_rows(self, pairs: pd.DataFrame, columns: tuple[str, str]) -> list[Array]:
        return [self.dataset.proteins.index.get_indexer(pd.Index(pairs[name])) for name in columns]

    def _build_graph(
        self, pairs: pd.DataFrame, columns: tuple[str, str], weight_column: str, groups: Array
    ) -> sparse.csr_array:
        """Return the upper triangle of the largest weights, without the pairs inside a group."""
        low, high = np.sort(self._get_rows(pairs, columns), axis=0)
        is_between = groups[low] != groups[high]
        weights = (
            pairs[weight_column][is_between].groupby([low[is_between], high[is_between]]).max()
        )
        indices = tuple(weights.index.get_level_values(n).to_numpy(np.int32) for n in (0, 1))
        values = weights.clip(1, 2**16 - 1).to_numpy().astype(np.uint16)
        return sparse.csr_array((values, indices), shape=(len(groups),) * 2)
