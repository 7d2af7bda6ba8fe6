import pandas as pd
import pytest

from subloc.core.errors import InputError
from subloc.core.settings import Settings
from subloc.storage.exports.snapshot import write_snapshot
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


def test_write_snapshot_omits_private_data(workspace, create_recorder, tmp_path):
    with create_recorder():
        pass
    with create_recorder(Settings(dataset="/private/dataset")) as recorder:
        recorder.add_rows("embeddings", pd.DataFrame({"name": ["network"], "cache_key": ["key"]}))
        recorder.add_rows("tasks", pd.DataFrame({"task": ["title"]}))
        recorder.add_rows("filters", pd.DataFrame({"removed": [7]}))
    snapshot = Workspace(tmp_path / "snapshot")
    write_snapshot(workspace, [recorder.run_id], snapshot)
    assert list(snapshot.home.iterdir()) == [snapshot.database]
    runs, reader = list_runs(snapshot), RunReader(snapshot, recorder.run_id)
    assert runs["run_id"].tolist() == [recorder.run_id]
    assert "/private" not in runs["settings"][0]
    assert reader.get_filters()["removed"].tolist() == [7]
    assert (len(reader.get_embeddings()), reader.get_last_task()) == (0, "")


def test_write_snapshot_rejects_unfinished_run(workspace, create_recorder, tmp_path):
    with create_recorder() as recorder, pytest.raises(InputError, match="Only finished runs"):
        write_snapshot(workspace, [recorder.run_id], Workspace(tmp_path / "snapshot"))
