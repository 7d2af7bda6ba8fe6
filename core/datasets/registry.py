"""The registry of the datasets that the package bundles.

To add one, put its directory next to this module and add an entry to `BUNDLED_DATASETS`. The wheel
includes only the files that match `tool.setuptools.package-data` in pyproject.toml.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BundledDataset:
    name: str
    taxon: int
    """The NCBI taxon of its proteins."""
    directory: Path
    """Its files, in the dataset format."""


HUMAN = BundledDataset("human", 9606, Path(__file__).resolve().with_name("human"))
BUNDLED_DATASETS = {dataset.name: dataset for dataset in (HUMAN,)}
DEFAULT_DATASET = HUMAN


def resolve_dataset_directory(name_or_path: str | Path | None) -> Path:
    """Return a dataset's absolute directory. An existing directory overrides a registered name."""
    if not name_or_path:
        return DEFAULT_DATASET.directory
    directory = Path(name_or_path).expanduser().absolute()
    if str(name_or_path) in BUNDLED_DATASETS and not directory.is_dir():
        return BUNDLED_DATASETS[str(name_or_path)].directory
    return directory
