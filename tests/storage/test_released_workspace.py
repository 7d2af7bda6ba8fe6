"""Compatibility with the workspaces that released versions wrote.

- workspace-1.zip (subloc 0.1.0, schema 1) has a study, and a pending batch in its inbox.
- workspace-2.zip (0.2.0, schema 2) has a study, and a dataset and a model named `small`.
- workspace-0.3.0.zip (Python 3.11, schema 2) also has a cache, and the output of that version.
"""

import io
import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.features.sequence_vectors import list_new_sequences
from subloc.core.queries.reader import QueryReader
from subloc.core.settings import Settings
from subloc.storage import database
from subloc.storage.exports.run import export_run
from subloc.storage.models import find_model
from subloc.storage.paper_model import StoredPaperModel
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import find_run, list_runs
from subloc.storage.schema import SCHEMA_VERSION
from subloc.storage.workspace import Workspace

STUDY_EMBEDDINGS = [
    ("study", "functional-paper", "embed_terms"),
    ("study", "functional-strict", "embed_terms"),
    ("study", "network", "embed_network"),
]
TRAINING_EMBEDDINGS = [
    ("train", "network", "embed_network"),
    ("train", "sequence", "describe_proteome"),
]
REWORDED_NOTES = {
    "this answer rests on nothing specific to it": "nothing specific to it supports this",
    "an end differs, and that changes what the sequence says": (
        "a terminus differs, which changes the sequence-only prediction"
    ),
}


@pytest.fixture
def unpack_workspace(workspace, tmp_path):
    """A function that unpacks workspace-`version`.zip as `workspace`."""

    def unpack_version(version):
        directory = tmp_path / "archive"
        shutil.unpack_archive(Path(__file__).with_name(f"workspace-{version}.zip"), directory)
        (directory / "workspace" if version == "0.3.0" else directory).rename(workspace.home)

    return unpack_version


@pytest.fixture
def expected_directory(empty_cli, tmp_path):
    """The output of 0.3.0. Its workspace becomes that of `empty_cli`."""
    shutil.unpack_archive(Path(__file__).with_name("workspace-0.3.0.zip"), tmp_path)
    (tmp_path / "workspace").rename(empty_cli.home)
    return tmp_path / "expected"


def read_tables(workspace):
    with database.open_reader(workspace) as connection:
        tables = connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()
        return {name: connection.execute(f"FROM {name}").fetchall() for (name,) in tables}


def update_dataset_path(workspace):
    """Point every run at the unpacked dataset, without migrating the database."""
    patch = json.dumps({"dataset": str(workspace.datasets / "small")})
    with duckdb.connect(workspace.database) as connection:
        connection.execute("UPDATE runs SET settings = json_merge_patch(settings, ?)", [patch])


@pytest.mark.parametrize(
    ("version", "schema_version", "changed_tables"),
    [("1", 1, {"meta", "batches", "left_out"}), ("2", 2, {"meta"}), ("0.3.0", 2, {"meta"})],
)
def test_migration_preserves_rows(
    workspace, unpack_workspace, version, schema_version, changed_tables
):
    unpack_workspace(version)
    original_bytes, before = workspace.database.read_bytes(), read_tables(workspace)
    assert before["meta"] == [(schema_version,)]
    assert workspace.database.read_bytes() == original_bytes
    with database.open_writer(workspace):
        pass
    after = read_tables(workspace)
    assert after["meta"] == [(SCHEMA_VERSION,)]
    assert sorted(after.pop("embeddings")) == sorted(before["embeddings"])
    assert {name for name in after if after[name] != before[name]} == changed_tables


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("1", STUDY_EMBEDDINGS),
        ("2", [("study", "network", "embed_network")]),
        ("0.3.0", STUDY_EMBEDDINGS + TRAINING_EMBEDDINGS),
    ],
)
def test_migration_fills_embeddings(workspace, unpack_workspace, version, expected):
    unpack_workspace(version)
    with database.open_writer(workspace) as connection:
        rows = connection.execute(
            """SELECT flow, name, split_part(cache_key, '-', 1)
               FROM embeddings JOIN runs USING (run_id) ORDER BY ALL"""
        ).fetchall()
    assert rows == expected


