"""Tables computed from a dataset's sequences, and stored under a digest of their inputs."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.registry import BUNDLED_DATASETS
from subloc.core.formats.atomic_write import replace_file_atomically


@dataclass(frozen=True)
class DerivedFile:
    kind: str
    recipe: tuple[str, ...]
    """Everything that determines the table, apart from the sequences."""

    def get_relative_path(self, sequences: pd.Series) -> Path:
        digest = hashlib.sha256(" ".join(self.recipe).encode())
        for accession, sequence in zip(sequences.index.tolist(), sequences.tolist(), strict=True):
            digest.update(f">{accession}\n{sequence}\n".encode())
        return Path("derived", f"{self.kind}-{digest.hexdigest()[:16]}.parquet")

    def find_path(self, dataset: Dataset) -> Path | None:
        """Return the file for exactly these sequences, in the dataset or in a bundled one."""
        relative_path = self.get_relative_path(dataset.proteins["sequence"])
        paths = (directory / relative_path for directory in list_search_directories(dataset))
        return next((path for path in paths if path.exists()), None)

    def write_table(self, dataset: Dataset, table: pd.DataFrame) -> Path:
        """Store `table` in the dataset, and delete the outdated files of the same recipe.

        A table without a `recipe` attribute counts as having the current recipe of its kind.
        """
        path = dataset.directory / self.get_relative_path(dataset.proteins["sequence"])
        with replace_file_atomically(path) as stream:
            table.to_parquet(stream, compression="zstd", compression_level=19, index=False)
        for other_path in set(path.parent.glob(f"{self.kind}-*.parquet")) - {path}:
            attributes = pd.read_parquet(other_path, columns=[]).attrs
            if tuple(attributes.get("recipe", self.recipe)) == self.recipe:
                other_path.unlink()
        return path


def list_search_directories(dataset: Dataset) -> list[Path]:
    """Return the directories whose derived files can apply to `dataset`, its own first."""
    bundled_directories = (bundled.directory for bundled in BUNDLED_DATASETS.values())
    return list(dict.fromkeys([dataset.directory, *bundled_directories]))
