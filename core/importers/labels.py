"""Import of labels from UniProt's text, the Human Protein Atlas, or a long or wide table."""

import re
from collections.abc import Container
from dataclasses import dataclass

import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.locations import MAX_CLASSES, classify_uniprot_terms
from subloc.core.datasets.organisms import HUMAN, Organism, read_orthologs
from subloc.core.datasets.reference import read_location_vocabulary
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import NUMBER, PLACEHOLDERS
from subloc.core.importers.report import ImportReport
from subloc.core.importers.uniprot import (
    EXPERIMENTAL_EVIDENCE_CODE,
    LOCATION_PREFIX,
    LocationAnnotation,
    parse_location_text,
)
from subloc.core.queries.column_names import ID_COLUMN
from subloc.core.queries.id_columns import find_id_column
from subloc.core.queries.sheets import Sheet

LABEL_COLUMN = (
    r"(main |predicted |sub ?cellular )?"
    r"(locations?|locali[sz]ations?|labels?|class(es)?|compartments?|organelles?|markers?)"
    r"( \[cc\])?"
)
ATLAS_LABEL_COLUMN = "subcellular main location"
"""In proteinatlas.tsv, whose `Subcellular location` includes the additional locations."""
RELIABILITY_COLUMN = r"reliability( \(if\))?"
"""Of immunofluorescence. `Reliability (IH)` describes tissue staining, not locations."""
TRUE_VALUES = ("1", "1.0", "1,0", "TRUE", "YES", "Y", "X", "+")
FALSE_VALUES = ("0", "0.0", "0,0", "FALSE", "NO", "N", *PLACEHOLDERS)
BOOLEAN_VALUES = (*TRUE_VALUES, *FALSE_VALUES)
MISSING_LABELS = (
    *PLACEHOLDERS, "?", "UNKNOWN", "UNASSIGNED", "UNCLASSIFIED", "UNDETERMINED", "UNDEFINED",
    "UNANNOTATED", "UNLABELED", "UNLABELLED", "NOT ASSIGNED", "NOT CLASSIFIED", "NOT DETERMINED",
    "NOT DETECTED", "NOT AVAILABLE", "NO DATA", "NO PREDICTION", "MISSING", "ND", "N.D", "N.D.",
    "N/D", "N.A", "N.A.", "TBD",
)  # fmt: skip


@dataclass(frozen=True)
class LabelTable:
    locations: pd.DataFrame
    """`line`, `accession`, `location` and `class` of each distinct label, in file order."""
    evidence: pd.DataFrame
    """`accession`, `location` and `evidence_code`: an ECO code, or the Atlas's reliability."""

    @classmethod
    def from_sheet(
        cls,
        sheet: Sheet,
        identifiers: IdentifierIndex,
        report: ImportReport,
        *,
        label_column: str | None = None,
        id_column: str | None = None,
        experimental: bool = False,
    ) -> LabelTable:
        """Return the sheet's labels. A column that is not named is detected."""
        id_index = find_id_column(sheet, identifiers, id_column)
        label_indices = (
            [sheet.get_column_index(label_column)]
            if label_column
            else _find_label_columns(sheet, id_index)
        )
        id_name = sheet.get_column_name(id_index)
        label_names = ", ".join(repr(sheet.get_column_name(index)) for index in label_indices)
        summary = f"Ids are from column {id_name!r}, and labels from {label_names}."
        report.add_notes(sheet.name, *sheet.notes, summary)
        report.add_count(sheet.name, "read", len(sheet.cells))

        cells = _stack_label_cells(sheet, label_indices)
        if cells.str.upper().str.contains(LOCATION_PREFIX).any():
            labels = _parse_uniprot_labels(
                cells, experimental, identifiers.organism, sheet.name, report
            )
        elif experimental:
            raise InputError(
                f"`experimental` needs UniProt's location text, which {sheet.name} lacks."
            )
        else:
            labels = _parse_custom_labels(cells)

        ids = _select_labeled_ids(sheet, id_index, labels.index, report)
        is_resolved, [accessions] = report.resolve_columns(sheet.name, identifiers, ids)
        report.add_count(sheet.name, "matched", is_resolved.sum())
        rows = pd.DataFrame({"accession": accessions.to_numpy(str)}, ids.index[is_resolved])
        rows = rows.join(labels).rename_axis("line").reset_index()
        if (class_count := rows["class"].nunique()) > MAX_CLASSES:
            raise InputError(
                f"{label_names} of {sheet.name} has {class_count:,} classes, over the limit of "
                f"{MAX_CLASSES}. Check that it is the label column, and that a protein's "
                "locations are separated by ; or |."
            )
        locations = rows[["line", "accession", "location", "class"]]
        locations = locations.drop_duplicates(["accession", "location"], ignore_index=True)
        return cls(locations, _collect_evidence(sheet, rows))

    def get_pairs(self) -> pd.DataFrame:
        """Return the distinct pairs of `accession` and `class`."""
        return self.locations[["accession", "class"]].drop_duplicates(ignore_index=True)


