"""Cache invalidation. Each test starts from a copy of a finished study and of its dataset."""

import json
import os

import pandas as pd

from subloc.core.features import engines
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace

DOWNSTREAM_TASKS = ["rank_features", "score_counts"]


def drop_last_rows(path, row_count=30):
    """Change the file's contents, and keep its modification time."""
    stat = path.stat()
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-row_count]))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def test_repeated_run_is_cached_and_stores_equal_scores(run_flow):
    assert run_flow(threads=1) == []
    workspace = Workspace.from_environment()
    second, first = (
        RunReader(workspace, run_id).get_score_table(include_all=True).reset_index(drop=True)
        for run_id in list_runs(workspace)["run_id"]
    )
    pd.testing.assert_frame_equal(second, first)


def test_classifier_setting_recomputes_only_scores(run_narrow_flow):
    assert run_narrow_flow(training={"knn_neighbours": 3}) == ["score_counts"] * 2


def test_network_setting_recomputes_only_network_features(run_narrow_flow):
    computed = run_narrow_flow("training", network={"dimensions": 16, "q": 2})
    assert computed == ["embed_network", *DOWNSTREAM_TASKS]


def test_word2vec_engine_is_recorded_and_in_cache_key(run_narrow_flow, monkeypatch):
    def get_recorded_engine():
        settings = list_runs(Workspace.from_environment())["settings"][0]
        return json.loads(settings)["functional"]["engine"]

    assert run_narrow_flow("training", functional={"dimensions": 16, "engine": "gensim"}) == []
    assert (run_narrow_flow("training"), get_recorded_engine()) == ([], "gensim")
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    assert run_narrow_flow("training") == ["embed_terms", *DOWNSTREAM_TASKS]
    assert get_recorded_engine() == "subloc"


def test_seed_recomputes_all_randomized_tasks(run_narrow_flow):
    computed = set(run_narrow_flow("training", seed=1))
    assert computed == {"assign_folds", "embed_network", "embed_terms", *DOWNSTREAM_TASKS}


def test_changed_network_file_recomputes_only_network_features(run_narrow_flow, subset_copy):
    drop_last_rows(subset_copy / "network_all.tsv")
    assert run_narrow_flow("training") == ["embed_network", *DOWNSTREAM_TASKS]


def test_changed_labels_keep_embeddings(run_narrow_flow, subset_copy):
    drop_last_rows(subset_copy / "locations.tsv")
    computed = set(run_narrow_flow("training"))
    assert computed == {"filter_proteins", "assign_folds", *DOWNSTREAM_TASKS}


def test_corrupt_entry_is_recomputed(run_narrow_flow, study_cli_copy):
    for file in study_cli_copy.home.glob("cache/embed_terms-*/features.npy"):
        file.write_bytes(file.read_bytes()[:-4] + b"junk")
    # The recomputed entry has the original digest, so the downstream tasks stay cached.
    assert run_narrow_flow("training") == ["embed_terms"]
