import numpy as np
import pandas as pd

from subloc.core.datasets.dataset import Dataset
from subloc.core.importers.settings import ImportSettings
from subloc.storage.datasets import import_files


def test_imported_features_are_scored_on_cached_folds(
    run_flow, run_narrow_flow, subset_copy, tmp_path
):
    labels = Dataset(subset_copy).labels.drop_duplicates("accession")
    classes = labels.set_index("accession")["class"]
    noise = np.random.default_rng(0).normal(0, 0.1, (len(classes), classes.nunique()))
    (pd.get_dummies(classes) + noise).to_csv(tmp_path / "profiles.csv")
    settings = ImportSettings(base=str(subset_copy), features=str(tmp_path / "profiles.csv"))
    import_files(tmp_path / "extended", settings)
    computed = run_narrow_flow(
        "training", dataset=str(tmp_path / "extended"), features=["network", "imported"]
    )
    assert computed == ["read_features", "rank_features", "score_counts"]
    assert run_flow.reader.get_results().set_index("features")["mcc"]["imported"].min() > 0.95
    assert "matched" in run_flow.reader.get_import_report()["outcome"].tolist()
