import gzip
import tomllib

import pytest

from subloc.core.errors import InputError, SublocError
from subloc.core.importers.builder import build_dataset
from subloc.core.importers.settings import ImportSettings
from subloc.storage.datasets import import_files, write_dataset


@pytest.fixture
def labels_path(tmp_path):
    (tmp_path / "labels.csv").write_text("accession,label\nP04637,Bud\n")
    return str(tmp_path / "labels.csv")


def parse_manifest(directory):
    return tomllib.loads((directory / "dataset.toml").read_text(encoding="utf-8"))


def test_import_files_rejects_existing_directory(subset_copy, labels_path):
    with pytest.raises(SublocError, match="already exists"):
        import_files(subset_copy, ImportSettings(labels=labels_path))


def test_import_files_rejects_dataset_without_labels(tmp_path):
    (tmp_path / "proteins.fasta").write_text(">P04637\nMK\n")
    (tmp_path / "locations.tsv").write_text("accession\tlocation\n")
    settings = ImportSettings(base=str(tmp_path), sequences=str(tmp_path / "proteins.fasta"))
    with pytest.raises(InputError, match="No protein of the new dataset has a location"):
        import_files(tmp_path / "new", settings)


def test_import_files_writes_name_base_and_taxon_of_base(subset_copy, labels_path, tmp_path):
    (subset_copy / "dataset.toml").write_text("taxon = 9598")
    name = 'é "new"'
    import_files(tmp_path / name, ImportSettings(base=str(subset_copy), labels=labels_path))
    expected = {"format": 1, "name": name, "base": str(subset_copy), "taxon": 9598}
    assert parse_manifest(tmp_path / name) == expected


def test_import_files_omits_evidence_column_without_codes(subset_directory, labels_path, tmp_path):
    import_files(tmp_path / "new", ImportSettings(base=str(subset_directory), labels=labels_path))
    content = gzip.decompress((tmp_path / "new" / "locations.tsv.gz").read_bytes())
    assert content.splitlines()[0] == b'"accession"\t"location"'


@pytest.mark.parametrize(
    ("description", "taxon", "expected"),
    [("", None, None), ("OX=10090", None, 10090), ("OX=10090", 7227, 7227)],
)
def test_write_dataset_taxon_precedence(labels_path, tmp_path, description, taxon, expected):
    fasta = f">P04637 {description}\nMK\n"
    (tmp_path / "a.fa").write_text(fasta)
    settings = ImportSettings(base="none", sequences=str(tmp_path / "a.fa"), labels=labels_path)
    (directory := tmp_path / "new").mkdir()
    write_dataset(directory, "new", build_dataset(settings), taxon=taxon)
    assert parse_manifest(directory).get("taxon") == expected
    assert gzip.decompress((directory / "proteins.fasta.gz").read_bytes()).decode() == fasta
