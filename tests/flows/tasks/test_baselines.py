import shutil

import pytest


@pytest.fixture
def score_blast(run_flow, run_narrow_flow, subset_copy):
    """A function that returns the BLAST baseline's row, for a dataset without stored hits."""
    next(subset_copy.glob("derived/blast-*")).unlink()

    def run_baseline():
        baselines = {"methods": ["blast"]}
        run_narrow_flow("baselines", features=["network"], baselines=baselines, class_cap=15)
        return run_flow.reader.get_baselines().iloc[-1]

    return run_baseline


def test_blast_without_program_records_install_hint(score_blast, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Not run. Install BLAST+" in score_blast()["note"]


@pytest.mark.skipif(not shutil.which("blastp"), reason="BLAST+ is not installed")
def test_blast_without_stored_hits_runs_search(score_blast):
    assert 0 < score_blast()["coverage"] < 1
