import shutil

import pandas as pd
import pytest

from subloc.storage import database
from subloc.storage.inbox import enqueue_batch, list_pending_batches
from subloc.storage.run_reader import RunReader

FILTERS = pd.DataFrame({"run_id": ["r"], "removed": [1]})
NETWORK_TASK = "Embed the network (node2vec)"


def build_task_rows(run_id, task, cache_key):
    return pd.DataFrame({"run_id": [run_id], "task": [task], "cache_key": [cache_key]})


def write_version_2_batch(workspace, name, task, cache_key):
    batch = workspace.inbox / f"{name}.batch"
    batch.mkdir(parents=True)
    build_task_rows("old", task, cache_key).to_parquet(batch / "tasks.parquet")


def test_committed_batch_is_not_inserted_twice(workspace, tmp_path):
    enqueue_batch(workspace, {"filters": FILTERS}, "r")
    shutil.copytree(workspace.inbox, tmp_path / "backup")
    database.commit_inbox(workspace, 1)
    shutil.copytree(tmp_path / "backup", workspace.inbox, dirs_exist_ok=True)
    database.commit_inbox(workspace, 1)
    assert len(RunReader(workspace, "r").get_filters()) == 1
    assert not list_pending_batches(workspace)


def test_partial_batch_is_never_pending(workspace):
    class FailingTable:
        def to_parquet(self, path, index):
            assert path.with_name("filters.parquet").exists()
            assert not list_pending_batches(workspace)
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        enqueue_batch(workspace, {"filters": FILTERS, "tasks": FailingTable()}, "r")
    assert not list(workspace.inbox.iterdir())


def test_old_batch_gets_embeddings_in_migrated_database(workspace):
    write_version_2_batch(workspace, "old.1", NETWORK_TASK, "first")
    database.commit_inbox(workspace, 1)
    write_version_2_batch(workspace, "old.2", NETWORK_TASK, "second")
    write_version_2_batch(workspace, "old.3", "Describe the proteome", "third")
    database.commit_inbox(workspace, 1)
    reader = RunReader(workspace, "old")
    assert reader.get_embeddings().to_numpy().tolist() == [
        ["network", "second"],
        ["sequence", "third"],
    ]
    tasks = database.run_query(workspace, "SELECT cache_key FROM tasks ORDER BY rowid")
    assert tasks["cache_key"].tolist() == ["first", "second", "third"]


def test_current_batch_gets_no_embeddings_from_task_titles(workspace):
    enqueue_batch(workspace, {"tasks": build_task_rows("new", NETWORK_TASK, "key")}, "new")
    database.commit_inbox(workspace, 1)
    reader = RunReader(workspace, "new")
    assert reader.get_last_task() == NETWORK_TASK
    assert reader.get_embeddings().empty
