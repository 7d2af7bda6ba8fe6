import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pandas as pd
import pytest

from subloc.core.errors import StorageError
from subloc.storage import database
from subloc.storage.database import DatabaseBusyError
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import find_run, list_runs


@contextmanager
def connect_from_other_process(workspace, read_only):
    script = (
        f"import duckdb, sys; connection = duckdb.connect(sys.argv[1], read_only={read_only});"
        "print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", script, workspace.database]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield


@pytest.fixture
def finished_run(create_recorder):
    with create_recorder() as recorder:
        return recorder.run_id


@pytest.mark.usefixtures("finished_run")
@pytest.mark.parametrize("read_only", [True, False])
def test_commit_inbox_is_deferred_while_locked(workspace, create_recorder, read_only, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.1)
    with connect_from_other_process(workspace, read_only):
        with create_recorder() as recorder:
            recorder.add_rows("filters", pd.DataFrame({"position": [1], "removed": [7]}))
        assert not recorder.is_committed
        with pytest.raises(DatabaseBusyError, match="Another program"):  # not an older run
            find_run(workspace, "results")
    assert list_runs(workspace)["status"].tolist() == ["finished"] * 2
    assert RunReader(workspace, recorder.run_id).get_filters()["removed"].tolist() == [7]


@pytest.mark.usefixtures("finished_run")
def test_open_reader_is_busy_with_writer_in_same_process(workspace):
    with (
        duckdb.connect(workspace.database),
        pytest.raises(DatabaseBusyError),
        database.open_reader(workspace, timeout=0),
    ):
        pass


@pytest.mark.usefixtures("finished_run")
def test_open_reader_rejects_writes(workspace):
    with database.open_reader(workspace) as connection:
        with pytest.raises(duckdb.Error, match="read-only"):
            connection.execute("DELETE FROM runs")
        assert connection.execute("SELECT count(*) FROM runs").fetchall() == [(1,)]


def test_open_reader_rejects_corrupt_file(workspace):
    workspace.home.mkdir()
    workspace.database.write_bytes(b"not a database" * 1000)
    with pytest.raises(StorageError, match="truncated or corrupt"), database.open_reader(workspace):
        pass


@pytest.mark.parametrize("fraction", [0, 0.001, 0.1, 0.5, 0.9])
def test_truncated_database_raises_and_is_unchanged(workspace, create_recorder, fraction):
    with create_recorder() as recorder:
        accessions = pd.util.hash_array(pd.RangeIndex(150_000).to_numpy()).astype(str)
        recorder.add_rows("proteins", pd.DataFrame({"accession": accessions}))
    content = workspace.database.read_bytes()
    workspace.database.write_bytes(truncated := content[: int(fraction * len(content))])
    for open_connection in (database.open_reader, database.open_writer):
        with (
            pytest.raises(StorageError, match=r"subloc\.duckdb is truncated"),
            open_connection(workspace),
        ):
            pass
    assert workspace.database.read_bytes() == truncated


def test_database_opens_after_checkpoint_frees_blocks(workspace, finished_run):
    with database.open_writer(workspace) as connection:
        connection.execute("INSERT INTO proteins (accession) SELECT hash(range) FROM range(300000)")
    for _ in range(3):
        with database.open_writer(workspace) as connection:
            connection.execute("DELETE FROM proteins")
            connection.execute("UPDATE meta SET schema_version = schema_version")
        assert list_runs(workspace)["run_id"].tolist() == [finished_run]
