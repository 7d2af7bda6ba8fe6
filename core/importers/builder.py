"""Assembly of a new dataset from input files and an optional base dataset."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from subloc.core.datasets.dataset import ACCESSION_COLUMNS, Dataset
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.layout import EVIDENCE_SEPARATOR
from subloc.core.datasets.reference import GO_TERMS_PATH
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.sequences import extract_header_aliases
from subloc.core.importers.aliases import read_aliases
from subloc.core.importers.annotations import read_terms
from subloc.core.importers.archives import extract_if_zipped
from subloc.core.importers.feature_tables import read_features
from subloc.core.importers.labels import LabelTable
from subloc.core.importers.networks import read_network
from subloc.core.importers.report import ImportReport
from subloc.core.importers.sequences import ImportedSequences, read_sequences
from subloc.core.importers.settings import ImportSettings
from subloc.core.importers.uniprot import read_sheet
from subloc.core.settings import PRESETS

FILE_SETTINGS = {"sequences", "labels", "terms", "networks", "features", "aliases"}
STRING_LINKS_NAME = re.compile(r"protein\.(physical\.)?links(\.detailed|\.full)?")


@dataclass
class DatasetDraft:
    """A dataset in memory. Each part is in one of `copied_files`, `sequences` and `tables`."""

    base: Dataset | None
    copied_files: dict[str, Path]
    """The files to copy from the base or the reference data, by part name."""
    sequences: ImportedSequences | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The imported tables, by part name."""
    report: ImportReport = field(default_factory=ImportReport)

    @property
    def taxon(self) -> int | None:
        """The NCBI taxon of the imported sequences, or else that of the base."""
        if self.sequences and self.sequences.taxon:
            return self.sequences.taxon
        return self.base.taxon if self.base else None

    @property
    def part_names(self) -> set[str]:
        return {"proteins", *self.copied_files, *self.tables}

    def set_sequences(self, sequences: ImportedSequences) -> None:
        self.copied_files.pop("proteins", None)
        self.sequences = sequences

    def set_table(self, part: str, table: pd.DataFrame) -> None:
        self.copied_files.pop(part, None)
        self.tables[part] = table


def build_dataset(settings: ImportSettings) -> DatasetDraft:
    """Return the dataset that `settings` describes, without writing any file."""
    if not any(settings.model_dump(include=FILE_SETTINGS).values()):
        raise InputError("There is nothing to import. Pass `labels`, `sequences` or another file.")
    base = None if settings.base.lower() == "none" else Dataset(settings.base or None)
    draft = DatasetDraft(base, dict(base.files) if base else {"go_terms": GO_TERMS_PATH})
    sequence_file = _read_optional_file(settings.sequences)
    if sequence_file:
        proteins, aliases = _import_sequences(draft, sequence_file)
    elif base:
        proteins, aliases = base.proteins, base.aliases
    else:
        raise InputError("A dataset without a base needs `sequences`.")
    aliases = _import_aliases(draft, settings, proteins, aliases)
    identifiers = IdentifierIndex.from_proteins(proteins.reset_index(), aliases, draft.taxon)
    if label_file := _read_optional_file(settings.labels) or (None if base else sequence_file):
        _import_labels(draft, settings, label_file, identifiers)
    _import_terms(draft, settings, identifiers)
    if settings.networks:
        has_string_aliases = bool((aliases["kind"] == "string").any())
        _import_networks(draft, settings, identifiers, has_string_aliases=has_string_aliases)
    if feature_file := _read_optional_file(settings.features):
        sheet = read_sheet(feature_file, identifiers)
        draft.set_table("features", read_features(sheet, identifiers, draft.report))
    return draft


