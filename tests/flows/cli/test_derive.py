"""`subloc derive` and its alias `subloc similarity`, on a dataset of six short proteins."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from subloc.core.alignment.blast import BLAST_FILE
from subloc.core.alignment.mmseqs import SIMILARITY_FILE
from subloc.core.datasets.dataset import Dataset
from subloc.core.features.language_model import resolve_language_model
from subloc.core.features.sequence_vectors import compute_digests, get_vector_file
from subloc.core.settings import Settings
from subloc.flows.cli import derive
from subloc.flows.cli.main import app

LOCATIONS = {
    "P69905": "Cytoplasm",  # hemoglobin alpha
    "P68871": "Cytoplasm",  # hemoglobin beta, its homolog
    "P10599": "Cytoplasm",
    "Q15388": "Mitochondrion",
    "P99999": "Mitochondrion",
    "P61604": "Mitochondrion",
}
HOMOLOG_PAIRS = {("P69905", "P68871"), ("P68871", "P69905")}


@pytest.fixture
def dataset(human, tmp_path):
    directory = tmp_path / "tiny"
    directory.mkdir()
    sequences = human.proteins["sequence"][list(LOCATIONS)]
    fasta = "".join(f">{accession}\n{sequence}\n" for accession, sequence in sequences.items())
    (directory / "proteins.fasta").write_text(fasta)
    locations = pd.DataFrame(LOCATIONS.items(), columns=["accession", "location"])
    locations.to_csv(directory / "locations.tsv", sep="\t", index=False)
    return Dataset(directory)


def run_command(*arguments):
    """Return the path that the command prints."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return Path(result.stdout.strip())


def read_hit_pairs(path):
    return set(pd.read_parquet(path)[["query", "target"]].itertuples(index=False, name=None))


@pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not installed")
def test_derive_similarity_stores_homolog_hits(dataset):
    path = run_command("derive", "similarity", dataset.directory)
    assert path == SIMILARITY_FILE.find_path(dataset)
    assert read_hit_pairs(path) == HOMOLOG_PAIRS


def test_similarity_command_calls_derive_similarity(dataset, monkeypatch):
    monkeypatch.setitem(
        derive.DERIVED_FILE_WRITERS, "similarity", lambda dataset, _: dataset.directory / "hits"
    )
    assert run_command("similarity", dataset.directory) == dataset.directory / "hits"


@pytest.mark.skipif(not shutil.which("blastp"), reason="BLAST+ is not installed")
def test_derive_blast_stores_hits_and_searched_proteins(dataset):
    path = run_command("derive", "blast", dataset.directory)
    assert path == BLAST_FILE.find_path(dataset)
    assert read_hit_pairs(path) == HOMOLOG_PAIRS | {(each, each) for each in LOCATIONS}


def test_derive_esm_keeps_vectors_of_other_checkpoint(dataset, tmp_path):
    checkpoint = Settings().predictor.checkpoint
    first_path = run_command("derive", "esm", dataset.directory)
    assert first_path == get_vector_file(checkpoint).find_path(dataset)
    first_bytes = first_path.read_bytes()

    # A local directory is another checkpoint, even with the same weights.
    local_checkpoint = tmp_path / "checkpoint"
    shutil.copytree(resolve_language_model(checkpoint).download_files(), local_checkpoint)
    (tmp_path / "local.toml").write_text(f"[predictor]\ncheckpoint = '{local_checkpoint}'\n")
    second_path = run_command(
        "derive", "esm", dataset.directory, "--config", tmp_path / "local.toml"
    )
    assert second_path != first_path
    assert first_path.read_bytes() == first_bytes
    expected_digests = compute_digests(dataset.proteins["sequence"]).tolist()
    for path in (first_path, second_path):
        assert pd.read_parquet(path)["digest"].tolist() == expected_digests
