"""Flows that refer to the workspace's datasets and models by name."""

import shutil

import pytest

from subloc.core.errors import InputError
from subloc.storage.models import find_model, list_models
from subloc.storage.workspace import Workspace


def test_training_on_named_dataset_keeps_replaced_model(run_flow, subset_copy, capfd):
    workspace = Workspace.from_environment()
    shutil.copytree(subset_copy, workspace.datasets / "mine")
    (workspace.datasets / "mine" / "dataset.toml").write_text('name = "mine"')
    with pytest.raises(InputError, match="named datasets are: human, mine"):
        run_flow("train", dataset="missing")
    for _ in range(2):
        run_flow("train", {"name": "own"})
    assert "replaced" not in capfd.readouterr().err
    run_flow("train", {"name": "own"}, dataset="mine")
    assert "The replaced model is kept under the name own.v1." in capfd.readouterr().err
    assert set(list_models(workspace)) == {"bundled", "own", "own.v1"}
    assert find_model("own").metadata.dataset == "mine"
    assert find_model("own.v1").metadata.dataset == "own"
    assert len(find_model("own.v1").get_atlas())
