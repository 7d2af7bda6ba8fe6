import sys

import pandas as pd
import pytest

from subloc.core.alignment.aligner import run_aligner
from subloc.core.errors import ProcessError

QUERIES = pd.Series({"A": "MKV", "B": "MLL"})
TARGETS = pd.Series({"B": "MLL", "C": "MRR"})


def run_script(script):
    command = [sys.executable, "-c", script]
    return run_aligner([command], QUERIES, TARGETS, ["query", "target", "bits"])


@pytest.mark.parametrize(
    ("output", "expected"),
    [("0\t1\t5\n1\t0\t9\n1\t1\t7\n", [["A", "C", 5], ["B", "C", 7]]), ("", [])],
    ids=["hits", "no-hits"],
)
def test_run_aligner_maps_indices_and_drops_self_hits(output, expected):
    hits = run_script(f"import pathlib; pathlib.Path('hits').write_text({output!r})")
    assert hits.to_numpy().tolist() == expected


def test_run_aligner_nonzero_exit_status():
    with pytest.raises(ProcessError, match="exit status 1: out of memory"):
        run_script("raise SystemExit('out of memory')")
