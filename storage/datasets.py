"""Writing of a dataset directory."""

import gzip
import shutil
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import tomli_w
from pyarrow import csv

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.layout import DATASET_FORMAT, MANIFEST_NAME
from subloc.core.datasets.registry import DEFAULT_DATASET
from subloc.core.errors import InputError
from subloc.core.formats.atomic_write import create_directory_atomically
from subloc.core.formats.sequences import format_protein_fasta
from subloc.core.importers.builder import DatasetDraft, build_dataset
from subloc.core.importers.report import ImportReport
from subloc.core.importers.sequences import ImportedSequences
from subloc.core.importers.settings import ImportSettings
from subloc.storage.exports.tables import format_tsv

CREDITS_PREFIXES = ("readme", "licen", "sources.")
README_PREFACE = (
    b"This dataset was made from the files in import_report.tsv. "
    b"Its other parts come from the one below.\n\n"
)


def import_files(directory: Path, settings: ImportSettings) -> ImportReport:
    """Create the dataset `directory` atomically from the files in `settings`; return the report."""
    with create_directory_atomically(directory) as temporary_directory:
        draft = build_dataset(settings)
        write_dataset(temporary_directory, directory.absolute().name, draft)
    return draft.report


def write_dataset(
    directory: Path,
    name: str,
    draft: DatasetDraft,
    extra_tables: Mapping[str, pd.DataFrame] | None = None,
    taxon: int | None = None,
) -> None:
    """Write `draft` into the empty `directory`.

    Each of `extra_tables` is written as KEY.tsv. `taxon` overrides the draft's.
    """
    for path in draft.copied_files.values():
        _copy_part(path, directory)
    if draft.sequences:
        _write_sequences(draft.sequences, directory / "proteins.fasta.gz")
    for part, table in draft.tables.items():
        if part == "features":
            table.to_parquet(directory / "features.parquet", index=False)
        else:
            _write_compressed_table(table, directory / f"{part}.tsv.gz")
    if draft.base:
        _copy_credits(draft.base.directory, directory)
    _write_manifest(directory, name, draft.base, taxon or draft.taxon)
    for stem, table in {"import_report": draft.report.to_table(), **(extra_tables or {})}.items():
        (directory / f"{stem}.tsv").write_text(format_tsv(table), encoding="utf-8")
    if Dataset(directory).labels.empty:
        raise InputError(
            "No protein of the new dataset has a location. Pass a table of locations as `labels`."
        )


def _write_manifest(directory: Path, name: str, base: Dataset | None, taxon: int | None) -> None:
    manifest: dict[str, int | str] = {"format": DATASET_FORMAT, "name": name}
    if base and base.directory != DEFAULT_DATASET.directory:
        manifest["base"] = str(base.directory)
    if taxon:
        manifest["taxon"] = taxon
    (directory / MANIFEST_NAME).write_text(tomli_w.dumps(manifest), encoding="utf-8")


def _copy_part(path: Path, directory: Path) -> None:
    """Copy a part, except a derived file of the default dataset, which every dataset can use."""
    if path.parent.name != "derived" or path.suffix != ".parquet":
        shutil.copyfile(path, directory / path.name)
    elif path.parent.parent != DEFAULT_DATASET.directory:
        (directory / "derived").mkdir(exist_ok=True)
        shutil.copyfile(path, directory / "derived" / path.name)


def _copy_credits(base_directory: Path, directory: Path) -> None:
    for path in base_directory.iterdir():
        if path.name.lower().startswith(CREDITS_PREFIXES):
            preface = README_PREFACE if path.name.lower().startswith("readme") else b""
            (directory / path.name).write_bytes(preface + path.read_bytes())


def _write_sequences(sequences: ImportedSequences, path: Path) -> None:
    text = sequences.original_fasta or format_protein_fasta(sequences.proteins)
    path.write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def _write_compressed_table(table: pd.DataFrame, path: Path) -> None:
    # With mtime=0, equal rows give equal bytes, and therefore equal cache keys.
    with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as stream:
        rows = pa.Table.from_pandas(table, preserve_index=False)
        csv.write_csv(rows, stream, csv.WriteOptions(delimiter="\t"))
