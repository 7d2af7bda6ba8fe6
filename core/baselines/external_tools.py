"""Reading another tool's predictions: DeepLoc 2 output, or a table of identifiers and locations."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.locations import DEEPLOC_CLASSES, LocationRules
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import parse_numbers
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.labels import LabelTable
from subloc.core.importers.report import ImportReport
from subloc.core.queries.sheets import Sheet


@dataclass(frozen=True)
class ToolResults:
    predictions: pd.Series
    """Class names by accession; empty where the tool's location is not a class of the study."""
    classes: set[str]
    """The study's classes that the tool can predict."""


def read_tool_results(
    input_file: InputFile,
    identifiers: IdentifierIndex,
    rules: LocationRules,
    study_classes: Collection[str],
    report: ImportReport,
) -> ToolResults:
    """Return one class per protein: DeepLoc's most probable location, else the first listed.

    Raises:
        InputError: No location in `input_file` maps to one of `study_classes`.
    """
    sheet = Sheet.from_file(input_file, identifiers, multicolumn=True)
    classes_by_key = {name.casefold(): name for name in study_classes}
    deeploc_classes = {name.casefold(): class_name for name, class_name in DEEPLOC_CLASSES.items()}

    def map_to_class(location: str) -> str:
        spellings = [location, *(name for _, name in rules.classify_cell(location))]
        spellings.append(deeploc_classes.get(location.casefold(), ""))
        keys = (name.casefold() for name in spellings)
        return next((classes_by_key[key] for key in keys if key in classes_by_key), "")

    rows = LabelTable.from_sheet(sheet, identifiers, report).locations
    probability_columns = {name: sheet.find_columns(name.lower()) for name in DEEPLOC_CLASSES}
    tool_locations = set(rows["location"])
    if all(probability_columns.values()) and sheet.find_columns("localizations"):
        rows = _sort_by_probability(sheet, probability_columns, rows)
        tool_locations |= set(DEEPLOC_CLASSES)
    classes = {location: map_to_class(location) for location in tool_locations}
    predicted = rows["location"].map(classes)
    predictions = predicted.mask(predicted == "").groupby(rows["accession"]).first().fillna("")
    unmapped_locations = ", ".join(
        sorted(location for location in tool_locations if not classes[location])[:10]
    )
    if not any(predictions):
        raise InputError(
            f"{input_file.name} assigns no protein to a class of the study: {unmapped_locations}."
        )
    if unmapped_locations:
        report.add_notes(input_file.name, f"Not classes of the study: {unmapped_locations}.")
    return ToolResults(predictions, set(classes.values()) - {""})


def _sort_by_probability(
    sheet: Sheet, columns: dict[str, list[int]], rows: pd.DataFrame
) -> pd.DataFrame:
    """Return `rows` by descending probability. DeepLoc lists locations in column order."""
    texts = {name.lower(): sheet.get_text(indices[0]) for name, indices in columns.items()}
    probabilities = pd.DataFrame(texts).apply(parse_numbers, file_name=sheet.name).stack()
    keys = pd.MultiIndex.from_arrays([rows["line"], rows["location"].str.lower()])
    return rows.iloc[np.argsort(-probabilities.reindex(keys).fillna(0).to_numpy(), kind="stable")]
