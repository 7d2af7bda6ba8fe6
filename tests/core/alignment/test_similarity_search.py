import shutil

import pandas as pd
import pytest

from subloc.core.alignment.families import assign_families, select_non_redundant
from subloc.core.alignment.mmseqs import SIMILARITY_FILE, compute_similarity, run_mmseqs
from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import SublocError
from subloc.core.importers.settings import ImportSettings
from subloc.core.settings import BenchmarkSettings
from subloc.storage.datasets import import_files

SEQUENCES = pd.Series({"a": "A" * 9, "b": "C" * 8, "c": "D" * 7, "d": "E" * 6, "e": "E" * 6})
HITS = pd.DataFrame(
    [("b", "a", 0.9, 1.0, 0.9), ("b", "c", 0.9, 0.9, 1.0), ("c", "d", 0.9, 0.3, 0.4)],
    columns=["query", "target", "identity", "query_coverage", "target_coverage"],
)


def test_select_non_redundant_is_greedy():
    assert select_non_redundant(SEQUENCES, HITS, 0.7).tolist() == [True, False, True, True, False]


def test_assign_families_is_transitive():
    assert assign_families(SEQUENCES, HITS, BenchmarkSettings()).tolist() == [0, 0, 0, 1, 1]


def test_similarity_file_path_depends_on_sequences(human):
    sequences = human.proteins["sequence"]
    modified = sequences.mask(sequences.index == "P04637", "MK")
    assert (human.directory / SIMILARITY_FILE.get_relative_path(sequences)).exists()
    assert not (human.directory / SIMILARITY_FILE.get_relative_path(modified)).exists()


def test_compute_similarity_without_mmseqs_names_package(subset_copy, monkeypatch):
    with (subset_copy / "proteins.fasta").open("a") as file:
        file.write(">new\nMKVLA\n")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SublocError, match="apt install mmseqs2"):
        compute_similarity(Dataset(subset_copy), threads=1)


def test_compute_similarity_searches_only_new_sequences(subset_directory, tmp_path, monkeypatch):
    base = Dataset(subset_directory)
    sequences = base.proteins["sequence"][:300]
    fasta = "".join(f">{accession}\n{sequence}\n" for accession, sequence in sequences.items())
    (tmp_path / "a.fa").write_text(f"{fasta}>NEW\n{sequences.iloc[0][5:]}\n")
    settings = ImportSettings(base=str(subset_directory), sequences=str(tmp_path / "a.fa"))
    import_files(tmp_path / "new", settings)
    searched_accessions = []

    def run_fake_search(queries, targets, threads):
        searched_accessions.extend(queries.index)
        hit = ["NEW", sequences.index[0], 1.0, 1.0, 0.9, 500]
        return pd.DataFrame([hit], columns=compute_similarity(base, threads=1).columns)

    monkeypatch.setattr(f"{run_mmseqs.__module__}.run_mmseqs", run_fake_search)
    hits = compute_similarity(Dataset(tmp_path / "new"), threads=1).set_index(["query", "target"])
    assert searched_accessions == ["NEW"]
    assert len(hits) > 100
    assert hits.loc[(sequences.index[0], "NEW"), "query_coverage"] == 0.9


@pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not installed")
def test_run_mmseqs_reproduces_bundled_hits(human, similarity_hits):
    sequences = human.proteins["sequence"]
    sample = sequences.sample(40, random_state=1)
    expected = similarity_hits[similarity_hits["query"].isin(sample.index)].reset_index(drop=True)
    assert len(expected) > 500
    pd.testing.assert_frame_equal(run_mmseqs(sample, sequences, threads=2), expected)
