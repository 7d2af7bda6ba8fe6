"""The study's flows, and the flow that trains the predictor.

Each flow also runs the steps that it depends on, from the cache where possible, and returns the
run's id in the database. The function names are the entry points of stored deployments.
"""

from dataclasses import replace
from pathlib import Path

from subloc.core.settings import Settings
from subloc.flows.execution.cancellation import create_cancellable_flow
from subloc.flows.execution.run import start_run
from subloc.flows.tasks.audit import audit_leakage
from subloc.flows.tasks.comparison import read_external_tools, score_baselines
from subloc.flows.tasks.features import prepare_study_data
from subloc.flows.tasks.maps import compute_maps
from subloc.flows.tasks.paper_model import train_paper_model
from subloc.flows.tasks.predictor import read_labels, train_model
from subloc.flows.tasks.selection import compute_rankings, score_classifiers
from subloc.storage.models import get_model_path
from subloc.storage.workspace import Workspace


@create_cancellable_flow(name="study")
def study(settings: Settings = Settings()) -> str:
    """Run every step: features, selection, classifiers, maps, the audit and the baselines."""
    with start_run("study", settings) as run:
        data = prepare_study_data(run)
        tools = read_external_tools(run, data)
        rankings = compute_rankings(run, data)
        sweeps = score_classifiers(run, data, rankings)
        train_paper_model(run, data, sweeps)
        compute_maps(run, data)
        if settings.audit:
            audit_leakage(run, data.benchmark)
        score_baselines(run, data, sweeps, tools)
    return run.recorder.run_id


@create_cancellable_flow(name="embedding")
def embedding(settings: Settings = Settings()) -> str:
    """Build the benchmark and its feature sets, and compute their t-SNE maps."""
    with start_run("embedding", settings) as run:
        data = prepare_study_data(run)
        compute_maps(run, data)
    return run.recorder.run_id


@create_cancellable_flow(name="selection")
def selection(settings: Settings = Settings()) -> str:
    """Rank each feature set with Boruta and mRMR."""
    with start_run("selection", settings) as run:
        data = prepare_study_data(run)
        compute_rankings(run, data)
    return run.recorder.run_id


@create_cancellable_flow(name="training")
def training(settings: Settings = Settings()) -> str:
    """Score the classifiers over feature counts, and fit the paper's model."""
    with start_run("training", settings) as run:
        data = prepare_study_data(run)
        rankings = compute_rankings(run, data)
        sweeps = score_classifiers(run, data, rankings)
        train_paper_model(run, data, sweeps)
    return run.recorder.run_id


@create_cancellable_flow(name="baselines")
def baselines(settings: Settings = Settings()) -> str:
    """Compare the baselines and any external tools with the paper's model."""
    with start_run("baselines", settings) as run:
        data = prepare_study_data(run, [run.widest_feature_set])
        tools = read_external_tools(run, data)
        rankings = compute_rankings(run, data)
        forest_settings = settings.model_copy(update={"classifiers": ("forest",)})
        sweeps = score_classifiers(replace(run, settings=forest_settings), data, rankings)
        score_baselines(run, data, sweeps, tools)
    return run.recorder.run_id


@create_cancellable_flow(name="audit")
def audit(settings: Settings = Settings()) -> str:
    """Remove the paper's sources of leakage one at a time, and score a random-feature control."""
    with start_run("audit", settings) as run:
        data = prepare_study_data(run, feature_sets=[])
        audit_leakage(run, data.benchmark)
    return run.recorder.run_id


@create_cancellable_flow(name="train")
def train(
    settings: Settings = Settings(),
    labels: str | None = None,
    label_column: str | None = None,
    name: str | None = None,
) -> str:
    """Train and score the multi-label predictor, and predict the whole proteome.

    Args:
        settings: Training uses the dataset and the `predictor` and `network` sections.
        labels: Path of a table of ids and locations. Empty selects the dataset's labels.
        label_column: The column of `labels` that contains the locations.
        name: The model's name. If empty, the model becomes the workspace's default.
    """
    path = get_model_path(Workspace.from_environment(), name)
    with start_run("train", settings, path.stem) as run:
        pairs = read_labels(run, labels or None, label_column or None)
        train_model(run, pairs, Path(labels or "").name, path)
    return run.recorder.run_id
