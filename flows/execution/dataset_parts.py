"""A reference to the dataset files that a task reads."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import InputError


@dataclass(frozen=True)
class DatasetParts:
    """A task's cache key includes `digests`, and excludes `directory`."""

    directory: Path
    digests: Mapping[str, str]

    @classmethod
    def from_dataset(cls, dataset: Dataset, *prefixes: str) -> Self:
        """Select the sequences, and each part whose name starts with one of `prefixes`."""
        prefixes = ("proteins", *prefixes)
        digests = {
            part: digest for part, digest in dataset.digests.items() if part.startswith(prefixes)
        }
        return cls(dataset.directory, digests)

    @contextmanager
    def open_dataset(self) -> Iterator[Dataset]:
        """Yield a dataset with only the selected parts, and verify their digests afterwards."""
        dataset = Dataset(self.directory)
        dataset.files = {
            part: dataset.files[part] for part in self.digests if part in dataset.files
        }
        yield dataset
        if dataset.digests != self.digests:
            raise InputError(f"The files in {self.directory} changed during the run. Run it again.")
