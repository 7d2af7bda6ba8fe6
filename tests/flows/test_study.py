"""The flows, each in a copy of a workspace with a finished study."""

import pandas as pd
import pytest

from subloc.core.errors import InputError
from subloc.storage.recorder import Recorder


@pytest.mark.parametrize(
    ("flow_name", "has_maps", "has_ranking", "has_results"),
    [
        ("embedding", True, False, False),
        ("selection", False, True, False),
        ("training", False, True, True),
    ],
)
def test_partial_flow_stores_only_its_tables(
    run_flow, run_narrow_flow, flow_name, has_maps, has_ranking, has_results
):
    assert run_narrow_flow(flow_name) == []
    reader = run_flow.reader
    tables = reader.get_maps("strict"), reader.get_ranking("strict"), reader.get_results()
    assert [not table.empty for table in tables] == [has_maps, has_ranking, has_results]


def test_audit_flow_reuses_study_cache(run_flow):
    assert run_flow("audit") == []
    assert len(run_flow.reader.get_audit()) == 7


def test_study_without_network_skips_network_steps(run_flow, run_narrow_flow, subset_copy):
    (subset_copy / "network_all.tsv").unlink()
    run_narrow_flow(baselines={"methods": ["neighbours", "predictor"]})
    assert set(run_flow.reader.get_results()["features"]) == {"functional"}
    baselines = run_flow.reader.get_baselines().set_index("classifier")
    assert "no network" in baselines["note"]["neighbours"]
    assert baselines["mcc"]["predictor"] > 0.6
    with pytest.raises(InputError, match="no network"):
        run_flow(features=["combined"])


def test_cached_study_records_each_embedding_once(run_flow, monkeypatch):
    recorded, add_rows = [], Recorder.add_rows

    def capture_rows(self, table, rows, **constants):
        if table == "embeddings":
            recorded.append(rows.assign(**constants))
        add_rows(self, table, rows, **constants)

    monkeypatch.setattr(Recorder, "add_rows", capture_rows)
    assert run_flow() == []
    assert sorted((name, key.split("-")[0]) for name, key in pd.concat(recorded).to_numpy()) == [
        ("functional-paper", "embed_terms"),
        ("functional-strict", "embed_terms"),
        ("network", "embed_network"),
        ("sequence", "build_training_data"),
    ]
