"""The commands that train, download and bundle a predictor."""

from pathlib import Path
from typing import Annotated

import typer

from subloc.core.errors import InputError
from subloc.flows.cli.options import (
    ConfigOption,
    DatasetOption,
    LabelColumn,
    ModelName,
)
from subloc.storage.workspace import Workspace

app = typer.Typer()


@app.command("train")
def train_model(
    dataset: DatasetOption = None,
    labels: Annotated[
        Path | None, typer.Option(help="A table of ids and locations. [default: the dataset's]")
    ] = None,
    label_column: LabelColumn = None,
    name: Annotated[
        str | None, typer.Option(help="The model's name. [default: the workspace's default model]")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Train and score a predictor."""
    from subloc.flows.cli.launch import launch_flow, resolve_settings
    from subloc.storage.dataset_catalog import find_dataset
    from subloc.storage.models import get_model_path

    if label_column and not labels:
        raise InputError("--label-column requires --labels.")
    get_model_path(Workspace.from_environment(), name)  # validates the name before Prefect starts
    dataset = dataset and str(find_dataset(Workspace.from_environment(), dataset))
    settings = resolve_settings(config, dataset)
    label_path = labels and str(labels.absolute())
    launch_flow("train", settings=settings, labels=label_path, label_column=label_column, name=name)


@app.command("download")
def download_checkpoint(model: ModelName = None) -> None:
    """Download the ESM-2 checkpoint that new sequences need, for offline use."""
    from subloc.storage.models import find_model

    print(find_model(model).inference.language_model.download_files())


@app.command("bundle", hidden=True)
def bundle_model() -> None:
    """Train the bundled model, and write it into the package."""
    from subloc.core.datasets.dataset import Dataset
    from subloc.core.predictor.estimator import Predictor
    from subloc.storage.models import BUNDLED_MODEL, write_model

    write_model(BUNDLED_MODEL, Predictor().fit(Dataset()).model_)
    print(BUNDLED_MODEL)
