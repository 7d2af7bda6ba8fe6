"""Normalization of GO and KEGG tables. A term's aspect decides whether `strict` may use it."""

import re

import pandas as pd

from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS

GO_ID_PATTERN = r"GO:\d+"
ASPECT_BY_SPELLING = {
    spelling: aspect
    for aspect, spellings in {
        "BP": ("bp", "p", "biological_process"),
        "MF": ("mf", "f", "molecular_function"),
        "CC": ("cc", "c", "cellular_component"),
    }.items()
    for spelling in spellings
}


def normalize_aspects(cells: pd.Series) -> pd.Series:
    """Return BP, MF or CC for each cell, or an empty string if the cell names no GO aspect."""
    return cells.str.lower().str.replace(" ", "_").map(ASPECT_BY_SPELLING).fillna("").astype(str)


def is_negative_annotation(annotations: pd.DataFrame) -> pd.Series:
    """Return a mask of the rows with the `qualifier` NOT or the `evidence` ND (no data)."""
    is_negated = annotations["qualifier"].str.upper().str.match(r"NOT\b")
    return is_negated | (annotations["evidence"].str.upper() == "ND")


def normalize_ontology(go_terms: pd.DataFrame) -> pd.DataFrame:
    """Return the `name` and `aspect` of each term of a go_terms table, indexed by `go_id`."""
    go_terms = go_terms.assign(
        go_id=go_terms["go_id"].str.upper(), aspect=normalize_aspects(go_terms["aspect"])
    )
    return go_terms.drop_duplicates("go_id").set_index("go_id")


def normalize_go_parents(go_parents: pd.DataFrame, ontology: pd.DataFrame) -> pd.DataFrame:
    """Return `go_id` and `parent` of the is_a and part_of edges whose parent is not a component."""
    relations = go_parents["relation"].str.lower().str.replace(r"[\s_]", "", regex=True)
    edges = go_parents[relations.isin(["", "isa", "partof"])]
    edges = edges[["go_id", "parent"]].apply(lambda go_ids: go_ids.str.upper())
    return edges[edges["parent"].map(ontology["aspect"]) != "CC"]


def expand_go_terms(annotations: pd.DataFrame, ontology_aspects: pd.Series) -> pd.DataFrame:
    """Return one row per GO id in a `go_id` cell, as `term`, which is NaN if there is none."""
    is_placeholder = annotations["go_id"].str.upper().isin(PLACEHOLDERS)
    rows = annotations[~is_negative_annotation(annotations) & ~is_placeholder]
    ids_by_cell = {cell: re.findall(GO_ID_PATTERN, cell.upper()) for cell in rows["go_id"].unique()}
    rows = rows.assign(
        term=rows["go_id"].map(ids_by_cell), aspect=normalize_aspects(rows["aspect"])
    ).explode("term")
    # If a term has conflicting aspects, CC takes precedence, so that `strict` excludes it.
    aspects = pd.concat([rows.dropna().set_index("term")["aspect"], ontology_aspects])
    aspects = aspects[aspects != ""].sort_values(key=lambda values: values != "CC")
    return rows.assign(aspect=rows["term"].map(aspects[~aspects.index.duplicated()]).fillna(""))


def expand_kegg_terms(annotations: pd.DataFrame, file_name: str) -> pd.DataFrame:
    """Return one row per pathway in a `pathway` cell, as `term`, with the `aspect` KEGG."""
    if (has_go_id := annotations["pathway"].str.upper().str.contains(GO_ID_PATTERN)).any():
        raise InputError(f"{file_name}, line {has_go_id.idxmax()}: a GO id belongs in go.tsv.")
    pathways = annotations["pathway"].str.lower().str.split(r"[;|,]", regex=True)
    rows = annotations.assign(term=pathways).explode("term")
    rows["term"] = rows["term"].astype(str).str.strip().str.removeprefix("path:")
    return rows[~rows["term"].str.upper().isin(PLACEHOLDERS)].assign(aspect="KEGG")
