import pandas as pd
import pytest

from subloc.core.errors import InputError, StorageError
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import delete_runs, find_run, list_runs, prune_cache


def test_missing_workspace_is_empty_and_not_created(workspace):
    assert list_runs(workspace).empty
    with pytest.raises(InputError, match="Run `subloc run` first"):
        find_run(workspace, "results")
    assert not workspace.home.exists()


def test_find_run_rejects_unknown_id(workspace):
    with pytest.raises(InputError, match="no run 'x'"):
        find_run(workspace, "results", "x")


def test_active_run_blocks_delete_and_prune(workspace, create_recorder):
    with create_recorder() as recorder:
        with pytest.raises(StorageError, match="while it is running"):
            delete_runs(workspace, [recorder.run_id])
        with pytest.raises(StorageError, match="while a run is using it"):
            prune_cache(workspace, include_used=False)


def test_delete_runs_deletes_embeddings(workspace, create_recorder):
    with create_recorder() as recorder:
        recorder.add_rows("embeddings", pd.DataFrame({"name": ["network"], "cache_key": ["key"]}))
    reader = RunReader(workspace, recorder.run_id)
    assert len(reader.get_embeddings()) == 1
    delete_runs(workspace, [recorder.run_id])
    assert reader.get_embeddings().empty
