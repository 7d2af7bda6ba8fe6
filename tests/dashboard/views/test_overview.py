import io
import re

import pandas as pd
import pytest

from subloc.core.settings import Settings
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


def test_overview_shows_best_score_of_selected_run(
    study_cli_copy, open_page, expand_tables, join_text
):
    results = pd.read_csv(io.StringIO(study_cli_copy("results").stdout), sep="\t")
    best_mcc = results.query("protocol == 'strict' and n_features > 0")["mcc"].max()
    with Recorder(Workspace(study_cli_copy.home), "study", "other", Settings(), "") as recorder:
        recorder.add_rows("proteins", pd.DataFrame({"accession": ["A"], "class": ["Nucleus"]}))
        recorder.add_rows("folds", pd.DataFrame({"accession": ["A"]}))
        recorder.flush()
        page = open_page(study_cli_copy, "Overview")
        assert "other dataset" in join_text(page.markdown)
        assert "not reached the classifiers" in join_text(page.info)
        expand_tables(page.sidebar.selectbox[0].select_index(1).run())
    displayed_mcc = re.search(r"MCC of \*\*([\d.]+)", join_text(page.markdown))[1]
    assert float(displayed_mcc) == pytest.approx(best_mcc, abs=6e-4)
    assert page.dataframe[0].value["mcc"].max() == pytest.approx(best_mcc, abs=1e-4)


def test_overview_counts_missing_values_only_for_used_features(empty_cli, open_page, join_text):
    with Recorder(Workspace(empty_cli.home), "study", "own", Settings(), "") as recorder:
        protein = pd.DataFrame({"accession": ["A"]})
        recorder.add_rows("proteins", protein.assign(**{"class": "Nucleus"}))
        recorder.add_rows("folds", protein, protocol="strict")
        recorder.add_rows("missing", protein, protocol="strict", features="imported")
    text = join_text(open_page(empty_cli, "Overview").markdown)
    assert "Of those studied, 1 have no imported numbers. They" in text
