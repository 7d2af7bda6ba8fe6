"""The options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=1, max=65535, help="The dashboard's port.")]
DATASET_HELP = "A dataset directory, or a bundled dataset's name. [default: human]"
# Not a Path, which would normalize the directory ./human to the name human.
DatasetOption = Annotated[str | None, typer.Option(help=DATASET_HELP)]
DatasetArgument = Annotated[str | None, typer.Argument(help=DATASET_HELP)]
ConfigOption = Annotated[Path | None, typer.Option(help="A TOML file of settings.")]
Queries = Annotated[
    list[str], typer.Argument(help="Ids, files of ids, FASTA files or tables, or - for stdin.")
]
ModelName = Annotated[
    str | None, typer.Option(help="A model's name or file, or `paper`. [default: the predictor]")
]
SequenceOnly = Annotated[
    bool, typer.Option("--sequence-only", help="Ignore interactions, annotations and homologs.")
]
Device = Annotated[str, typer.Option(help="For new sequences: auto, cpu, cuda, cuda:N or mps.")]
IdColumn = Annotated[str | None, typer.Option(help="A table's column of ids.")]
SheetName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A workbook's sheet. [default: the first with ids]"),
]
OrganismName = Annotated[
    str | None,
    typer.Option(metavar="NAME_OR_TAXON", help="The ids' organism. [default: detected]"),
]
LabelColumn = Annotated[str | None, typer.Option(help="The table's column of locations.")]
OutputDirectory = Annotated[Path, typer.Argument(metavar="DIR", help="The directory to create.")]
Experimental = Annotated[
    bool, typer.Option("--experimental", help="Keep only UniProt's experimental locations.")
]
MinScore = Annotated[
    int | None, typer.Option(min=0, max=1000, help="The minimum STRING score. [default: 400]")
]
RunId = Annotated[str | None, typer.Option("--run", help="A run's id. [default: the latest]")]
