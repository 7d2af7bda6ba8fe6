"""Import of interactions from STRING's links, PSI-MITAB, or an edge list."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from subloc.core.arrays import Array
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.organisms import ORGANISMS, Organism
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import NUMBER, convert_to_text, parse_numbers
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.streaming import read_batches, read_prefix
from subloc.core.importers.report import ImportReport
from subloc.core.queries.id_columns import find_edge_columns
from subloc.core.queries.sheets import Sheet

STRING_LINKS_START = re.compile(r"protein1 protein2 (\w+ )*combined_score\s+\d+\.\S+ \d+\.")
MITAB_START = re.compile(
    r"(#[^\t\n]*(\t[^\t\n]*){14,}\n)?[^\t\n:]+:[^\t\n]+\t[^\t\n]+(\t[^\t\n]*){13}"
)
MITAB_PROTEIN_ID = (
    r"(?i)(?:^|\|)(?:uniprotkb|uniprot/swiss-prot|entrez gene/locuslink|ensembl):(?P<id>[^|(]+)"
)
MITAB_COLUMNS = {
    0: "id1",
    1: "id2",
    2: "alternatives1",
    3: "alternatives2",
    9: "taxon1",
    10: "taxon2",
    11: "type",
}
MITAB_NEGATIVE_COLUMN_INDEX = 35
MITAB_EXCLUSIONS = (
    ("a negative interaction", "negative", r"^true$"),
    ("a genetic interaction", "type", r"genetic|sensu biogrid|MI:(?:0208|079[4-9]|236[89]|237\d)"),
    ("a colocalization, not a physical interaction", "type", r"MI:0403"),
)
"""The reason, the column and the pattern of each kind of row that is not an edge."""
INTERACTION_TYPE_COLUMN = r"interaction type(s|\(s\))?|experimental system type"
PHYSICAL_TYPE_PATTERN = r"MI:(?:0407|091[45])"
WEIGHT_COLUMN = r"(edge |combined |confidence )?(weight|score)|confidence"


class UnresolvedEdges(NamedTuple):
    """Edges whose endpoints are the file's ids, not yet accessions."""

    first_ids: pd.Series
    second_ids: pd.Series
    weights: Array | None = None


def read_network(
    path: Path,
    identifiers: IdentifierIndex,
    min_score: int,
    report: ImportReport,
    *,
    has_string_aliases: bool,
) -> pd.DataFrame:
    """Return `protein1`, `protein2` and, if any, the maximum `weight` of each distinct pair."""
    prefix = read_prefix(path)
    if STRING_LINKS_START.match(prefix):
        if not has_string_aliases:
            raise InputError(
                f"{path.name} has STRING ids, so it needs STRING's aliases file "
                "(TAXON.protein.aliases.VERSION.txt.gz). Put that in the same directory, or pass "
                "it as `aliases`."
            )
        edges = _read_string_links(path, prefix, min_score, report)
    elif MITAB_START.match(prefix):
        edges = _read_mitab(path, prefix, identifiers.organism, report)
    else:
        sheet = Sheet.from_file(InputFile.from_path(path), identifiers, multicolumn=True)
        edges = _read_edge_list(sheet, identifiers, report)
    return _resolve_edges(edges, path.name, identifiers, report)


def _resolve_edges(
    edges: UnresolvedEdges, file_name: str, identifiers: IdentifierIndex, report: ImportReport
) -> pd.DataFrame:
    """Return the edges between accessions, without self-loops and duplicates."""
    is_resolved, endpoints = report.resolve_columns(
        file_name, identifiers, edges.first_ids, edges.second_ids
    )
    accessions = endpoints[0].cat.categories
    lower, upper = np.sort([column.cat.codes.to_numpy(np.int32) for column in endpoints], axis=0)
    report.add_dropped(file_name, "a self-interaction", accessions[lower[lower == upper]])
    indices = np.flatnonzero(lower != upper)
    weights = None if edges.weights is None else edges.weights[is_resolved]
    if weights is not None:
        # np.unique returns a pair's first occurrence, which must have its maximum weight.
        indices = indices[np.argsort(-weights[indices], kind="stable")]
    report.add_count(file_name, "matched", len(indices))
    if not len(indices):
        raise InputError(f"{file_name} has no interaction between two proteins of the dataset.")
    pair_keys = lower[indices].astype(np.int64) << 32 | upper[indices]
    indices = indices[np.unique(pair_keys, return_index=True)[1]]
    report.add_count(file_name, "distinct pairs", len(indices))
    table = pd.DataFrame(
        {
            "protein1": pd.Categorical.from_codes(lower[indices], accessions),
            "protein2": pd.Categorical.from_codes(upper[indices], accessions),
        }
    )
    return table if weights is None else table.assign(weight=weights[indices])


