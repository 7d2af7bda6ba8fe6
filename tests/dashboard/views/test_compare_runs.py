import pandas as pd
import pytest

from subloc.core.settings import Settings
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


def test_comparison_shows_score_and_setting_differences(
    study_cli_copy, open_page, expand_tables, join_text
):
    assert "only one run" in join_text(open_page(study_cli_copy, "Compare runs").info)
    row = {"protocol": "strict", "features": "combined", "classifier": "forest", "selected": True}
    with Recorder(
        Workspace(study_cli_copy.home), "study", "other", Settings(seed=7), ""
    ) as recorder:
        recorder.add_rows("results", pd.DataFrame([row | {"mcc": 0.25, "n_features": 1}]))
    page = expand_tables(open_page(study_cli_copy, "Compare runs"))
    scores, changes = (table.value.set_index(table.value.columns[0]) for table in page.dataframe)
    forest = scores.loc["Random forest, combined"]
    assert forest["difference"] == pytest.approx(0.25 - forest["other run"])
    assert changes.loc["seed"].tolist() == ["7", "0"]
    assert "differ in their proteins" in join_text(page.warning)


@pytest.mark.parametrize("strict_folds", [[0, 1], [1, 0]])
def test_fold_warning_ignores_protocol_that_one_run_lacks(
    empty_cli, open_page, join_text, strict_folds
):
    proteins = pd.DataFrame({"accession": ["A", "B"]})
    row = {"features": "combined", "classifier": "forest", "selected": True, "mcc": 0.5}
    for folds in ({"strict": strict_folds}, {"strict": [0, 1], "paper": [1, 0]}):
        settings = Settings(protocols=tuple(folds))
        with Recorder(Workspace(empty_cli.home), "study", "own", settings, "") as recorder:
            recorder.add_rows("proteins", proteins.assign(**{"class": "Nucleus"}))
            for protocol, indices in folds.items():
                recorder.add_rows("folds", proteins.assign(fold=indices), protocol=protocol)
                recorder.add_rows("results", pd.DataFrame([row]), protocol=protocol)
    page = open_page(empty_cli, "Compare runs")
    assert ("runs differ" in join_text(page.warning)) == (strict_folds != [0, 1])
    assert page.main.selectbox[0].options[0].startswith("protocols strict ·")
    page.sidebar.radio[0].set_value("paper").run()
    assert not page.exception
    assert "runs differ" not in join_text(page.warning)
    assert "no scores under `paper`" in join_text(page.info)
