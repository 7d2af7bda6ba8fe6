"""Fixtures that import small input files over the subset of the human dataset."""

import gzip

import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.importers.settings import ImportSettings
from subloc.storage.datasets import import_files


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes a file, compressed if it is named .gz, and returns its path."""

    def write_file(name, text):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return str(tmp_path / name)

    return write_file


@pytest.fixture
def import_dataset(subset_directory, tmp_path):
    """Return a function that takes the fields of `ImportSettings` and returns the new dataset."""

    def import_dataset(**fields):
        import_files(tmp_path / "new", ImportSettings(**{"base": str(subset_directory)} | fields))
        return Dataset(tmp_path / "new")

    return import_dataset


@pytest.fixture
def read_row_counts():
    """Return a function that reads the row count of each outcome from a dataset's report."""
    return lambda dataset: (
        dataset.read_import_report().dropna().set_index("outcome")["rows"].to_dict()
    )
