"""Running an external aligner, such as MMseqs2 or BLAST+, on two sets of sequences."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from subloc.core.errors import ProcessError
from subloc.core.formats.sequences import format_numbered_fasta

QUERY_FILE, TARGET_FILE, HIT_FILE = "queries", "targets", "hits"
MAX_ERROR_CHARACTERS = 500


def run_aligner(
    commands: Sequence[Sequence[str]], queries: pd.Series, targets: pd.Series, columns: list[str]
) -> pd.DataFrame:
    """Run `commands` in a temporary directory and return the hits, without self-hits.

    Args:
        commands: Argument lists, run in order. They read the FASTA files `QUERY_FILE` and
            `TARGET_FILE`, and write `HIT_FILE` as tab-separated values without a header.
        queries: Sequences, indexed by accession.
        targets: Sequences, indexed by accession.
        columns: Names for the columns of `HIT_FILE`. They must include `query` and `target`,
            which hold accessions in the result.

    Raises:
        ProcessError: A command exits with a nonzero status.
    """
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, QUERY_FILE).write_text(format_numbered_fasta(queries))
        Path(directory, TARGET_FILE).write_text(format_numbered_fasta(targets))
        for command in commands:
            _run_command(command, directory)
        hits = pd.read_csv(Path(directory, HIT_FILE), sep="\t", names=columns)
    hits["query"] = queries.index[hits["query"].astype(int)]
    hits["target"] = targets.index[hits["target"].astype(int)]
    return hits[hits["query"] != hits["target"]]


def _run_command(command: Sequence[str], directory: str) -> None:
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if process.returncode:
        output = (process.stdout + process.stderr)[-MAX_ERROR_CHARACTERS:].strip()
        raise ProcessError(f"{command[0]} failed with exit status {process.returncode}: {output}")
