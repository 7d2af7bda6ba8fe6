"""Reference data for every organism: UniProt's locations, the default class rules, GO and KEGG."""

import pandas as pd

from subloc.core.datasets.annotations import normalize_go_parents, normalize_ontology
from subloc.core.datasets.registry import HUMAN
from subloc.core.formats.table_reader import read_table

# The human dataset includes these files as its own parts, so they are stored only once.
REFERENCE_DIRECTORY = HUMAN.directory
LOCATION_VOCABULARY_PATH = REFERENCE_DIRECTORY / "location_terms.tsv.gz"
DEFAULT_CLASS_RULES_PATH = REFERENCE_DIRECTORY / "location_classes.tsv"
GO_TERMS_PATH = REFERENCE_DIRECTORY / "go_terms.tsv.gz"
GO_PARENTS_PATH = REFERENCE_DIRECTORY / "go_parents.tsv.gz"
KEGG_NAMES_PATH = REFERENCE_DIRECTORY / "kegg_names.tsv.gz"


def read_location_vocabulary() -> pd.DataFrame:
    """Return the `name` and the `path` of each term of UniProt's location vocabulary."""
    return read_table(LOCATION_VOCABULARY_PATH, ["name", "path"])


def read_location_parents() -> dict[str, list[str]]:
    """Return the paths of the terms that each location is a part of, then of those that it is."""
    table = read_table(LOCATION_VOCABULARY_PATH, ["name", "path", "part_of", "is_a"])
    path_by_name = dict(zip(table["name"], table["path"], strict=True))
    parent_names = (table["part_of"] + "|" + table["is_a"]).str.split("|")
    return {
        path: [path_by_name[name] for name in names if name in path_by_name]
        for path, names in zip(table["path"], parent_names, strict=True)
    }


def read_go_ontology() -> pd.DataFrame:
    """Return the `name` and the `aspect` of each GO term, indexed by `go_id`."""
    return normalize_ontology(read_table(GO_TERMS_PATH, ["go_id"], ["name", "aspect"]))


def read_go_parents() -> pd.DataFrame:
    """Return `go_id` and `parent` of the is_a and part_of edges whose parent is not a component."""
    edges = read_table(GO_PARENTS_PATH, ["go_id", "parent"], ["relation"])
    return normalize_go_parents(edges, read_go_ontology())


def get_pathway_names(pathways: pd.Index) -> pd.Series:
    """Return the name of each KEGG pathway. Its five digits are the same in every organism."""
    table = read_table(KEGG_NAMES_PATH, ["pathway", "name"])
    names = dict(zip(table["pathway"].str[-5:], table["name"], strict=True))
    return pd.Series([names.get(each[-5:], "KEGG pathway") for each in pathways], pathways, str)
