"""The `predict` and `explain` commands."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from subloc.core.errors import InputError
from subloc.flows.cli.options import (
    Device,
    IdColumn,
    ModelName,
    OrganismName,
    Queries,
    SequenceOnly,
    SheetName,
)

app = typer.Typer()


@app.command()
def predict(
    file_or_ids: Queries,
    model: ModelName = None,
    sequence_only: SequenceOnly = False,
    organism: OrganismName = None,
    id_column: IdColumn = None,
    sheet: SheetName = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .tsv, .csv or .xlsx file to write.")
    ] = None,
    file_format: Annotated[
        Literal["tsv", "csv", "xlsx"] | None, typer.Option("--format", help="[default: tsv]")
    ] = None,
    layout: Annotated[
        Literal["standard", "appended", "deeploc"],
        typer.Option(help="`appended` adds to your own table; `deeploc` has DeepLoc 2's columns."),
    ] = "standard",
    enrichment: Annotated[Path | None, typer.Option(help="Write enriched compartments.")] = None,
    background: Annotated[
        str | None, typer.Option(help="A file of proteins to test against.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write one HTML file to share.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="[default: all cores]")] = None,
    device: Device = "auto",
    run_id: Annotated[
        str | None, typer.Option("--run", help="The run of the paper's model.")
    ] = None,
) -> None:
    """Print where proteins are in the cell, with a probability for each class."""
    if threads:
        _limit_threads(threads)
    from subloc.core.queries.reader import QueryReader
    from subloc.flows.cli.outputs import OutputOptions
    from subloc.flows.cli.prediction import open_model, write_predictions

    predictor = open_model(model, run_id, device)
    write_predictions(
        predictor,
        QueryReader(predictor, organism, id_column, sheet),
        file_or_ids,
        OutputOptions(output, file_format, layout, enrichment, report),
        background_path=background,
        sequence_only=sequence_only,
    )


@app.command()
def explain(
    file_or_ids: Queries,
    model: ModelName = None,
    sequence_only: SequenceOnly = False,
    organism: OrganismName = None,
    id_column: IdColumn = None,
    sheet: SheetName = None,
    scan: Annotated[
        bool, typer.Option("--scan", help="Also find the residues that matter. It runs ESM-2.")
    ] = False,
    device: Device = "auto",
) -> None:
    """Print the reasons for each predicted location, as TSV."""
    from subloc.core.queries.reader import QueryReader
    from subloc.flows.cli.prediction import MAX_EXPLAINED_QUERIES, write_explanations
    from subloc.storage.models import PAPER, find_model

    if model == PAPER:
        raise InputError("The paper's model gives no reasons.")
    predictor = find_model(model, device=device)
    reader = QueryReader(predictor, organism, id_column, sheet, MAX_EXPLAINED_QUERIES)
    write_explanations(predictor, reader, file_or_ids, scan=scan, sequence_only=sequence_only)


def _limit_threads(threads: int) -> None:
    """The libraries read these as they load, so it must come before any of them is imported."""
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
