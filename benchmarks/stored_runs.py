"""Loaders for the features, folds and rankings of a preset's latest run on the human dataset."""

import sys

import pandas as pd

from subloc.core.evaluation.cross_validation import CrossValidation
from subloc.core.features.feature_sets import FEATURE_SETS
from subloc.core.settings import ProtocolName
from subloc.storage import database
from subloc.storage.cache import CacheEntry, read_joined_features
from subloc.storage.workspace import Workspace

BLOCK_TASKS = {
    "one-hot": "Encode the terms, {}",
    "functional": "Embed the terms (word2vec), {}",
    "network": "Embed the network (node2vec)",
}


def find_cache_entry(preset: str, task: str) -> CacheEntry:
    workspace = Workspace.from_environment()
    with database.open_reader(workspace) as connection:
        row = connection.execute(
            """SELECT cache_key FROM tasks JOIN runs USING (run_id)
               WHERE preset = ? AND task = ? AND dataset = 'human' ORDER BY started_at DESC""",
            [preset, task],
        ).fetchone()
    if row is None:
        sys.exit(f"First run: subloc run --preset {preset} --flow selection")
    return CacheEntry(workspace.cache / row[0])


def load_cohort(preset: str, protocol: ProtocolName) -> pd.DataFrame:
    return find_cache_entry(preset, f"Assign {protocol} folds").read_table("cohort")


def load_cross_validation(
    preset: str, protocol: ProtocolName, features: str
) -> tuple[CrossValidation, pd.DataFrame]:
    """Return the cross-validation data of the feature set `features`, and its rankings."""
    proteins = load_cohort(preset, protocol)
    blocks = [
        find_cache_entry(preset, BLOCK_TASKS[name].format(protocol))
        for name in FEATURE_SETS[features]
    ]
    values = read_joined_features(blocks, proteins["accession"]).values
    labels, folds = proteins["label"].to_numpy(), proteins["fold"].to_numpy()
    rankings = find_cache_entry(preset, f"Rank {features} features, {protocol}").read_table(
        "rankings"
    )
    return CrossValidation(values, labels, folds, protocol, seed=0), rankings
