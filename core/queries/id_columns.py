"""Selection of a table's identifier columns. Each column is scored as a whole."""

from dataclasses import dataclass

import pandas as pd

from subloc.core.datasets.identifier_forms import has_accession_syntax
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import INTEGER, NUMBER, PLACEHOLDERS
from subloc.core.queries.column_names import DATA_COLUMN, ENTREZ_COLUMN, HGNC_COLUMN, ID_COLUMN
from subloc.core.queries.layout import select_index
from subloc.core.queries.organism_detection import is_unique_to_organism
from subloc.core.queries.sheets import Sheet

MIN_KNOWN_SHARE = 0.15
"""The minimum score per row. Only a third of an RNA-seq table's rows are protein-coding."""
MIN_LIST_SHARE = 0.3
"""The minimum score per row for an additional column to be read as a separate list."""


@dataclass(frozen=True)
class ColumnProfile:
    """Identifier match statistics for a sample of one column."""

    index: int
    cells: pd.Series
    """The non-empty cells."""
    proteins: pd.Series
    """The protein of each cell that resolves."""
    score: float
    """The number of distinct identifiers, with a half for each synonym."""
    has_strong_match: bool
    is_accession: bool
    is_symbol: bool
    is_named: bool
    is_numeric: bool

    @property
    def has_identifiers(self) -> bool:
        is_mostly_known = self.has_strong_match and 2 * self.score > self.cells.nunique()
        is_dense = self.score >= max(MIN_KNOWN_SHARE * len(self.cells), 1)
        return (
            self.is_accession or is_mostly_known or is_dense or (self.is_named and self.score > 0)
        )

    @property
    def is_list(self) -> bool:
        """Whether it can be a list beside another. A column of baits repeats its values."""
        is_dense = self.has_strong_match and self.score >= MIN_LIST_SHARE * len(self.cells)
        return is_dense and 2 * self.cells.nunique() > len(self.cells)

    def has_same_proteins(self, other: ColumnProfile) -> bool:
        both = pd.concat([self.proteins, other.proteins], axis=1, join="inner")
        if both.empty:
            return self.is_accession != other.is_accession
        return 2 * (both.iloc[:, 0] == both.iloc[:, 1]).sum() >= len(both)


def group_id_columns(sheet: Sheet, identifiers: IdentifierIndex) -> list[list[ColumnProfile]]:
    """Return the identifier columns, grouped by the proteins that they name.

    The best group is first, and the best column is first in its group: an accession precedes a
    symbol in the same row.
    """
    profiles = [each for each in _profile_columns(sheet, identifiers) if each.has_identifiers]
    profiles.sort(key=lambda each: (each.is_numeric, -each.score * (2 if each.is_named else 1)))
    groups: list[list[ColumnProfile]] = []
    for profile in profiles:
        if same := [group for group in groups if any(map(profile.has_same_proteins, group))]:
            same[0].append(profile)
        elif not groups or (profile.is_list and profile.is_numeric == groups[0][0].is_numeric):
            groups.append([profile])
    for group in groups:
        best_score = max(each.score for each in group)
        group.sort(
            key=lambda each: (
                not each.is_accession,
                not each.is_accession and each.score < 0.9 * best_score,
                each.is_symbol and not each.is_named,  # R changes repeated row names
                each.index,
            )
        )
    return groups


def find_id_column(sheet: Sheet, identifiers: IdentifierIndex, id_column: str | None = None) -> int:
    """Return the column that `id_column` names, or else the best-scoring one."""
    if id_column or sheet.cells.shape[1] == 1:
        return sheet.get_column_index(id_column) if id_column else 0
    if groups := group_id_columns(sheet, identifiers):
        return groups[0][0].index
    # Its rows will not resolve, but they can then be reported with their cause.
    for column, name in enumerate(sheet.header):
        if ID_COLUMN.fullmatch(name) and not _is_numeric(sheet.sample[column]):
            return column
    raise InputError(
        f"No column of {sheet.name} contains known identifiers; it has "
        f"{sheet.format_column_names()}. Name one with `id_column`, or give the sequences."
    )


def find_edge_columns(sheet: Sheet, identifiers: IdentifierIndex) -> list[int]:
    """Return the two endpoint columns of an edge list."""
    endpoints: list[ColumnProfile] = []
    profiles = _profile_columns(sheet, identifiers)
    max_resolved = max((len(each.proteins) for each in profiles), default=0)
    # A column of baits repeats one protein, so the criterion is its count of resolved rows.
    for profile in sorted(profiles, key=lambda each: -each.score):
        is_new = not any(map(profile.has_same_proteins, endpoints))
        if is_new and 2 * len(profile.proteins) >= max_resolved > 0:
            endpoints.append(profile)
    return sorted(each.index for each in endpoints[:2]) if len(endpoints) > 1 else [0, 1]


def _profile_columns(sheet: Sheet, identifiers: IdentifierIndex) -> list[ColumnProfile]:
    columns, numeric = {}, set()
    for column, cells in sheet.sample.items():
        if column in sheet.find_columns(HGNC_COLUMN):
            cells = sheet.get_identifiers(column)[cells.index]
        if _is_numeric(cells := cells[~cells.str.upper().isin(PLACEHOLDERS)]):
            numeric.add(column)
        is_data = DATA_COLUMN.fullmatch(sheet.get_column_name(column))
        if (
            len(cells)
            and not is_data
            and (column not in numeric or _is_entrez_candidate(sheet, column, cells))
        ):
            columns[column] = cells
    index = select_index(pd.DataFrame(columns).fillna("").to_numpy().tolist(), identifiers)
    distinct = list({cell for cells in columns.values() for cell in cells})
    matches = dict(zip(distinct, index.resolve(distinct), strict=True))
    profiles = []
    for column, cells in columns.items():
        known = [matches[cell] for cell in set(cells) if matches[cell].alias]
        proteins = cells.map(lambda cell: matches[cell].accession)
        profiles.append(
            ColumnProfile(
                column,
                cells,
                proteins[proteins != ""],
                score=sum(1 if match.is_strong else 0.5 for match in known),
                has_strong_match=any(match.is_strong for match in known),
                is_accession=2 * sum(map(has_accession_syntax, cells)) > len(cells),
                is_symbol=2 * sum(map(is_unique_to_organism, known)) < len(known),
                is_named=bool(sheet.header and ID_COLUMN.fullmatch(sheet.header[column])),
                is_numeric=column in numeric,
            )
        )
    return profiles


def _is_numeric(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(rf"(?i)({NUMBER.pattern})([;|]\d+)*").mean() > 0.5)


def _is_entrez_candidate(sheet: Sheet, column: int, cells: pd.Series) -> bool:
    """Decide by column name and position, since most small integers are valid Entrez ids."""
    name = sheet.header[column] if sheet.header else ""
    if column in sheet.find_columns(ENTREZ_COLUMN):
        return True
    integers = pd.to_numeric(cells[cells.str.fullmatch(INTEGER)])
    is_counter = len(integers) and integers.max() <= 10 * len(sheet.cells)
    named_count = sum(bool(ID_COLUMN.fullmatch(each)) for each in sheet.header)
    is_row_name = column == 0 and (
        name in ("", "index") or bool(ID_COLUMN.fullmatch(name) and named_count == 1)
    )
    return is_row_name and 2 * len(integers) > len(cells) and not is_counter