def test_read_only_workspace_is_not_migrated(workspace, unpack_workspace, monkeypatch):
    unpack_workspace("1")
    original_bytes = workspace.database.read_bytes()
    workspace.database.chmod(0o444)
    monkeypatch.setattr(database.os, "access", lambda path, mode: False)  # root ignores the mode
    reader = RunReader(workspace, find_run(workspace, "results")["run_id"])
    assert (len(reader.get_embeddings()), len(reader.get_baselines())) == (3, 0)
    assert workspace.database.read_bytes() == original_bytes


def test_version_1_paper_model_predicts(workspace, unpack_workspace):
    unpack_workspace("1")
    assert read_tables(workspace)["baselines"] == []
    model = StoredPaperModel.from_workspace(workspace, None)
    assert read_tables(workspace)["meta"] == [(SCHEMA_VERSION,)]
    [table] = model.predict_batches(QueryReader(model).read_object("TOMM20").queries)
    assert table["locations"][0] == ("Mitochondrion",)
    assert "optimistic" in table["note"][0]
    assert len(model.run.get_score_table(include_all=True)) == 64


def test_version_2_run_and_dataset_are_complete(workspace, unpack_workspace):
    unpack_workspace("2")
    reader = RunReader(workspace, find_run(workspace, "scores")["run_id"])
    tables = reader.get_results(), reader.get_baselines(), reader.get_audit()
    assert list(map(len, tables)) == [3, 3, 3]
    dataset = Dataset(workspace.datasets / "small")
    assert (len(dataset.labels), len(dataset.edges()), dataset.features.shape) == (24, 24, (25, 1))


def test_version_2_model_reproduces_stored_probabilities(workspace, unpack_workspace):
    unpack_workspace("2")
    model = find_model("small", workspace)
    protein = model.inference.prepare_known_protein("Q15388", sequence_only=False)
    expected = model.get_atlas().loc["Q15388", model.classes].tolist()
    assert model.inference.compute_probabilities(protein)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "expected_file"),
    [
        (["results", "--all"], "results.tsv"),
        (["predict", "accessions.txt", "--model", "paper"], "paper.tsv"),
        (["predict", "accessions.txt", "--model", "small"], "known.tsv"),
        (["predict", "queries.fasta", "--model", "small"], "sequences.tsv"),
    ],
)
def test_output_equals_release(
    empty_cli, expected_directory, monkeypatch, arguments, expected_file
):
    monkeypatch.chdir(expected_directory)
    process = empty_cli(*arguments)
    assert process.returncode == 0, process.stderr
    actual = pd.read_csv(io.StringIO(process.stdout), sep="\t")
    expected = pd.read_csv(expected_file, sep="\t")
    actual = actual.drop(columns="taxon", errors="ignore")  # added after the release
    expected = expected.replace(REWORDED_NOTES, regex=True)
    pd.testing.assert_frame_equal(actual, expected, atol=2e-3)


def test_export_equals_release(empty_cli, expected_directory, tmp_path):
    update_dataset_path(Workspace(empty_cli.home))
    actual, expected = tmp_path / "export", expected_directory / "export"
    process = empty_cli("export", actual)
    assert process.returncode == 0, process.stderr
    expected_names = {path.name for path in expected.iterdir()}
    # The archive omits sequences.fasta, which repeats its dataset.
    assert {path.name for path in actual.iterdir()} == expected_names | {"sequences.fasta"}
    assert (actual / "proteins.tsv").read_text() == (expected / "proteins.tsv").read_text()
    for name in expected_names - {"proteins.tsv"}:
        pd.testing.assert_frame_equal(
            pd.read_parquet(actual / name), pd.read_parquet(expected / name), check_exact=True
        )


def test_export_of_training_run_has_sequence_vectors(workspace, unpack_workspace, tmp_path):
    unpack_workspace("0.3.0")
    update_dataset_path(workspace)
    run = list_runs(workspace).query("flow == 'train'").iloc[0]
    export_run(RunReader(workspace, run["run_id"]), run, tmp_path / "export")
    vectors = pd.read_parquet(tmp_path / "export" / "sequence.parquet")
    assert (len(vectors), vectors.columns[:2].tolist()) == (244, ["accession", "sequence 1"])


def test_dataset_is_complete(workspace, unpack_workspace):
    unpack_workspace("0.3.0")
    dataset = Dataset(workspace.datasets / "small")
    sizes = len(dataset.proteins), len(dataset.labels), len(dataset.terms), len(dataset.edges())
    assert sizes == (244, 247, 3742, 352)
    assert list_new_sequences(dataset, Settings().predictor.checkpoint).empty
