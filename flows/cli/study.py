"""The commands that run studies and manage their results."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from subloc.flows.cli.options import ConfigOption, DatasetOption, OutputDirectory, RunId
from subloc.storage.workspace import Workspace

app = typer.Typer()


@app.command("run")
def run_study(
    preset: Annotated[
        Literal["quick", "full"] | None, typer.Option(help="[default: quick]")
    ] = None,
    dataset: DatasetOption = None,
    config: ConfigOption = None,
    flow: Annotated[
        Literal["study", "embedding", "selection", "training", "baselines", "audit"],
        typer.Option(help="Run only a part of the study."),
    ] = "study",
    tool: Annotated[
        list[Path] | None, typer.Option(help="Another tool's results to score. May be repeated.")
    ] = None,
) -> None:
    """Run a study and exit."""
    from subloc.flows.cli.launch import launch_flow, resolve_settings
    from subloc.storage.dataset_catalog import find_dataset

    dataset = dataset and str(find_dataset(Workspace.from_environment(), dataset))
    launch_flow(flow, settings=resolve_settings(config, dataset, tool or (), preset=preset))


@app.command("results")
def print_results(
    include_all: Annotated[
        bool, typer.Option("--all", help="Add the audit, and the rows without selection.")
    ] = False,
    run_id: RunId = None,
) -> None:
    """Print the latest study's scores as TSV."""
    from subloc.storage.exports.tables import format_tsv
    from subloc.storage.run_reader import RunReader
    from subloc.storage.runs import find_run

    workspace = Workspace.from_environment()
    run = find_run(workspace, "scores" if include_all else "results", run_id)
    table = RunReader(workspace, run["run_id"]).get_score_table(include_all=include_all)
    sys.stdout.write(format_tsv(table))
    summary = "Run {run_id}: {preset} on {dataset}, {status}.".format(**run)
    if (table["protocol"] == "paper").any():
        summary += " Scores under `paper` are optimistic; quote those under `strict`."
    print(summary, file=sys.stderr)


@app.command("runs")
def print_runs() -> None:
    """List the workspace's runs as TSV."""
    from subloc.storage.exports.tables import format_tsv
    from subloc.storage.runs import list_runs

    columns = ["run_id", "flow", "preset", "dataset", "status", "message"]
    sys.stdout.write(format_tsv(list_runs(Workspace.from_environment())[columns]))


@app.command("export")
def export_run(directory: OutputDirectory, run_id: RunId = None) -> None:
    """Write a run's sequences, labels, families, folds and embeddings, for another method."""
    from subloc.storage.exports.run import export_run
    from subloc.storage.run_reader import RunReader
    from subloc.storage.runs import find_run

    workspace = Workspace.from_environment()
    run = find_run(workspace, "folds", run_id)
    files = export_run(RunReader(workspace, run["run_id"]), run, directory)
    print(f"Run {run['run_id']}: wrote {', '.join(files)} in {directory}.", file=sys.stderr)


@app.command("delete")
def delete_runs(
    run_ids: Annotated[list[str], typer.Argument(help="Run ids, from `subloc runs`.")],
) -> None:
    """Delete runs from the database. Models and datasets are kept."""
    from subloc.storage.runs import delete_runs

    delete_runs(Workspace.from_environment(), run_ids)
    print("Deleted. `subloc prune` removes their unused cache entries.", file=sys.stderr)


@app.command("prune")
def prune_cache(
    remove_all: Annotated[bool, typer.Option("--all", help="Remove every entry.")] = False,
) -> None:
    """Remove the cache entries that no stored run used."""
    from subloc.storage.runs import prune_cache

    freed_bytes = prune_cache(Workspace.from_environment(), include_used=remove_all)
    print(f"Freed {freed_bytes / 1e6:,.1f} MB.", file=sys.stderr)