def _find_label_columns(sheet: Sheet, id_index: int) -> list[int]:
    """Return one label column, numbered label columns, or one Boolean column per class."""
    if atlas_columns := sheet.find_columns(ATLAS_LABEL_COLUMN):
        return atlas_columns
    candidates = [index for index in sheet.cells if index != id_index]
    boolean_columns = [index for index in candidates if _is_boolean_column(sheet, index)]
    text_columns = [
        index
        for index in candidates
        if index not in boolean_columns
        and not sheet.get_text(index).str.fullmatch(rf"(?i)({NUMBER.pattern})?").all()
    ]
    header_matches = [index for index in sheet.find_columns(LABEL_COLUMN) if index != id_index]
    named_columns = [
        index
        for index in header_matches
        if not sheet.get_text(index).str.upper().isin(BOOLEAN_VALUES).all()
    ]
    class_columns = [index for index in boolean_columns if index not in header_matches]
    numbered_columns = sheet.find_columns(rf"{LABEL_COLUMN} ?\d+")
    if len(named_columns) == 1 or (numbered_columns and not named_columns):
        return [*named_columns, *numbered_columns]
    if len(candidates) == 1 or (len(text_columns) == 1 and len(class_columns) < 2):
        return text_columns or candidates
    if (
        len(class_columns) > 1
        and not named_columns
        and all(ID_COLUMN.fullmatch(sheet.get_column_name(index)) for index in text_columns)
    ):
        return class_columns
    raise InputError(
        f"Cannot detect the label column of {sheet.name}; its columns are "
        f"{sheet.format_column_names()}. Select one with `label_column`."
    )


def _is_boolean_column(sheet: Sheet, index: int) -> bool:
    cells = sheet.get_text(index).str.upper()
    is_boolean = cells[cells != ""].isin(BOOLEAN_VALUES)
    return bool(sheet.header) and cells.isin(TRUE_VALUES).any() and is_boolean.mean() > 0.5


def _stack_label_cells(sheet: Sheet, label_indices: list[int]) -> pd.Series:
    """Return the label cells row by row, indexed by line. A true cell becomes its column name."""
    columns = []
    for index in label_indices:
        cells, name = sheet.get_text(index), sheet.get_column_name(index)
        if len(label_indices) > 1 and _is_boolean_column(sheet, index):
            is_invalid = ~cells.str.upper().isin([*BOOLEAN_VALUES, *MISSING_LABELS])
            if is_invalid.any():
                raise InputError(
                    f"{sheet.name}, line {is_invalid.idxmax()}: {cells[is_invalid].iloc[0]!r} "
                    f"under {name!r} is neither a yes nor a no."
                )
            cells = cells.str.upper().isin(TRUE_VALUES).map({True: name, False: ""})
        elif index in sheet.find_columns("subcellular (main|additional) location"):
            cells = cells.str.replace(",", ";")
        columns.append(cells)
    return pd.concat(columns).sort_index(kind="stable").astype(str)


def _parse_custom_labels(cells: pd.Series) -> pd.DataFrame:
    """Return `location` and `class` by line, both in the class's most frequent spelling."""
    labels = cells.str.split(r"[;|\n]", regex=True).explode().astype(str)
    labels = labels.str.replace(r"\s+", " ", regex=True).str.strip(" ,.")
    labels = _split_comma_lists(labels[~labels.str.upper().isin(MISSING_LABELS)])
    keys = labels.str.lower().str.replace(r"[\s,]+", " ", regex=True)
    spellings = labels.groupby(keys.to_numpy()).agg(lambda group: group.value_counts().index[0])
    classes = keys.map(spellings)
    return pd.DataFrame({"location": classes, "class": classes, "evidence_code": None})


