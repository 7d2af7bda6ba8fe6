"""Import of numeric features, such as fractionation profiles or an embedding, from a table."""

import numpy as np
import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS, parse_numbers
from subloc.core.importers.report import ImportReport
from subloc.core.queries.column_names import ID_COLUMN
from subloc.core.queries.id_columns import find_id_column
from subloc.core.queries.sheets import Sheet

MAX_FEATURES = 4096
MISSING_VALUES = (*PLACEHOLDERS, "FILTERED", "INF", "-INF")


def read_features(sheet: Sheet, identifiers: IdentifierIndex, report: ImportReport) -> pd.DataFrame:
    """Return `accession` and a column per feature, averaged by protein. Missing values stay NaN."""
    id_column = find_id_column(sheet, identifiers)
    features, ignored_names = _parse_feature_columns(sheet, id_column)
    summary = f"{len(features):,} features, by the ids of {sheet.get_column_name(id_column)!r}."
    report.add_notes(sheet.name, *sheet.notes, summary)
    if ignored_names:
        report.add_notes(sheet.name, f"Not features: {', '.join(ignored_names[:20])}.")
    report.add_count(sheet.name, "read", len(sheet.cells))
    ids = sheet.get_text(id_column)
    is_resolved, [accessions] = report.resolve_columns(sheet.name, identifiers, ids)
    report.add_count(sheet.name, "matched", is_resolved.sum())
    index = pd.Index(accessions.astype(str), name="accession")
    duplicates = index[index.duplicated()]
    report.add_count(
        sheet.name, "averaged with another row of the protein", len(duplicates), duplicates
    )
    table = pd.DataFrame(features)[is_resolved].set_axis(index)
    return table.groupby("accession").mean().reset_index()


def _parse_feature_columns(sheet: Sheet, id_column: int) -> tuple[dict[str, pd.Series], list[str]]:
    """Return the values of each numeric column by name, and the names of the other columns."""
    features, ignored_names = {}, []
    for column in sheet.cells:
        if column == id_column:
            continue
        cells, name = sheet.get_text(column), sheet.get_column_name(column)
        cells = cells.mask(cells.str.upper() == "TRUE", "1").mask(cells.str.upper() == "FALSE", "0")
        is_present = ~cells.str.upper().isin(MISSING_VALUES)
        values = parse_numbers(cells.where(is_present, ""), sheet.name)
        is_mostly_numeric = 2 * values.count() > is_present.sum()
        is_row_number = column < id_column and (np.diff(values) == 1).all()
        if not is_mostly_numeric or is_row_number or ID_COLUMN.fullmatch(name):
            ignored_names.append(name)
        elif (is_invalid := is_present & values.isna()).any():
            raise InputError(
                f"{sheet.name}, line {is_invalid.idxmax()}: {cells[is_invalid].iloc[0]!r} is not "
                "a number."
            )
        else:
            features[f"{name} ({column + 1})" if name in features else name] = values
        if len(features) > MAX_FEATURES:
            raise InputError(f"{sheet.name} is over the limit of {MAX_FEATURES:,} features.")
    if not features:
        raise InputError(
            f"{sheet.name} has no numeric column; its columns are {sheet.format_column_names()}."
        )
    return features, ignored_names
