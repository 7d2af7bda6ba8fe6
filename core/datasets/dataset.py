"""A dataset directory, whose parts are read on first use. docs/datasets.md defines the format."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from subloc.core.datasets import reference
from subloc.core.datasets.annotations import (
    expand_go_terms,
    expand_kegg_terms,
    normalize_go_parents,
    normalize_ontology,
)
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.layout import (
    MANIFEST_NAME,
    find_part_files,
    find_unrecognized_files,
    read_manifest,
)
from subloc.core.datasets.locations import LocationRules
from subloc.core.datasets.registry import (
    BUNDLED_DATASETS,
    DEFAULT_DATASET,
    resolve_dataset_directory,
)
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import parse_weights
from subloc.core.formats.input_file import read_text
from subloc.core.formats.sequences import extract_header_aliases, find_header_taxon, read_proteins
from subloc.core.formats.table_reader import read_table

TERM_PARTS = ("go", "kegg")
ACCESSION_COLUMNS = ("accession", "protein1", "protein2")


class Dataset:
    """Proteins with their locations, terms and interactions.

    Each table is read on first access, which raises `InputError` if its file is invalid.

    Args:
        directory: The path of a dataset directory, or the name of a bundled dataset if no
            directory has that name. None selects the default dataset, `human`.

    Attributes:
        directory: The absolute path of the dataset directory.
        name: The name in dataset.toml, or else the directory's name.
        base_directory: The directory of the dataset that this one was imported over, whose
            derived files are reused for unchanged sequences.
        files: The path of each part, by part name.

    Raises:
        InputError: The directory does not exist, lacks a required file, has two files for one
            part, or has an unsupported format.
    """

    def __init__(self, directory: str | Path | None = None) -> None:
        self.directory = resolve_dataset_directory(directory)
        if not self.directory.is_dir():
            raise InputError(f"There is no dataset directory at {self.directory}.")
        self._manifest = read_manifest(self.directory)
        self.name = str(self._manifest.get("name") or self.directory.name)
        self.base_directory = self.directory / str(
            self._manifest.get("base") or DEFAULT_DATASET.directory
        )
        default_files = {"location_classes": reference.DEFAULT_CLASS_RULES_PATH}
        self.files = default_files | find_part_files(self.directory)
        self._skipped_cells: dict[tuple[str, str], pd.Series] = {}

    @cached_property
    def taxon(self) -> int | None:
        """The NCBI taxon of the proteins, or None if it is unknown.

        In order of precedence: the registry's, `taxon` in dataset.toml, the most frequent `OX=`
        of the FASTA headers, or that of a bundled dataset that has most of the accessions.
        """
        for bundled in BUNDLED_DATASETS.values():
            if bundled.directory == self.directory.resolve():
                return bundled.taxon
        if (declared := self._manifest.get("taxon")) is not None:
            if not (str(declared).isdecimal() and int(str(declared)) > 0):
                raise InputError(
                    f"{self.directory / MANIFEST_NAME}: taxon must be a positive integer, such "
                    f"as 9606; got {declared!r}."
                )
            return int(str(declared))
        if header_taxon := find_header_taxon(read_text(self.files["proteins"])):
            return header_taxon
        for bundled in BUNDLED_DATASETS.values():
            if self.proteins.index.isin(Dataset(bundled.directory).proteins.index).mean() > 0.5:
                return bundled.taxon
        return None

    @cached_property
    def digests(self) -> dict[str, str]:
        """The SHA-256 digest of each part's file, by part name."""
        return {
            part: hashlib.sha256(path.read_bytes()).hexdigest() for part, path in self.files.items()
        }

    @property
    def networks(self) -> dict[str, str]:
        """The part name of each network, by network name."""
        return {
            part[len("network_") :] or part: part
            for part in self.files
            if part.startswith("network")
        }

    @property
    def unrecognized_files(self) -> list[str]:
        """The names of the data files that are ignored because the format does not define them."""
        return find_unrecognized_files(self.directory)

    @cached_property
    def proteins(self) -> pd.DataFrame:
        """The columns `entry`, `symbol`, `name` and `sequence`, indexed by sorted `accession`."""
        return read_proteins(self.files["proteins"])

    @cached_property
    def locations(self) -> pd.DataFrame:
        """The columns `accession`, `location` and `class`, which is empty if no rule applies."""
        table = self._read_part("locations", ["accession", "location"])
        table = self._classify_locations(table)
        self._record_skipped("locations", "no class", table["location"][table["class"] == ""])
        return table

    @property
    def labels(self) -> pd.DataFrame:
        """The distinct pairs of `accession` and non-empty `class`."""
        classified = self.locations[self.locations["class"] != ""]
        return classified[["accession", "class"]].drop_duplicates(ignore_index=True)

    @cached_property
    def ontology(self) -> pd.DataFrame:
        """The `name` and `aspect` of each GO term, indexed by `go_id`."""
        return normalize_ontology(self._read_part("go_terms", ["go_id"], ["name", "aspect"]))

    @cached_property
    def go_parents(self) -> pd.DataFrame:
        """The `go_id` and `parent` of GO's edges; the reference's if the dataset has no file."""
        if "go_parents" not in self.files:
            return reference.read_go_parents()
        edges = self._read_part("go_parents", ["go_id", "parent"], ["relation"])
        return normalize_go_parents(edges, self.ontology)

    @cached_property
    def terms(self) -> pd.DataFrame:
        """The columns `accession`, `term`, `aspect` and `name`.

        `aspect` is BP, MF, CC, KEGG, or empty if unknown. `name` is the term's name in
        go_terms.tsv, or empty.
        """
        go = self.read_go_annotations()
        pathways = self._read_part("kegg", ["accession", "pathway"])
        kegg = expand_kegg_terms(pathways, self.files.get("kegg", Path()).name)
        table = pd.concat([go, kegg])[["accession", "term", "aspect"]].astype(str).drop_duplicates()
        table["name"] = table["term"].map(self.ontology["name"]).astype(str).fillna("")
        return table.sort_values(["accession", "term"], ignore_index=True)

    @cached_property
    def aliases(self) -> pd.DataFrame:
        """The columns `accession`, `alias` and `kind`, including names in the FASTA headers."""
        table = self._read_part("aliases", ["accession", "alias"], ["kind"])
        header_aliases = extract_header_aliases(self.proteins)
        table = pd.concat([table.assign(kind=table["kind"].str.lower()), header_aliases])
        return table[table["alias"] != ""].drop_duplicates(ignore_index=True)

    @cached_property
    def identifiers(self) -> IdentifierIndex:
        """The index that resolves accessions and aliases to this dataset's proteins."""
        return IdentifierIndex.from_proteins(self.proteins.reset_index(), self.aliases, self.taxon)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The imported features of every protein, centered, with missing values set to zero."""
        table = pd.read_parquet(self.files["features"]).set_index("accession")
        return (table - table.mean()).reindex(self.proteins.index).fillna(0)

    def edges(self, sources: Sequence[str] = (), *, weighted: bool = False) -> pd.DataFrame:
        """Return the interactions of one or more networks.

        Args:
            sources: Network names, such as "string". Empty selects all networks.
            weighted: Whether to read the `weight` column. If False, every weight is 1.

        Returns:
            The columns `protein1`, `protein2` and `weight`.

        Raises:
            InputError: A network does not exist, or `weighted` is set and a weight is missing
                or not positive.
        """
        names = [source.lower() for source in sources] or list(self.networks)
        if not names or not set(names) <= set(self.networks):
            available = ", ".join(self.networks) or "none"
            requested = ", ".join(sources) or "a network"
            raise InputError(
                f"The study needs {requested}; the networks of {self.name} are: {available}."
            )
        tables = []
        for part in (self.networks[name] for name in names):
            table = self._read_part(part, ["protein1", "protein2"], ["weight"])
            file_name = self.files[part].name
            if weighted and (table["weight"] == "").all():
                raise InputError(
                    f"`network.weighted` is set, but {file_name} has no `weight` column."
                )
            weights = parse_weights(table["weight"], file_name) if weighted else 1.0
            tables.append(table.assign(weight=weights))
        return pd.concat(tables, ignore_index=True)

    def read_location_evidence(self) -> pd.DataFrame:
        """Return the rows of `locations` with the column `evidence`, empty if the file has none."""
        table = self._read_part("locations", ["accession", "location"], ["evidence"])
        return self._classify_locations(table)

    def read_go_annotations(self) -> pd.DataFrame:
        """Return `accession`, `term`, `aspect` and `evidence` of the usable GO annotations."""
        table = self._read_part("go", ["accession", "go_id"], ["aspect", "evidence", "qualifier"])
        go = expand_go_terms(table, self.ontology["aspect"])
        self._record_skipped("go", "not a GO id", go["go_id"][go["term"].isna()])
        go = go.dropna()
        without_aspect = go["term"][go["aspect"] == ""]
        self._record_skipped("go", "no aspect, so unused under strict", without_aspect)
        return go[["accession", "term", "aspect", "evidence"]]

    def read_import_report(self) -> pd.DataFrame:
        """Return `file`, `outcome`, `rows` and `examples`; no rows if it was not imported."""
        columns = ["file", "outcome", "rows", "examples"]
        path = self.directory / "import_report.tsv"
        table = read_table(path, columns) if path.exists() else pd.DataFrame(columns=columns)
        return table.assign(rows=pd.to_numeric(table["rows"], errors="coerce").astype("Int64"))

    def get_term_names(self) -> pd.Series:
        """Return the name of each term, indexed by `term`."""
        pathways = pd.Index(self.terms["term"][self.terms["aspect"] == "KEGG"].unique())
        names = pd.concat([self.ontology["name"], reference.get_pathway_names(pathways)])
        return names[~names.index.duplicated()].rename("name").rename_axis("term")

    def get_skipped_cells(self) -> pd.DataFrame:
        """Return `file`, `reason`, `cells` (a count) and `examples`, for the parts read so far."""
        rows = [
            (file_name, reason, len(cells), ", ".join(cells.drop_duplicates()[:3]))
            for (file_name, reason), cells in sorted(self._skipped_cells.items())
        ]
        return pd.DataFrame(rows, columns=["file", "reason", "cells", "examples"])

    def _classify_locations(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return one row per location in a `location` cell, with its `class`."""
        rules = LocationRules(self.files["location_classes"])
        classified = {cell: rules.classify_cell(cell) for cell in table["location"].unique()}
        rows = [
            (accession, location, class_name, *other_cells)
            for accession, cell, *other_cells in table.to_numpy().tolist()
            for location, class_name in classified[cell]
        ]
        return pd.DataFrame(rows, columns=table.columns.insert(2, "class"), dtype=str)

    def _read_part(
        self, part: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Return the part's rows whose accessions are in the FASTA file; none if it is absent."""
        if part not in self.files:
            return pd.DataFrame(columns=[*required, *optional], dtype=str)
        table = read_table(self.files[part], required, optional)
        unknown_accessions = []
        for column in (name for name in ACCESSION_COLUMNS if name in required):
            table[column] = table[column].str.upper()
            is_known = table[column].isin(self.proteins.index)
            unknown_accessions.append(table[column][~is_known])
            if len(table) and not is_known.any():
                raise InputError(
                    f"No `{column}` of {self.files[part].name} is a protein of the FASTA file: "
                    f"got {table[column].iloc[0]!r}, expected an id such as "
                    f"{self.proteins.index[0]!r}."
                )
            table = table[is_known]
        if unknown_accessions:
            self._record_skipped(part, "not in the FASTA file", pd.concat(unknown_accessions))
        return table

    def _record_skipped(self, part: str, reason: str, cells: pd.Series) -> None:
        if len(cells):
            self._skipped_cells[self.files[part].name, reason] = cells
