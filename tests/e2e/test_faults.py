"""Recovery from killed processes, resource limits and deleted runs."""

import random
import re
import resource
import shutil
import signal
import subprocess
import time
import zlib

import pandas as pd
import pytest

from subloc.core.errors import SublocError
from subloc.core.settings import Settings
from subloc.flows.servers.services import end_killed_flow_runs
from subloc.storage import database
from subloc.storage.flow_runs import list_flow_runs, request_cancellation
from subloc.storage.recorder import Recorder
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import delete_runs, list_runs, prune_cache
from subloc.storage.workspace import Workspace


def run_with_resource_limit(cli, resource_id, limit, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with cli.start(*arguments, **pipes) as process:
        resource.prlimit(process.pid, resource_id, (limit, limit))
        return process.communicate()[1], process.returncode


def read_scores(workspace, run_id):
    return RunReader(workspace, run_id).get_score_table(include_all=True).reset_index(drop=True)


def assert_killed_flow_runs_are_ended(workspace):
    from prefect import get_client

    records = list_flow_runs(workspace)
    end_killed_flow_runs(workspace)
    with get_client(sync_client=True) as client:
        states = [client.read_flow_run(record.flow_run_id).state.name for record in records]
    assert (states, list_flow_runs(workspace)) == (["Crashed"] * 2, [])


def test_killed_study_resumes_with_equal_results(
    prefect_server, study_cli_copy, small_config, run_flow
):
    workspace, generator = Workspace(study_cli_copy.home), random.Random(0)
    [first_run_id] = list_runs(workspace)["run_id"]
    expected = read_scores(workspace, first_run_id)
    for entry in generator.sample(sorted(workspace.cache.glob("score_counts-*")), 20):
        shutil.rmtree(entry)
    study_cli_copy.env["PREFECT_API_URL"] = prefect_server
    for line_count in sorted(generator.sample(range(5, 60), 2)):
        with study_cli_copy.start("run", "--config", small_config, stderr=subprocess.PIPE) as run:
            for _ in range(line_count):
                run.stderr.readline()
            time.sleep(generator.random() / 5)
            run.kill()
        assert list_runs(workspace)["status"][0] == "interrupted"
        pd.testing.assert_frame_equal(read_scores(workspace, first_run_id), expected)
    assert_killed_flow_runs_are_ended(workspace)
    assert set(run_flow()) <= {"score_counts"}
    pd.testing.assert_frame_equal(read_scores(workspace, run_flow.run_id), expected)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGHUP, None])
def test_signal_or_request_cancels_flow_run_and_queued_tasks(
    prefect_server, study_cli_copy, small_config, signal_number
):
    from prefect import get_client

    workspace = Workspace(study_cli_copy.home)
    for entry in workspace.cache.glob("score_counts-*"):
        shutil.rmtree(entry)
    config = small_config.with_name("one-thread.toml")
    config.write_text(f"threads = 1\n{small_config.read_text()}")
    study_cli_copy.env["PREFECT_API_URL"] = prefect_server
    with study_cli_copy.start("run", "--config", config, stderr=subprocess.PIPE, text=True) as run:
        computed_lines = (line for line in run.stderr if re.match(r"\[\d+/\d+\].* s\)", line))
        task_count = int(next(computed_lines).partition("]")[0].partition("/")[2])
        [record] = list_flow_runs(workspace)
        if signal_number:
            run.send_signal(signal_number)
        else:
            request_cancellation(workspace, record.flow_run_id)
        assert "Traceback" not in run.stderr.read()
    assert (run.returncode, list_runs(workspace)["status"][0]) == (130, "interrupted")
    assert len(list(workspace.cache.glob("score_counts-*"))) < task_count
    assert not list_flow_runs(workspace)
    with get_client(sync_client=True) as client:
        assert client.read_flow_run(record.flow_run_id).state.is_cancelled()


def test_full_disk_prints_error_and_keeps_earlier_runs(
    prefect_server, study_cli_copy, small_config
):
    workspace = Workspace(study_cli_copy.home)
    [first_run_id] = list_runs(workspace)["run_id"]
    expected = read_scores(workspace, first_run_id)
    study_cli_copy.env["PREFECT_API_URL"] = prefect_server
    arguments = "run", "--config", small_config
    stderr, exit_code = run_with_resource_limit(
        study_cli_copy, resource.RLIMIT_FSIZE, 60_000, *arguments
    )
    assert (exit_code, "Traceback" in stderr) == (1, False), stderr
    assert stderr.splitlines()[-1].startswith("subloc: ")
    assert list_runs(workspace)["status"][0] in ("failed", "interrupted")
    pd.testing.assert_frame_equal(read_scores(workspace, first_run_id), expected)


@pytest.mark.parametrize("arguments", [["predict"], ["import", "new", "--labels"]])
def test_gzip_bomb_is_rejected_within_memory_limit(empty_cli, tmp_path, monkeypatch, arguments):
    compressor = zlib.compressobj(wbits=31)
    member = compressor.compress(b"A" * 10_000_000) + compressor.flush()
    (tmp_path / "bomb.tsv.gz").write_bytes(member * 2000)  # 20 GB
    monkeypatch.chdir(tmp_path)
    empty_cli.env["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # other allocators reserve extra memory
    stderr, exit_code = run_with_resource_limit(
        empty_cli, resource.RLIMIT_DATA, 900_000_000, *arguments, "bomb.tsv.gz"
    )
    assert (exit_code, stderr.count("\n"), "over the limit" in stderr) == (1, 1, True), stderr


def test_delete_removes_rows_and_prune_removes_unused_entries(study_cli_copy):
    workspace = Workspace(study_cli_copy.home)
    [first_run_id] = list_runs(workspace)["run_id"]
    used_entry = next(workspace.cache.glob("embed_network-*"))
    with Recorder(workspace, "study", "other", Settings(), "") as recorder:
        recorder.add_rows("tasks", pd.DataFrame({"cache_key": [used_entry.name]}))
        with pytest.raises(SublocError, match="while a run is using it"):
            prune_cache(workspace, include_used=False)
        with pytest.raises(SublocError, match="while it is running"):
            delete_runs(workspace, [recorder.run_id])
    assert prune_cache(workspace, include_used=False) == 0
    assert study_cli_copy("delete", first_run_id).returncode == 0
    with database.open_reader(workspace) as connection:
        columns = "SELECT table_name FROM duckdb_columns() WHERE column_name = 'run_id'"
        for (table,) in connection.execute(columns).fetchall():
            assert set(connection.execute(f"FROM {table}").df()["run_id"]) <= {recorder.run_id}
    assert list_runs(workspace)["run_id"].tolist() == [recorder.run_id]
    assert "Freed" in study_cli_copy("prune").stderr
    assert {entry.name for entry in workspace.cache.iterdir()} == {used_entry.name, "prefect"}
