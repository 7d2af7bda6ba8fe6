"""The commands that build datasets."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from subloc.core.errors import rename_parameters
from subloc.flows.cli.options import (
    ConfigOption,
    DatasetArgument,
    Experimental,
    IdColumn,
    LabelColumn,
    MinScore,
    OutputDirectory,
    SheetName,
)
from subloc.option_names import OPTION_NAMES

if TYPE_CHECKING:
    from subloc.core.importers.report import ImportReport

app = typer.Typer()


@app.command("import")
def import_dataset(
    directory: OutputDirectory,
    labels: Annotated[str | None, typer.Option(help="A table of ids and locations.")] = None,
    sequences: Annotated[
        str | None, typer.Option(help="FASTA, or UniProt's TSV or flat file.")
    ] = None,
    terms: Annotated[
        list[str] | None, typer.Option(help="GAF, OBO, KEGG links or a table.")
    ] = None,
    network: Annotated[list[str] | None, typer.Option(help="STRING, PSI-MITAB or edges.")] = None,
    features: Annotated[
        str | None, typer.Option(help="A table of ids and numeric features.")
    ] = None,
    aliases: Annotated[list[str] | None, typer.Option(help="STRING's, or a table of ids.")] = None,
    base: Annotated[str, typer.Option(help="A dataset directory, or none. [default: human]")] = "",
    label_column: LabelColumn = None,
    id_column: IdColumn = None,
    sheet: SheetName = None,
    experimental: Experimental = False,
    min_score: MinScore = None,
) -> None:
    """Build a dataset from your files. --terms, --network and --aliases may be repeated."""
    from subloc.core.importers.settings import ImportSettings
    from subloc.core.settings_file import merge_settings
    from subloc.storage.datasets import import_files

    settings = merge_settings(
        ImportSettings,
        None,
        base=base,
        sequences=sequences,
        labels=labels,
        label_column=label_column,
        id_column=id_column,
        sheet=sheet,
        experimental=experimental,
        terms=terms,
        networks=network,
        aliases=aliases,
        min_score=min_score,
        features=features,
    )
    _print_report(import_files(directory, settings), directory)


@app.command("fetch")
def fetch_dataset(
    directory: OutputDirectory,
    taxon: Annotated[int, typer.Option(min=1, help="NCBI taxon id, such as 10090 (mouse).")],
    kegg: Annotated[bool, typer.Option("--kegg", help="Also KEGG; academic use only.")] = False,
    experimental: Experimental = False,
    min_score: MinScore = None,
    string_version: Annotated[str | None, typer.Option(help="[default: 12.5]")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file, for mirrors.")] = None,
) -> None:
    """Build a dataset directory from the current UniProt, STRING and GO."""
    from subloc.core.importers.settings import FetchSettings
    from subloc.core.settings_file import merge_settings
    from subloc.flows.downloads.providers import fetch_and_import

    settings = merge_settings(
        FetchSettings,
        config,
        taxon=taxon,
        kegg=kegg or None,
        experimental=experimental or None,
        min_score=min_score,
        string_version=string_version,
    )
    report = fetch_and_import(directory, settings, _print_message)
    _print_report(report, directory)


@app.command("derive")
def derive_file(
    kind: Literal["similarity", "blast", "esm"],
    dataset: DatasetArgument = None,
    config: ConfigOption = None,
) -> None:
    """Compute a dataset's MMseqs2 hits, BLAST hits or ESM-2 vectors, and store them in it."""
    from subloc.core.datasets.dataset import Dataset
    from subloc.core.settings_file import read_settings
    from subloc.flows.cli.derive import DERIVED_FILE_WRITERS

    settings = read_settings(config)
    print(DERIVED_FILE_WRITERS[kind](Dataset(dataset or settings.dataset), settings))


@app.command("similarity")
def derive_similarity(dataset: DatasetArgument = None) -> None:
    """An alias of `derive similarity`."""
    derive_file("similarity", dataset)


def _print_message(message: str) -> None:
    print(rename_parameters(message, OPTION_NAMES), file=sys.stderr)


def _print_report(report: ImportReport, directory: Path) -> None:
    from subloc.storage.exports.tables import format_tsv

    table = report.to_table()
    table["outcome"] = [rename_parameters(outcome, OPTION_NAMES) for outcome in table["outcome"]]
    sys.stdout.write(format_tsv(table))
    _print_message(f"Next: subloc run --dataset {directory}, or subloc train --dataset {directory}")
