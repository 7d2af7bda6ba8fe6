"""The label-free data of a dataset's proteins, and the network inputs that are made from it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.features.quantization import STEPS_PER_DEVIATION, QuantizedMatrix
from subloc.core.predictor.inputs import INPUTS, SEQUENCE
from subloc.core.predictor.labels import TrainingLabels

if TYPE_CHECKING:  # predictions for known proteins do not import SciPy
    from scipy import sparse


class LazyFields:
    """Base of a dataclass whose fields can be loaded on first access."""

    @classmethod
    def from_loaders(cls, **loaders: Callable[[], Any]) -> Self:
        instance = object.__new__(cls)
        vars(instance)["_loaders"] = loaders
        return instance

    if not TYPE_CHECKING:  # so that a misspelled field is still a type error

        def __getattr__(self, name: str) -> Any:
            if name not in vars(self).get("_loaders", ()):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return vars(self).setdefault(name, self._loaders[name]())


@dataclass(frozen=True)
class SequenceFeatures:
    vectors: QuantizedMatrix
    """The language-model embedding of each protein."""
    recipe: tuple[str, ...]
    """The `LanguageModel.recipe` that produced `vectors`."""
    descriptors: QuantizedMatrix

    def get_codes(self, rows: Array) -> Array:
        return np.hstack([self.vectors.codes[rows], self.descriptors.codes[rows]])


@dataclass(frozen=True)
class TermAnnotations:
    terms: pd.DataFrame
    """`term` and `name`."""
    membership: sparse.csr_array
    """Proteins by terms."""


@dataclass(frozen=True, eq=False)
class Proteome(LazyFields):
    proteins: pd.DataFrame
    """`symbol`, `name`, `family`, `evidence` and `motifs`, by accession."""
    aliases: pd.DataFrame
    sequences: list[str]
    sequence_features: SequenceFeatures
    matrices: Mapping[str, QuantizedMatrix]
    """By input name, for the inputs that the dataset has."""
    graphs: Mapping[str, list[sparse.csr_array]]
    """By input name: upper triangles with no edge inside a family."""
    annotations: TermAnnotations | None

    @cached_property
    def neighbor_weights(self) -> dict[str, list[sparse.csr_array]]:
        """By input name: the weight of each neighbor's labels, a row for each protein."""
        return {
            name: [
                _compute_neighbor_weights(graph, INPUTS[name].downweight_hubs) for graph in graphs
            ]
            for name, graphs in self.graphs.items()
        }

    def build_inputs(
        self,
        sequence_codes: Array,
        donor_rows: Array,
        labels: TrainingLabels,
        input_names: Collection[str] = tuple(INPUTS),
    ) -> dict[str, Array]:
        """Return the network's inputs: `sequence_codes`, and the other inputs of `donor_rows`."""
        inputs = {}
        for name in input_names:
            if name == SEQUENCE or name in self.matrices:
                codes = (
                    sequence_codes if name == SEQUENCE else self.matrices[name].codes[donor_rows]
                )
                inputs[name] = codes / np.float32(STEPS_PER_DEVIATION)
            elif name in self.graphs:
                weights = (graph[donor_rows] for graph in self.neighbor_weights[name])
                inputs[name] = np.hstack(list(map(labels.summarize_neighbors, weights)))
        return inputs

    def build_own_inputs(
        self, rows: Array, labels: TrainingLabels, input_names: Collection[str] = tuple(INPUTS)
    ) -> dict[str, Array]:
        return self.build_inputs(self.sequence_features.get_codes(rows), rows, labels, input_names)


@dataclass(frozen=True, eq=False)
class TrainingData:
    """A proteome, with the arrays that only training needs."""

    proteome: Proteome
    has_partners: Array
    donor_indices: Array
    """The row from which each protein would borrow inputs if it were new, or -1."""
    term_codes: Array | None
    """The function input of each term on its own."""


def _compute_neighbor_weights(
    upper_triangle: sparse.csr_array, downweight_hubs: bool
) -> sparse.csr_array:
    from scipy import sparse

    upper_triangle = upper_triangle.astype(np.float32)
    weights = upper_triangle + upper_triangle.T
    if downweight_hubs:
        weights = weights @ sparse.diags_array(np.maximum(weights.sum(axis=0), 1) ** -0.5)
    return sparse.csr_array(weights)
