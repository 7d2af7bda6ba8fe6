import shutil
import subprocess

import pandas as pd
import pytest

from subloc.core.alignment.blast import read_stored_blast_hits, run_blast
from subloc.core.baselines.label_transfer import (
    predict_by_best_hit,
)
from subloc.core.errors import MissingDependencyError
from subloc.core.evaluation.benchmark import build_benchmark
from subloc.core.settings import BenchmarkSettings


@pytest.fixture(scope="module")
def labels(human, similarity_hits):
    return build_benchmark(human, similarity_hits, BenchmarkSettings()).labels


def test_stored_hits_cover_only_benchmark(human, labels):
    assert read_stored_blast_hits(human, labels.index.to_series()) is not None
    assert read_stored_blast_hits(human, pd.Series(["P04637"])) is None  # it has several locations


@pytest.mark.skipif(not shutil.which("blastp"), reason="BLAST+ is not installed")
@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_best_hit_matches_direct_blastp(human, labels, tmp_path, protocol):
    sample = labels.sample(120, random_state=1).sort_index()
    cohort = pd.DataFrame({"accession": sample.index, "label": pd.factorize(sample)[0]})
    cohort["fold"] = cohort.index % 3
    sequences = human.proteins["sequence"][sample.index]
    (tmp_path / "all").write_text("".join(f">x{name}\n{s}\n" for name, s in sequences.items()))
    subprocess.run(["makeblastdb", "-in", "all", "-dbtype", "prot"], cwd=tmp_path, check=True)
    command = "blastp -query all -db all -outfmt 6 -evalue 0.001 -dbsize 5000000"
    output = subprocess.check_output(command.split(), cwd=tmp_path, text=True)
    rows = cohort.set_index("x" + cohort["accession"])
    best = {}
    for line in output.splitlines():
        query, target, *_, bits = line.split("\t")
        if query != target and (protocol == "paper" or rows["fold"][query] != rows["fold"][target]):
            best[query] = min(best.get(query, (0, "")), (-float(bits), target))
    expected = [rows["label"][best[name][1]] if name in best else -1 for name in rows.index]
    assert 10 < len(best) < 110
    stored = read_stored_blast_hits(human, cohort["accession"])
    assert predict_by_best_hit(cohort, stored, protocol).tolist() == expected
    searched = run_blast(sequences, sequences)
    assert predict_by_best_hit(cohort, searched, protocol).tolist() == expected


def test_run_blast_not_installed(monkeypatch):
    monkeypatch.setenv("PATH", "")
    sequences = pd.Series({"A": "MKV"})
    with pytest.raises(MissingDependencyError, match=r"Install BLAST\+"):
        run_blast(sequences, sequences)
