"""The feature sets, each a concatenation of column blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subloc.core.arrays import Array, Matrix
from subloc.core.datasets.dataset import TERM_PARTS, Dataset
from subloc.core.errors import InputError
from subloc.core.settings import Settings

FEATURE_SETS = {
    "one-hot": ("one-hot",),
    "functional": ("functional",),
    "network": ("network",),
    "combined": ("functional", "network"),
    "imported": ("imported",),
}


@dataclass(frozen=True)
class Features:
    """A feature matrix with its row labels (`accessions`) and column labels (`names`)."""

    values: Matrix
    accessions: pd.Index
    names: pd.Index

    @classmethod
    def from_numbered_columns(cls, values: Array, accessions: pd.Index, block: str) -> Features:
        names = pd.Index([f"{block} {index + 1}" for index in range(values.shape[1])])
        return cls(values.astype(np.float32), accessions, names)

    @classmethod
    def concatenate_columns(cls, blocks: Sequence[Features]) -> Features:
        if len(blocks) == 1:
            return blocks[0]
        names = pd.Index([name for block in blocks for name in block.names])
        return cls(np.hstack([block.values for block in blocks]), blocks[0].accessions, names)

    def select_rows(self, accessions: pd.Index | pd.Series) -> Features:
        index = pd.Index(accessions)
        return Features(self.values[self.accessions.get_indexer(index)], index, self.names)

    @property
    def missing_mask(self) -> Array:
        """A mask of the all-zero rows: proteins without terms, or absent from the network."""
        return np.asarray(abs(self.values).sum(axis=1) == 0)


def select_feature_sets(dataset: Dataset, requested: Sequence[str]) -> tuple[list[str], str]:
    """Return the `requested` sets that `dataset` supports, and a note on any that are skipped.

    Raises:
        InputError: `dataset` supports none of them.
    """
    available = [name for name in requested if _is_available(dataset, name)]
    missing_files = (
        "no go.tsv or kegg.tsv" if _is_available(dataset, "network") else "no network_*.tsv"
    )
    if list(requested) == ["imported"] and not available:
        raise InputError(f"{dataset.directory} has no imported features. Import a feature table.")
    if not available:
        if not _is_available(dataset, select_primary_feature_set(dataset, requested)):
            missing_files += ", go.tsv or kegg.tsv"
        raise InputError(f"{dataset.directory} has {missing_files}, so `features` cannot be built.")
    skipped = ", ".join(name for name in requested if name not in (*available, "imported"))
    return available, skipped and f"Skipping {skipped}: the dataset has {missing_files}."


def select_primary_feature_set(dataset: Dataset, requested: Sequence[str]) -> str:
    """Return `combined`, the paper's feature set, or else the best available substitute."""
    requested_dense = [name for name in ("combined", "functional", "network") if name in requested]
    candidates = [*requested_dense, "functional", "network", "imported"]
    return next((name for name in candidates if _is_available(dataset, name)), "network")


def count_features(dataset: Dataset, feature_set: str, settings: Settings) -> int:
    """Return the number of columns of a dense feature set."""
    if feature_set == "imported":
        return dataset.features.shape[1]
    widths = {"functional": settings.functional.dimensions, "network": settings.network.dimensions}
    return sum(widths[block] for block in FEATURE_SETS[feature_set])


def _is_available(dataset: Dataset, feature_set: str) -> bool:
    has_terms = any(part in dataset.files for part in TERM_PARTS)
    availability = {
        "one-hot": has_terms,
        "functional": has_terms,
        "network": bool(dataset.networks),
    }
    availability["imported"] = "features" in dataset.files
    return all(availability[block] for block in FEATURE_SETS[feature_set])
