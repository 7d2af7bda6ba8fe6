"""Cache entries: atomically written directories of arrays and tables, with no pickle."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from subloc.core.arrays import Matrix
from subloc.core.features.feature_sets import Features
from subloc.core.formats.atomic_write import stage_path
from subloc.storage.array_files import StoredParts, get_part_suffix, read_part, write_part

CacheContents = Mapping[str, "pd.DataFrame | Matrix | Features"]
"""The parts of a cache entry, by name."""

DIGEST_FILE = "digest"


@dataclass(frozen=True)
class CacheEntry:
    """The result of one task: a file for each part, and the digest of those files."""

    directory: Path

    @property
    def digest(self) -> str:
        """The stored SHA-256 of the parts. The cache keys of dependent tasks include it."""
        return (self.directory / DIGEST_FILE).read_text()

    def is_intact(self) -> bool:
        """Return whether the entry exists and its parts match the stored digest."""
        try:
            return self.digest == _compute_digest(self.directory)
        except OSError, UnicodeDecodeError:
            return False

    def write(self, contents: CacheContents) -> None:
        """Create the entry, or replace a corrupt one. Of concurrent writers, the first wins."""
        try:
            with stage_path(self.directory) as staged_directory:
                staged_directory.mkdir()
                _write_parts(staged_directory, contents)
                (staged_directory / DIGEST_FILE).write_text(_compute_digest(staged_directory))
                if self.directory.exists() and not self.is_intact():
                    shutil.rmtree(self.directory, ignore_errors=True)
        except OSError:
            # Renaming onto a non-empty directory fails, which preserves another writer's entry.
            if not self.is_intact():
                raise

    def open_parts(self) -> StoredParts:
        def read_file(file_name: str) -> Any:
            with (self.directory / file_name).open("rb") as stream:
                return read_part(stream, file_name)

        return StoredParts((path.name for path in self.directory.iterdir()), read_file)

    def read_table(self, name: str) -> pd.DataFrame:
        return self.open_parts()[name]

    def read_matrix(self, name: str) -> Matrix:
        """Return the part `name`. A dense matrix is memory-mapped and read-only."""
        path = self.directory / f"{name}.npy"
        return np.load(path, mmap_mode="r") if path.exists() else self.open_parts()[name]

    def read_features(self, name: str = "features") -> Features:
        rows, columns = (
            pd.Index(self.read_table(f"{name}-{axis}")["name"]) for axis in ("rows", "columns")
        )
        return Features(self.read_matrix(name), rows.rename("accession"), columns)


def read_joined_features(entries: Sequence[CacheEntry], accessions: pd.Series) -> Features:
    """Return the features of all `entries` for `accessions`, concatenated by column."""
    return Features.concatenate_columns(
        [entry.read_features().select_rows(accessions) for entry in entries]
    )


def _write_parts(directory: Path, contents: CacheContents) -> None:
    for name, value in contents.items():
        if isinstance(value, Features):
            axes = {"rows": value.accessions, "columns": value.names}
            tables = {f"{name}-{axis}": pd.DataFrame({"name": axes[axis]}) for axis in axes}
            _write_parts(directory, {name: value.values, **tables})
        else:
            with (directory / (name + get_part_suffix(value))).open("wb") as stream:
                write_part(stream, value)


def _compute_digest(directory: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(directory.glob("*.*")):  # excludes DIGEST_FILE, which has no suffix
        with path.open("rb") as stream:
            digest.update(path.name.encode() + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
