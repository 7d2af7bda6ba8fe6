"""Accuracy of organism detection, and of predictions through orthologs.

Usage: python -m benchmarks.organisms detection [LIST_COUNT] | orthologs LABELS_TSV
"""

import sys
from collections import Counter
from collections.abc import Callable

import pandas as pd

from subloc.core.datasets.organisms import HUMAN, ORGANISMS, Organism, read_gene_aliases
from subloc.core.errors import InputError
from subloc.core.predictor.model import Model
from subloc.core.queries.reader import QueryReader
from subloc.storage.models import find_model

LIST_SIZES = (5, 20, 200)
CLASS_BY_LABEL = {
    "Cytoplasm": "Cytoplasm",
    "Nucleus": "Nucleus",
    "Mitochondrion": "Mitochondrion",
    "ER": "Endoplasmic reticulum",
    "Peroxisome": "Peroxisome",
    "Secreted": "Extracellular space or cell surface",
}
"""The labels of SCL2205 that mean one of the model's classes."""


def list_aliases(model: Model, organism: Organism, kind: str) -> pd.Series:
    if organism == HUMAN:
        return model.proteins["symbol"].loc[lambda symbols: symbols != ""]
    aliases = read_gene_aliases()
    return aliases["alias"][(aliases["taxon_id"] == organism.taxon) & (aliases["kind"] == kind)]


def classify_outcome(model: Model, symbols: list[str], organism: Organism) -> str:
    """Compare a list's rows with those that it gets when its organism is given."""
    try:
        detected = QueryReader(model).read_object(symbols).queries
    except InputError:
        return "stopped"
    expected = QueryReader(model, organism.name).read_object(symbols).queries
    pairs = [(a, b) for a, b in zip(detected, expected, strict=True) if a.status == "ok"]
    if all(a.taxon in (organism.taxon, None) for a, _ in pairs):
        return "right" if pairs or not any(each.status == "ok" for each in expected) else "stopped"
    is_same = all(a.model_accession == b.model_accession for a, b in pairs)
    return "other taxon" if is_same else "other protein"


def measure_detection(model: Model, list_count: str = "100") -> pd.DataFrame:
    """Count the outcomes of random lists of each organism's symbols."""
    counts = {}
    for organism in ORGANISMS:
        symbols = list_aliases(model, organism, "symbol")
        for size in LIST_SIZES:
            lists = (symbols.sample(size, random_state=seed) for seed in range(int(list_count)))
            outcomes = (classify_outcome(model, each.tolist(), organism) for each in lists)
            counts[organism.name, size] = Counter(outcomes)
    return pd.DataFrame(counts).T.fillna(0).astype(int)


def measure_orthologs(model: Model, labels_path: str) -> pd.DataFrame:
    """Return the share of reviewed accessions that is predicted, and agrees with its label."""
    labels = pd.read_csv(labels_path, sep="\t", index_col="accession")["location"]
    labels = labels.map(CLASS_BY_LABEL).dropna()
    rows = {}
    for organism in ORGANISMS[1:]:
        accessions = list_aliases(model, organism, "accession").drop_duplicates()
        request = QueryReader(model, organism.name).read_object(accessions)
        table = pd.concat(model.predict_batches(request.queries)).set_index("query")
        predicted = table[table["status"] == "ok"]
        labeled = predicted.join(labels.rename("label"), how="inner")
        matches = [row.label in row.locations for row in labeled.itertuples()]
        rows[organism.name] = {
            "accessions": len(table),
            "predicted": len(predicted) / len(table),
            "labeled": len(labeled),
            "agreement": pd.Series(matches, dtype=float).mean(),
            "classes per protein": labeled["locations"].map(len).astype(float).mean(),
        }
    return pd.DataFrame(rows).T.round(3)


if __name__ == "__main__":
    commands: dict[str, Callable[..., pd.DataFrame]] = {
        "detection": measure_detection,
        "orthologs": measure_orthologs,
    }
    print(commands[sys.argv[1]](find_model("bundled"), *sys.argv[2:]).to_string())
