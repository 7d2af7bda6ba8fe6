import shutil

import pandas as pd
import pytest

from subloc.core.settings import Settings
from subloc.storage.models import BUNDLED_MODEL
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


@pytest.mark.parametrize("name", ["default", "own"])
def test_link_to_unfinished_model_shows_no_other_scores(empty_cli, open_page, join_text, name):
    workspace = Workspace(empty_cli.home)
    assert "may have failed" in join_text(open_page(empty_cli, "The model", model=name).warning)
    with Recorder(workspace, "train", "human", Settings(), ""):
        page = open_page(empty_cli, "The model", model=name)
        assert "A training is running" in join_text(page.warning)
        assert not page.dataframe
        workspace.models.mkdir(exist_ok=True)
        shutil.copy(BUNDLED_MODEL, workspace.models / f"{name}.subloc")
        assert "these are not its scores" in join_text(page.run().warning)
    assert not page.run().warning
    assert page.sidebar.selectbox[0].value == name
    assert page.dataframe


def test_selector_leaves_missing_model(empty_cli, open_page):
    page = open_page(empty_cli, "Predict", model="own", protein="TP53")
    page.sidebar.selectbox[0].set_value("bundled").run()
    assert not page.warning
    assert page.query_params == {"protein": "TP53"}


def test_run_labels_start_with_differing_settings_and_files(empty_cli, open_page):
    for seed, digest in [(0, "aaaaaaaa"), (7, "aaaaaaaa"), (0, "bbbbbbbb")]:
        with Recorder(Workspace(empty_cli.home), "study", "own", Settings(seed=seed), "") as run:
            run.add_rows("inputs", pd.DataFrame({"file": ["go.tsv"], "sha256": [digest]}))
    labels = open_page(empty_cli, "Overview").sidebar.selectbox[0].options
    assert [label.split(" · ")[0] for label in labels] == ["go.tsv bbbbbb", "seed 7", "quick study"]
