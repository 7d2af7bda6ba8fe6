"""Other layouts of the table of predictions: appended to the user's table, or as DeepLoc 2's."""

from collections.abc import Sequence

import pandas as pd

from subloc.core.datasets.locations import DEEPLOC_CLASSES, PARENT_CLASSES
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS, has_ambiguous_commas
from subloc.core.queries.sheets import Sheet

DEEPLOC_NAMES = {own: name for name, own in DEEPLOC_CLASSES.items() if own} | PARENT_CLASSES
# An exponent needs a sign or a decimal mark: 1E5 is a plate's well, and 2310009E13 a gene.
LOSSLESS_NUMBER = r"-?(0|[1-9]\d{0,14})([.,]\d+([eE][-+]?\d{1,3})?|[eE][-+]\d{1,3})?"


class TableAppender:
    """Joins batches of predictions to the rows of the user's table.

    Args:
        sheet: The table, which must have one row for each query.
        parse_numbers: Whether numeric columns of a text file become numbers, for a workbook.
    """

    def __init__(self, sheet: Sheet | None, *, parse_numbers: bool) -> None:
        if sheet is None:
            raise InputError(
                "Predictions can be appended only to one table, with an id in each row."
            )
        cells = sheet.cells.apply(_parse_numeric_column) if parse_numbers else sheet.cells
        header = sheet.header or [f"column {index + 1}" for index in range(cells.shape[1])]
        self._rows = cells.astype(object).reset_index(drop=True).set_axis(header, axis=1)

    def append(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Return the rows with their predictions. A duplicate column name gets `subloc ` first."""
        added = predictions.drop(columns="query")
        added.columns = [f"subloc {name}" if name in self._rows else name for name in added]
        return pd.concat([self._rows.iloc[predictions.index], added], axis=1)


def convert_to_deeploc(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """Return DeepLoc 2's columns. A class that merges several gets their maximum probability."""
    if not set(DEEPLOC_NAMES) & set(classes):
        raise InputError("DeepLoc's columns need a model with the bundled classes.")

    def translate_locations(locations: tuple[str, ...]) -> tuple[str, ...]:
        names = {DEEPLOC_NAMES.get(name) for name in locations}
        return tuple(name for name in DEEPLOC_CLASSES if name in names)

    columns = {
        "Protein_ID": predictions["query"],
        "Localizations": predictions["locations"].map(translate_locations),
    }
    probabilities = {
        name: predictions[[own for own in classes if DEEPLOC_NAMES.get(own) == name]].max(axis=1)
        for name in DEEPLOC_CLASSES
    }
    return pd.DataFrame(columns | {"Signals": ""} | probabilities)


def _parse_numeric_column(cells: pd.Series) -> pd.Series:
    """Return numbers if every cell is one or is a placeholder, and otherwise `cells`."""
    if not isinstance(cells.dtype, pd.StringDtype):
        return cells.astype(object)
    text = cells.fillna("").str.strip()
    is_number = text.str.fullmatch(LOSSLESS_NUMBER)
    is_placeholder = text.str.upper().isin([*PLACEHOLDERS, "INF", "-INF"])
    parsed = cells.astype(object)
    if (is_number | is_placeholder).all() and not has_ambiguous_commas(text):
        parsed[is_number] = [float(cell.replace(",", ".")) for cell in text[is_number]]
    return parsed
