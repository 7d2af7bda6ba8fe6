import subprocess
import sys

import pytest

from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs

WRITER_SCRIPT = """
import os, signal, sys, pandas as pd
from pathlib import Path
from subloc.core.settings import Settings
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace
home, batch_count, *options = sys.argv[1:]
with Recorder(Workspace(Path(home)), "study", "d", Settings(), "") as recorder:
    for index in range(int(batch_count)):
        recorder.add_rows("filters", pd.DataFrame({"position": [index], "removed": [index]}))
        recorder.flush()
    if "--kill" in options:
        os.kill(os.getpid(), signal.SIGKILL)
"""


def test_concurrent_recorders_with_polling_reader(workspace):
    command = [sys.executable, "-c", WRITER_SCRIPT, workspace.home, "20"]
    writers = [subprocess.Popen(command) for _ in range(2)]
    statuses = set()
    while any(writer.poll() is None for writer in writers):
        statuses |= set(list_runs(workspace)["status"])
    assert [writer.returncode for writer in writers] == [0, 0]
    assert "interrupted" not in statuses
    runs = list_runs(workspace)
    assert runs["status"].tolist() == ["finished"] * 2
    for run_id in runs["run_id"]:
        assert RunReader(workspace, run_id).get_filters()["removed"].tolist() == list(range(20))


def test_status_of_killed_process_is_interrupted(workspace, create_recorder):
    command = [sys.executable, "-c", WRITER_SCRIPT, workspace.home, "1", "--kill"]
    subprocess.run(command, check=False)
    with create_recorder():
        assert list_runs(workspace)["status"].tolist() == ["running", "interrupted"]


@pytest.mark.parametrize(
    ("error_type", "expected_status"), [(ValueError, "failed"), (KeyboardInterrupt, "interrupted")]
)
def test_status_after_exception(workspace, create_recorder, error_type, expected_status):
    with pytest.raises(error_type, match="reason"), create_recorder():
        raise error_type("reason")
    run = list_runs(workspace).iloc[0]
    assert (run["status"], run["message"]) == (expected_status, "reason")
