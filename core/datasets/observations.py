"""Observed locations with their evidence codes. Adding a source takes one registry entry."""

from collections.abc import Callable

import pandas as pd

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.layout import EVIDENCE_SEPARATOR
from subloc.core.datasets.reference import read_go_ontology

OBSERVATION_COLUMNS = ["accession", "location", "source", "evidence_code"]

type ObservationReader = Callable[[Dataset], pd.DataFrame]
"""Returns `accession`, `location` and `evidence_code`, with one row per code."""


def read_curated_locations(dataset: Dataset) -> pd.DataFrame:
    """Return the rows of locations.tsv, with UniProt's ECO codes or the Atlas's reliability."""
    rows = dataset.read_location_evidence()
    codes = rows["evidence"].str.strip(f"{EVIDENCE_SEPARATOR} ")
    codes = codes.str.split(rf"\s*{EVIDENCE_SEPARATOR}\s*", regex=True)
    return rows.assign(evidence_code=codes).explode("evidence_code")


def read_go_components(dataset: Dataset) -> pd.DataFrame:
    """Return the GO cellular-component annotations, by term name, or by id if it has no name."""
    rows = dataset.read_go_annotations()
    rows = rows[rows["aspect"] == "CC"].reset_index(drop=True)
    names = pd.concat([dataset.ontology["name"], read_go_ontology()["name"]])
    names = names[names != ""]
    locations = rows["term"].map(names[~names.index.duplicated()]).fillna(rows["term"])
    return rows.assign(location=locations, evidence_code=rows["evidence"].str.upper())


OBSERVATION_SOURCES: dict[str, ObservationReader] = {
    "curated": read_curated_locations,
    "go": read_go_components,
}


def read_observations(dataset: Dataset) -> pd.DataFrame:
    """Return the distinct observations of every source in `OBSERVATION_SOURCES`.

    The columns are `accession`, `location` (in the source's own vocabulary), `source` and
    `evidence_code`, which is empty if the source gives none.
    """
    tables = [
        read_source(dataset).assign(source=source)[OBSERVATION_COLUMNS].astype(str)
        for source, read_source in OBSERVATION_SOURCES.items()
    ]
    return pd.concat(tables).drop_duplicates(ignore_index=True)
