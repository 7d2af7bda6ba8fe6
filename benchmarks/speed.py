"""Compare each stage's speed with peer libraries, and print a Markdown table.

Usage: make bench [CASES="usual small large string forest svm ..."]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.cases import PEERS, BenchmarkCase, generate_cases
from subloc.storage.cache import CacheEntry

SIZES = ("usual", "small", "large", "string")
PEERS_PYTHON = ".venv-peers/bin/python"
TIMEOUT_FACTOR = 25
"""A peer's timeout as a multiple of subloc's time. Quality references have no timeout."""


def run_implementation(
    case: BenchmarkCase, library: str, temporary_directory: Path, timeout: float | None
) -> CacheEntry | str:
    """Return the output's cache entry, or "failed", or "stopped" after `timeout` seconds."""
    python = sys.executable if library in ("subloc", "scikit-learn") else PEERS_PYTHON
    input_directory, output_directory = (
        temporary_directory / case.size / case.stage,
        temporary_directory / f"{case.size}-{case.stage}-{library}",
    )
    CacheEntry(input_directory).write(case.contents)
    arguments = [
        case.stage,
        library,
        temporary_directory / "warm-up" / case.stage,
        input_directory,
        output_directory,
    ]
    command = [python, "-W", "ignore", "-m", "benchmarks.implementations", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next((line for line in process.stdout if line == "ready\n"), None)
        try:
            return "failed" if process.wait(timeout) else CacheEntry(output_directory)
        except subprocess.TimeoutExpired:
            process.kill()
            return "stopped"


def compare_implementations(case: BenchmarkCase, temporary_directory: Path) -> None:
    subloc_seconds = timeout = None
    for library in ("subloc", *case.peers):
        is_reference = library in ("scikit-learn", "PecanPy") and case.size != "large"
        output = run_implementation(
            case, library, temporary_directory, None if is_reference else timeout
        )
        if isinstance(output, CacheEntry):
            seconds, gigabytes = output.read_matrix("cost")
            subloc_seconds = subloc_seconds or seconds
            timeout = TIMEOUT_FACTOR * max(subloc_seconds, 1)
            quality = case.compute_quality(np.array(output.read_matrix("result")))
            cells = [
                f"{seconds:.2f}",
                f"{gigabytes:.2f}",
                f"{quality:.3f}",
                f"{seconds / subloc_seconds:.1f}×",
            ]
        elif output == "stopped":
            cells = [f"over {timeout:.0f}", "", "", f"over {timeout / subloc_seconds:.0f}×"]
        else:
            cells = [output, "", "", ""]
        print("|", " | ".join([case.stage, case.size, library, *cells]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join([*SIZES, *PEERS])}")
    filters = set(parser.parse_args().only)
    if unknown := filters - {*SIZES, *PEERS}:
        parser.error(f"no such case: {', '.join(unknown)}")
    print("| stage | input | program | seconds | peak GB | MCC | time over subloc's |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for case in generate_cases("warm-up"):
            CacheEntry(Path(temporary_directory, case.size, case.stage)).write(case.contents)
        for size in [size for size in SIZES if size in filters] or SIZES:
            for case in generate_cases(size):
                if case.stage in (filters & set(PEERS) or PEERS):
                    compare_implementations(case, Path(temporary_directory))


if __name__ == "__main__":
    main()