def _read_string_links(
    path: Path, prefix: str, min_score: int, report: ImportReport
) -> UnresolvedEdges:
    score_index = len(prefix.splitlines()[0].split()) - 1
    columns = {0: "protein1", 1: "protein2", score_index: "score"}
    batches, row_count = [], 0
    for batch in read_batches(path, " ", columns, skip_rows=1):
        row_count += len(batch)
        batches.append(_encode_strings(batch.filter(pc.greater_equal(batch["score"], min_score))))
    rows = pa.concat_tables(batches).to_pandas()
    report.add_count(path.name, "read", row_count)
    report.add_count(path.name, f"dropped: a score under {min_score}", row_count - len(rows))
    return UnresolvedEdges(rows["protein1"], rows["protein2"], rows["score"].to_numpy())


def _read_mitab(
    path: Path, prefix: str, organism: Organism | None, report: ImportReport
) -> UnresolvedEdges:
    columns, exclusions = dict(MITAB_COLUMNS), list(MITAB_EXCLUSIONS)
    if organism in ORGANISMS:
        other_taxa = "|".join(str(other.taxon) for other in ORGANISMS if other != organism)
        for column in ("taxon1", "taxon2"):
            exclusions.append(("of another organism", column, rf"^taxid:({other_taxa})\b"))
    dropped_counts: Counter[str] = Counter()
    if prefix.splitlines()[0].count("\t") >= MITAB_NEGATIVE_COLUMN_INDEX:
        columns[MITAB_NEGATIVE_COLUMN_INDEX] = "negative"
    batches, row_count = [], 0
    for batch in read_batches(path, "\t", columns, skip_rows=int(prefix.startswith("#"))):
        row_count += len(batch)
        for reason, column, pattern in exclusions:
            if column in batch.column_names:
                is_excluded = pc.match_substring_regex(batch[column], pattern, ignore_case=True)
                dropped_counts[reason] += pc.sum(is_excluded, min_count=0).as_py()
                batch = batch.filter(pc.invert(is_excluded))
        endpoints = {
            "protein1": _extract_mitab_ids(batch["id1"], batch["alternatives1"]),
            "protein2": _extract_mitab_ids(batch["id2"], batch["alternatives2"]),
        }
        batches.append(_encode_strings(pa.table(endpoints)))
    rows = pa.concat_tables(batches).to_pandas()
    report.add_count(path.name, "read", row_count)
    if rows.empty:
        counts = "; ".join(f"{reason}: {count:,}" for reason, count in (+dropped_counts).items())
        raise InputError(f"Every row of {path.name} was dropped ({counts}).")
    for reason, count in dropped_counts.items():
        report.add_count(path.name, f"dropped: {reason}", count)
    return UnresolvedEdges(rows["protein1"], rows["protein2"])


def _extract_mitab_ids(
    primary_ids: pa.ChunkedArray, alternative_ids: pa.ChunkedArray
) -> pa.ChunkedArray:
    """Return each interactor's first protein id, or else its prefixed id, which cannot resolve."""
    all_ids = pc.binary_join_element_wise(primary_ids, alternative_ids, "|")
    protein_ids = pc.struct_field(pc.extract_regex(all_ids, MITAB_PROTEIN_ID), "id")
    return pc.coalesce(pc.replace_substring_regex(protein_ids, r"-PRO_\d+$", ""), primary_ids)


