"""The protocols `strict` and `paper`: their terms, folds, and the rows that a fold may use."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from subloc.core.arrays import Array
from subloc.core.errors import InputError
from subloc.core.evaluation.organelle_terms import is_organelle_term
from subloc.core.settings import ProtocolName

ASPECTS_WITHOUT_LOCATION = ("BP", "MF", "KEGG")


def sentences(terms: pd.DataFrame, accessions: pd.Index, protocol: ProtocolName) -> list[list[str]]:
    """Group terms by protein, as input for `TermEncoder` and `FunctionalEmbedder`.

    Args:
        terms: A table with the columns `accession`, `term` and `aspect`, such as `Dataset.terms`.
            An optional column `name` overrides the bundled GO and KEGG names.
        accessions: The proteins to return. They must include every accession in `terms`.
        protocol: "paper" keeps all terms. "strict" keeps only the aspects BP, MF and KEGG, which
            excludes cellular components and terms of unknown aspect. It also excludes each term
            whose name contains an organelle or another compartment.

    Returns:
        A list of terms for each distinct accession, in the order of `accessions`.

    Raises:
        KeyError: A retained term belongs to a protein that is not in `accessions`.

    Example:
        >>> terms = pd.DataFrame({"term": ["GO:1", "GO:2"], "aspect": ["CC", "BP"]})
        >>> sentences(terms.assign(accession="A"), pd.Index(["A", "B"]), "strict")
        [['GO:2'], []]
    """
    if protocol == "strict":
        terms = drop_component_terms(terms)
        terms = terms[~is_organelle_term(terms["term"], terms.get("name"))]
    terms_by_accession: dict[str, list[str]] = {accession: [] for accession in accessions}
    for accession, term in zip(terms["accession"].tolist(), terms["term"].tolist(), strict=True):
        terms_by_accession[accession].append(term)
    return list(terms_by_accession.values())


def drop_component_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `terms` whose `aspect` is neither CC nor unknown."""
    return terms[terms["aspect"].isin(ASPECTS_WITHOUT_LOCATION)]


def assign_folds(
    labels: Array, families: Array, protocol: ProtocolName, fold_count: int, seed: int
) -> Array:
    """Return each protein's fold index, stratified by class. `strict` keeps families together."""
    if protocol == "paper":
        splits = StratifiedKFold(fold_count, shuffle=True, random_state=seed).split(labels, labels)
    else:
        splitter = StratifiedGroupKFold(fold_count, shuffle=True, random_state=seed)
        if len(set(families)) < fold_count:
            raise InputError(
                f"{len(set(families))} sequence families are too few for `folds` = {fold_count}."
            )
        splits = splitter.split(labels, labels, families)
    fold_indices = np.empty(len(labels), dtype=np.int64)
    for fold, (_, held_out) in enumerate(splits):
        fold_indices[held_out] = fold
    if len(set(fold_indices)) < fold_count:
        raise InputError(
            f"The sequence families fill fewer than {fold_count} folds. Reduce `folds`."
        )
    return fold_indices


def get_visible_mask(folds: Array, fold: int, protocol: ProtocolName) -> Array:
    """Return a mask of the rows that scaling, Boruta, mRMR and SMOTE may use for `fold`."""
    return folds != fold if protocol == "strict" else np.ones(len(folds), dtype=bool)


def build_cohort(
    classes: pd.Series, families: pd.Series, protocol: ProtocolName, fold_count: int, seed: int
) -> pd.DataFrame:
    """Return the columns `accession`, `class`, `label` (the class index), `family` and `fold`."""
    labels, family = pd.factorize(classes, sort=True)[0], families[classes.index].to_numpy()
    fold_indices = assign_folds(labels, family, protocol, fold_count, seed)
    return (
        classes.to_frame("class")
        .assign(label=labels, family=family, fold=fold_indices)
        .reset_index()
    )


def get_class_names(cohort: pd.DataFrame) -> pd.Series:
    """Return the class names, indexed by label."""
    return cohort.groupby("label")["class"].first()
