"""The import report, which counts the outcome of each input row, and id resolution for it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from subloc.core.arrays import Array
from subloc.core.datasets.identifiers import IdentifierIndex, Match
from subloc.core.datasets.organisms import UNIDENTIFIED
from subloc.core.errors import InputError
from subloc.core.queries.organism_detection import detect_organisms

OUTCOME_BY_STATUS = {
    "ambiguous": "ambiguous: the id fits several proteins",
    "not_found": "dropped: not a protein of the dataset",
    "invalid": "dropped: no id, or a decoy",
}
MIN_MATCHED_ID_FRACTION = 0.25
MIN_COVERED_PROTEIN_FRACTION = 0.25
HINT_BY_ID_PATTERN = {
    r"\d+\.\S+": "They look like STRING ids: pass STRING's aliases file as `aliases`.",
    r"(?i)[NX][MP]_\d+.*|ENS[A-Z]*[TP]\d+.*": (
        "The dataset lacks this type of id: pass a table of them and their accessions as `aliases`."
    ),
}
DEFAULT_HINT = (
    "They may be another organism's, which needs its own `sequences` with `base` none, or a type "
    "of id that needs `aliases`."
)


class ReportRow(NamedTuple):
    file_name: str
    outcome: str
    row_count: int | None
    """None for a note."""
    examples: str


@dataclass
class ImportReport:
    """Row counts by file and outcome, and notes, in the order in which they were added."""

    rows: list[ReportRow] = field(default_factory=list)

    def add_count(self, file_name: str, outcome: str, row_count: int, examples: Any = ()) -> None:
        """Record a count. A zero is omitted, except for the outcomes "read" and "matched"."""
        if row_count or outcome in ("read", "matched"):
            sample = pd.Series(examples[:1000], dtype=str).drop_duplicates()[:3].str[:60]
            self.rows.append(ReportRow(file_name, outcome, int(row_count), ", ".join(sample)))

    def add_dropped(self, file_name: str, reason: str, values: Any) -> None:
        """Record one dropped row for each of `values`."""
        self.add_count(file_name, f"dropped: {reason}", len(values), values)

    def add_notes(self, file_name: str, *notes: str) -> None:
        self.rows += [ReportRow(file_name, f"note: {note}", None, "") for note in notes]

    def to_table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.rows, columns=["file", "outcome", "rows", "examples"])
        return table.astype({"rows": "Int64"})

    def format_lines(self) -> list[str]:
        return [_format_row(row) for row in self.rows]

    def resolve_columns(
        self, file_name: str, identifiers: IdentifierIndex, *columns: pd.Series
    ) -> tuple[Array, list[pd.Series]]:
        """Return a mask of the rows that resolve in every column, and their accessions by column.

        Records the other rows by outcome, and raises `InputError` if too few ids resolve.
        """
        ids = union_categoricals([_convert_to_categorical(column) for column in columns])
        distinct_ids = ids.categories
        names = distinct_ids.tolist()
        matches = pd.DataFrame(identifiers.resolve(names), columns=list(Match._fields))
        _check_match_rate(file_name, distinct_ids, matches["accession"], identifiers.protein_count)
        _check_organism(file_name, names, identifiers)
        codes_by_column = np.split(ids.codes, len(columns))
        is_resolved = np.ones(len(columns[0]), bool)
        for status, outcome in OUTCOME_BY_STATUS.items():
            has_status = (matches["status"] == status).to_numpy()
            is_dropped = is_resolved & np.any([has_status[codes] for codes in codes_by_column], 0)
            self.add_count(file_name, outcome, int(is_dropped.sum()), distinct_ids[has_status])
            is_resolved &= ~is_dropped
        accession_codes, accessions = pd.factorize(matches["accession"])
        return is_resolved, [
            pd.Series(pd.Categorical.from_codes(accession_codes[codes[is_resolved]], accessions))
            for codes in codes_by_column
        ]


def _format_row(row: ReportRow) -> str:
    if row.row_count is None:
        return f"{row.file_name}: {row.outcome.removeprefix('note: ')}"
    examples = f", such as {row.examples}" if row.examples else ""
    return f"{row.file_name}: {row.row_count:,} {row.outcome}{examples}."


def _convert_to_categorical(column: pd.Series) -> pd.Categorical:
    """Return the ids with string categories, so that a repeated id is resolved only once."""
    ids = column.astype("category").array
    return ids.rename_categories(ids.categories.astype(str))


def _check_match_rate(
    file_name: str, ids: pd.Index, accessions: pd.Series, protein_count: int
) -> None:
    """Raise `InputError` if few of `ids` resolve and they also cover few of the proteins.

    Either condition alone is valid: a large file for a small dataset, or the reverse.
    """
    if not len(ids):
        raise InputError(f"{file_name} has no usable row.")
    is_matched = (accessions != "").to_numpy()
    if (
        is_matched.mean() < MIN_MATCHED_ID_FRACTION
        and accessions[is_matched].nunique() < MIN_COVERED_PROTEIN_FRACTION * protein_count
    ):
        unmatched_ids = ids[~is_matched & (ids != "")]
        examples = ", ".join(unmatched_ids[:3].str[:40]) or "empty cells"
        raise InputError(
            f"Only {is_matched.sum():,} of the {len(ids):,} ids in {file_name} match a protein of "
            f"the dataset; {examples} do not. {_select_hint(unmatched_ids)}"
        )


def _check_organism(file_name: str, ids: list[str], identifiers: IdentifierIndex) -> None:
    """Raise `InputError` if `ids` are another organism's, which would match by shared names."""
    organisms = detect_organisms(ids, identifiers) if identifiers.organism else [None]
    if (found := organisms[0]) and not {identifiers.organism, UNIDENTIFIED} & set(organisms):
        raise InputError(
            f"The ids in {file_name} are of {found.name}, and the dataset is not. Import them "
            "with that organism's `sequences` and `base` none, or over its dataset."
        )


def _select_hint(unmatched_ids: pd.Index) -> str:
    for pattern, hint in HINT_BY_ID_PATTERN.items():
        if len(unmatched_ids) and unmatched_ids.str.fullmatch(pattern).mean() > 0.5:
            return hint
    return DEFAULT_HINT