def _import_sequences(
    draft: DatasetDraft, input_file: InputFile
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Replace the draft's proteins, and return their table and their aliases."""
    sequences = read_sequences(input_file)
    draft.set_sequences(sequences)
    proteins = sequences.proteins.sort_index()
    draft.report.add_count(input_file.name, "read", len(proteins))
    alias_tables = [sequences.aliases, extract_header_aliases(proteins)]
    if base := draft.base:
        if not proteins.index.isin(base.proteins.index).any():
            raise InputError(
                f"{input_file.name} shares no accession with the {base.name} dataset, so none of "
                "its parts can be reused. Import it with `base` none."
            )
        _drop_inapplicable_parts(draft, base, proteins.index)
        # A symbol in the new file supersedes the base's, which becomes a synonym.
        has_new_symbol = base.aliases["accession"].isin(proteins.index[proteins["symbol"] != ""])
        kinds = base.aliases["kind"]
        kinds = kinds.mask(has_new_symbol & (kinds == "symbol"), "synonym")
        alias_tables.insert(0, base.aliases.assign(kind=kinds))
    return proteins, pd.concat(alias_tables, ignore_index=True)


def _drop_inapplicable_parts(draft: DatasetDraft, base: Dataset, accessions: pd.Index) -> None:
    """Remove the base's networks and annotations that have no row within `accessions`."""
    tables = {part: base.edges([name]) for name, part in base.networks.items()}
    is_pathway = base.terms["aspect"] == "KEGG"
    tables |= {"go": base.terms[~is_pathway], "kegg": base.terms[is_pathway]}
    for part, table in tables.items():
        is_applicable = table.filter(ACCESSION_COLUMNS).isin(accessions).all(axis=1).any()
        if part in draft.copied_files and not is_applicable:
            path = draft.copied_files.pop(part)
            draft.report.add_notes(path.name, "Omitted: it covers none of the proteins.")


def _import_aliases(
    draft: DatasetDraft, settings: ImportSettings, proteins: pd.DataFrame, aliases: pd.DataFrame
) -> pd.DataFrame:
    """Return the `aliases` of `proteins`, extended with those in the alias files."""
    aliases = aliases[aliases["accession"].isin(proteins.index) & (aliases["alias"] != "")]
    paths = _expand_paths(settings.aliases) or _find_string_aliases(settings.networks)
    for path in paths:
        identifiers = IdentifierIndex.from_proteins(proteins.reset_index(), aliases, draft.taxon)
        with extract_if_zipped(path) as extracted_path:
            imported_aliases = read_aliases(extracted_path, identifiers, draft.report)
        aliases = pd.concat([aliases, imported_aliases], ignore_index=True)
    if paths or draft.sequences:
        draft.set_table("aliases", aliases.drop_duplicates())
    return aliases


def _find_string_aliases(network_files: Sequence[str]) -> list[Path]:
    """Return the aliases files of the same directory, taxon and release as STRING's links files."""
    network_paths = set(_expand_paths(network_files))
    candidates = {
        path.with_name(STRING_LINKS_NAME.sub("protein.aliases", path.name))
        for path in network_paths
    }
    return sorted(path for path in candidates - network_paths if path.exists())


def _import_labels(
    draft: DatasetDraft,
    settings: ImportSettings,
    input_file: InputFile,
    identifiers: IdentifierIndex,
) -> None:
    input_file = replace(input_file, sheet_name=settings.sheet)
    is_fasta = input_file.get_text_prefix().lstrip().startswith(">")
    column_name = settings.label_column or settings.id_column
    sheet = None if is_fasta else read_sheet(input_file, identifiers, column_name)
    if sheet is None or not (settings.labels or sheet.find_columns(r".*location.*")):
        raise InputError("A dataset needs locations. Pass a table of them as `labels`.")
    labels = LabelTable.from_sheet(
        sheet,
        identifiers,
        draft.report,
        label_column=settings.label_column,
        id_column=settings.id_column,
        experimental=settings.experimental,
    )
    draft.set_table("locations", _build_locations_part(labels))
    draft.set_table("location_classes", labels.locations[["location", "class"]].drop_duplicates())
    _report_class_sizes(labels, input_file.name, draft.report)


def _build_locations_part(labels: LabelTable) -> pd.DataFrame:
    """Return the rows of locations.tsv, with the column `evidence` if any label has a code."""
    keys = ["accession", "location"]
    if labels.evidence.empty:
        return labels.locations[keys]
    cells = labels.evidence.groupby(keys)["evidence_code"].agg(EVIDENCE_SEPARATOR.join)
    return labels.locations[keys].join(cells.rename("evidence"), on=keys).fillna({"evidence": ""})


def _report_class_sizes(labels: LabelTable, file_name: str, report: ImportReport) -> None:
    """List the classes, and those with fewer single-label proteins than a preset has folds."""
    sizes = labels.get_pairs().drop_duplicates("accession", keep=False)["class"].value_counts()
    sizes = sizes.reindex(sorted(labels.locations["class"].unique()), fill_value=0)
    report.add_notes(file_name, f"{len(sizes)} classes: {'; '.join(sizes.index)}.")
    quick_folds, full_folds = PRESETS["quick"].folds, PRESETS["full"].folds
    for study, fold_count, is_too_small in (
        ("any study", quick_folds, sizes < quick_folds),
        ("a full study", full_folds, sizes.between(quick_folds, full_folds - 1)),
    ):
        if is_too_small.any():
            report.add_notes(
                file_name,
                f"Too small for {study}, which needs {fold_count} proteins that have no other "
                f"class: {'; '.join(sizes.index[is_too_small])}.",
            )


def _import_terms(
    draft: DatasetDraft, settings: ImportSettings, identifiers: IdentifierIndex
) -> None:
    """Replace only the parts that the files contain: KEGG's links keep the base's GO terms."""
    tables_by_part: dict[str, list[pd.DataFrame]] = {}
    for path in _expand_paths(settings.terms):
        for part, table in read_terms(InputFile.from_path(path), identifiers, draft.report).items():
            tables_by_part.setdefault(part, []).append(table)
    for part, tables in tables_by_part.items():
        draft.set_table(part, pd.concat(tables).drop_duplicates())


def _import_networks(
    draft: DatasetDraft,
    settings: ImportSettings,
    identifiers: IdentifierIndex,
    *,
    has_string_aliases: bool,
) -> None:
    """Replace all of the base's networks."""
    for part in draft.base.networks.values() if draft.base else ():
        draft.copied_files.pop(part, None)
    for path in _expand_paths(settings.networks):
        with extract_if_zipped(path) as extracted_path:
            edges = read_network(
                extracted_path,
                identifiers,
                settings.min_score,
                draft.report,
                has_string_aliases=has_string_aliases,
            )
        draft.set_table(_derive_network_part_name(path, draft.part_names), edges)


def _derive_network_part_name(path: Path, existing_names: set[str]) -> str:
    stem = re.sub(r"(\.(txt|tsv|csv|xlsx|gz|zip))+$", "", path.name.lower())
    name = "string" if "protein.links" in stem else re.sub(r"\W+", "_", stem).strip("_")
    part = f"network_{name or 'edges'}"
    return f"{part}_{len(existing_names)}" if part in existing_names else part


def _read_optional_file(path: str | None) -> InputFile | None:
    return InputFile.from_path(Path(path).expanduser()) if path else None


def _expand_paths(paths: Sequence[str]) -> list[Path]:
    return [Path(path).expanduser() for path in paths]