def _split_comma_lists(labels: pd.Series) -> pd.Series:
    """Split a label at its commas if an item is also a label, unless it is one UniProt term."""
    standalone_labels = set(labels.str.lower())
    uniprot_terms = set(read_location_vocabulary()["path"].str.lower())
    items_by_label = {}
    for label in labels.unique():
        items = re.split(r"\s*,\s*", label)
        has_standalone_item = any(item.lower() in standalone_labels for item in items)
        is_list = has_standalone_item and label.lower() not in uniprot_terms
        items_by_label[label] = items if is_list else [label]
    return labels.map(items_by_label).explode().astype(str)


def _parse_uniprot_labels(
    cells: pd.Series,
    experimental: bool,
    organism: Organism | None,
    file_name: str,
    report: ImportReport,
) -> pd.DataFrame:
    """Return `location`, `class` and `evidence_code` by line, with one row per code."""
    annotations = cells.map(parse_location_text).explode().dropna()
    rows = pd.DataFrame(annotations.tolist(), annotations.index, LocationAnnotation._fields)
    term_by_lowercase = {term.lower(): term for term in read_location_vocabulary()["path"]}
    if new_terms := _find_new_terms(rows, term_by_lowercase):
        term_by_lowercase |= new_terms
        listed = "; ".join(sorted(new_terms.values())[:10])
        report.add_notes(file_name, f"Kept, though not in the bundled vocabulary: {listed}.")
    is_experimental = rows["evidence_codes"].map(lambda codes: EXPERIMENTAL_EVIDENCE_CODE in codes)
    for reason, is_excluded in {
        "of one isoform or chain only": rows["is_isoform_specific"],
        "not in UniProt's vocabulary": ~rows["location"].str.lower().isin(term_by_lowercase),
        "without experimental evidence": ~is_experimental & experimental,
    }.items():
        dropped = rows["location"][is_excluded & rows["location"].notna()]
        report.add_count(file_name, f"locations dropped: {reason}", len(dropped), dropped)
        rows["location"] = rows["location"].mask(is_excluded)
    rows = rows[rows["location"].notna()].explode("evidence_codes")
    locations = rows["location"].str.lower().map(term_by_lowercase)
    has_mitochondria = organism is not None and (
        organism == HUMAN or bool(read_orthologs(organism))
    )
    class_by_term = classify_uniprot_terms(locations.unique(), has_mitochondria=has_mitochondria)
    classes = locations.map(class_by_term)
    return pd.DataFrame(
        {"location": locations, "class": classes, "evidence_code": rows["evidence_codes"]}
    )


def _find_new_terms(rows: pd.DataFrame, known_terms: Container[str]) -> dict[str, str]:
    """Return the terms that UniProt added after `known_terms`, by their lower-case form.

    Unlike free text, a term has an evidence code in some row, or extends a known path.
    """
    return {
        location.lower(): location
        for location, codes in zip(rows["location"], rows["evidence_codes"], strict=True)
        if location.lower() not in known_terms
        and (codes or location.lower().rpartition(", ")[0] in known_terms)
    }


def _select_labeled_ids(
    sheet: Sheet, id_index: int, labeled_lines: pd.Index, report: ImportReport
) -> pd.Series:
    """Return the ids of the rows that have a label and whose reliability is not Uncertain."""
    ids = sheet.get_text(id_index)
    has_label = ids.index.isin(labeled_lines)
    report.add_dropped(sheet.name, "no label", ids[~has_label])
    ids = ids[has_label]
    for index in sheet.find_columns(RELIABILITY_COLUMN):
        is_uncertain = sheet.get_text(index)[ids.index].str.lower() == "uncertain"
        report.add_dropped(sheet.name, "its reliability is Uncertain", ids[is_uncertain])
        ids = ids[~is_uncertain]
    return ids


def _collect_evidence(sheet: Sheet, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the distinct evidence codes of each label, including its row's reliability."""
    tables = [rows]
    for index in sheet.find_columns(RELIABILITY_COLUMN):
        tables.append(rows.assign(evidence_code=rows["line"].map(sheet.get_text(index))))
    evidence = pd.concat(tables)[["accession", "location", "evidence_code"]].dropna().astype(str)
    is_missing = evidence["evidence_code"].str.upper().isin(PLACEHOLDERS)
    return evidence[~is_missing].drop_duplicates(ignore_index=True)
