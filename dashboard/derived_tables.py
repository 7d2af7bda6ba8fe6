"""Pure functions that derive the pages' tables from stored results and models."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from subloc.core.predictor.model import Model
from subloc.dashboard.display_text import format_method_names

ATLAS_FILTERS = {
    "All": "Every protein that reaches the probability in a chosen place.",
    "No curated location": "Nobody has recorded where these live, so the prediction is news.",
    "Disagreeing": "These are predicted in a place that their curation does not list: an error of "
    "the model's, a second home, or a gap in the curation, which can lack even a well-known place.",
}
MAX_SUGGESTIONS = 8
MAX_MINORITY_SIZE = 100
MAJORITY_LABEL, MINORITY_LABEL = (
    f"Majority (over {MAX_MINORITY_SIZE})",
    f"Minority ({MAX_MINORITY_SIZE} or fewer)",
)


def compute_class_accuracy(confusion: pd.DataFrame) -> pd.DataFrame:
    """Return the protein count, correct count and accuracy for each classifier and class."""
    correct_counts = confusion["proteins"].where(confusion["class"] == confusion["predicted"], 0)
    counts = confusion.assign(correct=correct_counts).groupby(
        ["classifier", "class"], as_index=False
    )
    table = counts[["proteins", "correct"]].sum()
    return table.assign(accuracy=table["correct"] / table["proteins"])


def add_size_group(accuracy: pd.DataFrame, sizes: pd.DataFrame) -> pd.DataFrame:
    """Return `accuracy` with the paper's size `group`, by uncapped class size in the benchmark."""
    size = accuracy["class"].map(sizes.set_index("class")["benchmark"])
    return accuracy.assign(group=np.where(size > MAX_MINORITY_SIZE, MAJORITY_LABEL, MINORITY_LABEL))


def build_confusion_matrix(confusion: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """Return protein counts, with curated classes as rows and predicted classes as columns."""
    counts = confusion.pivot_table("proteins", "class", "predicted", aggfunc="sum", fill_value=0)
    return counts.reindex(index=classes, columns=classes, fill_value=0)


def filter_atlas(
    model: Model, filter_name: str, classes: list[str], min_probability: float
) -> pd.DataFrame:
    """Return the (protein, class) pairs that pass the filters, by descending probability."""
    atlas = model.get_atlas()
    probabilities = atlas[classes].to_numpy()
    curated = model.targets.labels[:, [model.classes.index(name) for name in classes]]
    is_labeled = atlas["curated"].map(bool).to_numpy()[:, None]
    masks = {"All": True, "No curated location": ~is_labeled, "Disagreeing": is_labeled & ~curated}
    rows, columns = np.nonzero((probabilities >= min_probability) & masks[filter_name])
    table = model.proteins.iloc[rows][["symbol", "curated", "evidence", "name"]].reset_index()
    table.insert(2, "place", np.array(classes)[columns])
    table.insert(3, "probability", probabilities[rows, columns])
    return table.sort_values("probability", ascending=False, kind="stable")


def compare_scores(first: pd.DataFrame, second: pd.DataFrame, protocol: str) -> pd.DataFrame:
    """Return both runs' MCC and the difference, for each method scored under `protocol`."""
    columns = {}
    for name, scores in {"this run": first, "other run": second}.items():
        scores = scores[scores["protocol"] == protocol]
        columns[name] = scores["mcc"].set_axis(format_method_names(scores))
    table = pd.concat(columns, axis=1).dropna(how="all").rename_axis("method").reset_index()
    return table.assign(difference=table["this run"] - table["other run"])


def have_same_folds(first: pd.DataFrame, second: pd.DataFrame, protocol: str) -> bool:
    """Return whether two tables of `RunReader.get_folds` agree, ignoring other protocols' folds."""
    columns = ["accession", "curated", "class", f"{protocol}_fold"]
    return first[columns].equals(second[columns])


def diff_records(first: dict, second: dict) -> pd.DataFrame:
    """Return the flattened entries whose values differ between two nested dictionaries."""
    table = pd.json_normalize([first, second]).T.set_axis(["this run", "other run"], axis=1)
    table = table.map(lambda value: "" if value is None or value != value else str(value))
    return table[table["this run"] != table["other run"]].rename_axis("what").reset_index()


def suggest_symbols(model: Model, search_text: str) -> list[str]:
    """Return symbols similar to `search_text`, then those whose protein names contain it."""
    with_symbol = model.proteins[model.proteins["symbol"] != ""]
    symbols = dict(
        zip(with_symbol["symbol"].str.upper().tolist(), with_symbol["symbol"].tolist(), strict=True)
    )
    similar_symbols = get_close_matches(search_text.upper()[:40], symbols, n=3, cutoff=0.8)
    name_matches = with_symbol[
        with_symbol["name"].str.contains(search_text, case=False, regex=False)
    ]
    shortest_first = name_matches.sort_values(
        "name", key=lambda names: names.str.len(), kind="stable"
    )
    candidates = [
        *(symbols[name] for name in similar_symbols),
        *shortest_first["symbol"][:MAX_SUGGESTIONS],
    ]
    return list(dict.fromkeys(candidates))[:MAX_SUGGESTIONS]
