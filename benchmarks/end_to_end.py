"""Time a preset through the command line: first scores, completion, and a second, cached run.

Usage: SUBLOC_HOME=<an empty directory> python -m benchmarks.end_to_end quick|full
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

from subloc.storage import database
from subloc.storage.workspace import Workspace

SUBLOC_COMMAND = [sys.executable, "-P", "-m", "subloc.flows.cli.main"]


def query_scalar(sql: str) -> float:
    with database.open_reader(Workspace.from_environment()) as connection:
        return connection.execute(sql).fetchall()[0][0]


def measure_command(*arguments: str) -> str:
    """Return a report of the command's wall time and the peak memory of its process tree."""
    start_time, peak_bytes, first_score_seconds = time.monotonic(), 0, None
    initial_result_count = query_scalar("SELECT count(*) FROM results")
    command = psutil.Popen([*SUBLOC_COMMAND, *arguments], stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if command.wait(1):
                sys.exit("The command failed.")
            break
        with suppress(psutil.NoSuchProcess):
            process_tree = [command, *command.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(process.memory_info().rss for process in process_tree))
        if (
            first_score_seconds is None
            and query_scalar("SELECT count(*) FROM results") > initial_result_count
        ):
            first_score_seconds = time.monotonic() - start_time
    report = f"subloc {' '.join(arguments)}: {time.monotonic() - start_time:.1f} s"
    report += f", {peak_bytes / 1e9:.2f} GB" if peak_bytes else ""
    return report + (
        f", first scores after {first_score_seconds:.0f} s" if first_score_seconds else ""
    )


if __name__ == "__main__":
    run_arguments = ("run", "--preset", sys.argv[1])
    print(measure_command(*run_arguments), flush=True)
    print(
        f"In tasks: {query_scalar('SELECT sum(seconds) FROM tasks'):.0f} s over all threads",
        flush=True,
    )
    for arguments in (run_arguments, ["--help"], ["results"], ["predict", "TP53"]):
        print(measure_command(*arguments), flush=True)