def _read_edge_list(
    sheet: Sheet, identifiers: IdentifierIndex, report: ImportReport
) -> UnresolvedEdges:
    if sheet.cells.shape[1] < 2:
        raise InputError(f"{sheet.name} needs two id columns, one for each endpoint of an edge.")
    endpoint_columns = find_edge_columns(sheet, identifiers)
    weight_column = _find_weight_column(sheet, endpoint_columns)
    report.add_notes(
        sheet.name, *sheet.notes, _describe_columns(sheet, endpoint_columns, weight_column)
    )
    report.add_count(sheet.name, "read", len(sheet.cells))
    sheet = _drop_nonphysical_rows(sheet, endpoint_columns[0], report)
    first_ids, second_ids = map(sheet.get_text, endpoint_columns)
    if not sheet.header and endpoint_columns == [0, 2]:
        # A SIF line is a source, an interaction type, and any number of targets.
        for column in sheet.cells:
            if column > 2 and column != weight_column:
                second_ids = second_ids.str.cat(sheet.get_text(column), sep=";")
    edges = pd.DataFrame({"first": first_ids, "second": second_ids.str.strip(";").str.split(";")})
    if weight_column is not None:
        weights = parse_numbers(sheet.get_text(weight_column), sheet.name)
        report.add_dropped(sheet.name, "a weight of 0", first_ids[weights == 0])
        edges = edges.assign(weight=weights)[weights != 0]
        if (is_invalid := ~(edges["weight"] > 0) & (second_ids[edges.index] != "")).any():
            line = is_invalid.idxmax()
            report.add_notes(
                sheet.name, f"The weights are ignored: line {line} has no positive number."
            )
            edges = edges.drop(columns="weight")
    edges = edges.explode("second")
    return UnresolvedEdges(
        edges["first"],
        edges["second"].astype(str).str.strip(),
        edges["weight"].to_numpy() if "weight" in edges else None,
    )


def _drop_nonphysical_rows(sheet: Sheet, id_column: int, report: ImportReport) -> Sheet:
    """Apply the `type` exclusions to BioGRID's TAB format, or to MITAB saved as another table."""
    type_columns = sheet.find_columns(INTERACTION_TYPE_COLUMN) or [
        column
        for column, cells in sheet.cells.head(100).items()
        if convert_to_text(cells).str.contains(PHYSICAL_TYPE_PATTERN).any()
    ]
    for column in type_columns:
        for reason, name, pattern in MITAB_EXCLUSIONS:
            if name == "type":
                is_excluded = sheet.get_text(column).str.contains(pattern, case=False)
                report.add_dropped(sheet.name, reason, sheet.get_text(id_column)[is_excluded])
                sheet = replace(sheet, cells=sheet.cells[~is_excluded])
    return sheet


def _find_weight_column(sheet: Sheet, endpoint_columns: list[int]) -> int | None:
    """Return the last column named as a weight or, without a header, the first numeric one."""
    if sheet.header:
        columns = sheet.find_columns(WEIGHT_COLUMN)
        return max((column for column in columns if column not in endpoint_columns), default=None)
    for column in sheet.cells:
        if (
            column > endpoint_columns[1]
            and sheet.get_text(column).str.fullmatch(rf"(?i){NUMBER.pattern}").all()
        ):
            return column
    return None


def _describe_columns(sheet: Sheet, endpoint_columns: list[int], weight_column: int | None) -> str:
    first_name, second_name = map(sheet.get_column_name, endpoint_columns)
    endpoints = f"The endpoints are from columns {first_name!r} and {second_name!r}"
    if weight_column is None:
        return f"{endpoints}; no weights."
    return f"{endpoints}, and the weights from {sheet.get_column_name(weight_column)!r}."


def _encode_strings(table: pa.Table) -> pa.Table:
    """Return the table with its string columns dictionary-encoded, to reduce memory use."""
    columns = [
        pc.dictionary_encode(column) if column.type == pa.string() else column
        for column in table.columns
    ]
    return pa.table(columns, names=table.column_names)
