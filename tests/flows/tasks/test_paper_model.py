import numpy as np
import pandas as pd
import pytest

from subloc.core.features.feature_sets import Features
from subloc.core.queries.resolution import ResolvedQuery
from subloc.core.settings import Settings, TrainingSettings
from subloc.flows.tasks.paper_model import fit_paper_model
from subloc.storage.cache import CacheEntry
from subloc.storage.model_names import OUT_OF_FOLD_MODEL
from subloc.storage.paper_model import StoredPaperModel
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace

FOLD_COUNT = 3


@pytest.fixture
def proteins():
    """Families of two, with a rare class in family 0 and no label from row 110 on."""
    table = pd.DataFrame({"accession": [f"P{index:05}" for index in range(120)], "symbol": ""})
    table["family"] = table.index // 2
    table["class"] = np.where(table["family"] % 2, "A", "B")
    table.loc[:1, "class"], table.loc[110:, "class"] = "Rare", None
    return table


def fit_model(directory, proteins):
    """Fit on random features that a family shares. The cohort is the first 60 proteins."""

    def write_entry(name, value):
        (entry := CacheEntry(directory / name)).write({name: value})
        return entry

    values = np.random.default_rng(0).normal(size=(60, 8)).astype(np.float32).repeat(2, axis=0)
    features = Features(values, pd.Index(proteins["accession"]), pd.Index(list("abcdefgh")))
    cohort = proteins[:60].assign(fold=proteins["family"] // 10)
    return fit_paper_model(
        [write_entry("features", features)],
        write_entry("cohort", cohort),
        write_entry("proteins", proteins),
        feature_count=6,
        fold_feature_counts=[4] * FOLD_COUNT,
        settings=TrainingSettings(forest_trees=20),
        mrmr_cut=1.0,
        seed=0,
    )


@pytest.mark.parametrize("family", [5, 40], ids=["in cohort", "over class cap"])
def test_probabilities_do_not_depend_on_labels_of_own_family(tmp_path, proteins, family):
    is_member = proteins["family"] == family
    changed = proteins.copy()
    changed.loc[is_member, "class"] = "Rare"
    before, after = (
        fit_model(tmp_path / name, table)["probabilities"].pivot(index="accession", columns="class")
        for name, table in {"before": proteins, "after": changed}.items()
    )
    is_equal = (before == after).all(axis=1).to_numpy()
    assert is_equal[is_member].all()
    assert not is_equal[110:].all()
    np.testing.assert_allclose(before.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("models", "note"), [(["paper"], "optimistic"), (["paper", OUT_OF_FOLD_MODEL], "held out")]
)
def test_note_states_origin_of_probabilities(tmp_path, proteins, models, note):
    contents, workspace = fit_model(tmp_path, proteins), Workspace(tmp_path / "home")
    with Recorder(workspace, "study", "small", Settings(), "") as recorder:
        recorder.add_rows("proteins", proteins, curated="A")
        recorder.add_rows("probabilities", contents["probabilities"], model="paper")
        for model in models:
            recorder.add_rows("models", contents["models"], model=model)
        keys = {"protocol": "strict", "features": "combined", "classifier": "forest"}
        rows = proteins[["accession", "class"]][:60]
        recorder.add_rows("predictions", rows, predicted="A", selected=True, **keys)
    model = StoredPaperModel.from_workspace(workspace, None)
    queries = [ResolvedQuery(name, accession=name) for name in ("P00080", "P00115")]
    [table] = model.predict_batches(queries)
    assert [note in text for text in table["note"]] == [True, False]
    expected = table["locations"][0][0] if OUT_OF_FOLD_MODEL in models else ""
    assert table["held_out"].tolist() == [expected, ""]
    assert model.run.get_models()["model"].tolist() == ["paper"]
    [unmatched] = model.predict_batches([ResolvedQuery("x", "not_found")])
    assert unmatched["status"].tolist() == ["not_found"]
