"""The predictor's training pipeline as cached tasks, for the `train` flow and for the study."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from subloc.core.analysis.summaries import summarize_scores
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.list_cells import join_list_cells
from subloc.core.importers.labels import LabelTable
from subloc.core.importers.report import ImportReport
from subloc.core.importers.uniprot import read_sheet
from subloc.core.predictor.input_builder import build_training_data
from subloc.core.predictor.model import Model
from subloc.core.predictor.pipeline import Step, TrainingPipeline
from subloc.core.predictor.training import count_usable_classes
from subloc.flows.execution.code_digests import compute_module_digest
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.execution.progress import log_message
from subloc.flows.execution.step_codecs import (
    StepResult,
    call_step,
    decode_features,
    decode_hits,
    get_decoder,
)
from subloc.flows.tasks.features import FeatureVariant, create_block_job
from subloc.flows.tasks.similarity import run_similarity_search
from subloc.storage.model_replacement import save_model

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


@dataclass(frozen=True)
class CachedPipeline(TrainingPipeline):
    """Runs each step as a cached task. A handle is a cache entry."""

    run: Run

    @classmethod
    def from_run(cls, run: Run) -> Self:
        return cls(run.dataset, run.settings, run)

    def run_steps(self, stage: str, steps: Sequence[Step]) -> list[StepResult]:
        jobs = dict(enumerate(map(_create_step_job, steps)))
        entries = self.run.executor.run_jobs(stage, jobs).values()
        return [
            StepResult(entry.directory, get_decoder(step.function))
            for step, entry in zip(steps, entries, strict=True)
        ]

    def load_result(self, handle: StepResult) -> Any:
        return handle.load_value()

    def find_results(self, function: Callable[..., Any]) -> Iterable[StepResult]:
        directories = sorted(self.run.recorder.workspace.cache.glob(f"{function.__name__}-*"))
        results = [StepResult(directory, get_decoder(function)) for directory in directories]
        return [result for result in results if result.is_intact()]

    def get_dataset(self, *parts: str) -> DatasetParts:
        return DatasetParts.from_dataset(self.dataset, *parts)

    def search_sequences(self) -> StepResult:
        return StepResult(run_similarity_search(self.run).directory, decode_hits)

    def embed_network(self) -> StepResult:
        job = create_block_job(self.run, FeatureVariant("strict", "network"))
        entry = self.run.executor.run_job(job)
        return StepResult(entry.directory, decode_features)

    def report(self, message: str) -> None:
        log_message(message)


def _create_step_job(step: Step) -> Job:
    return Job(
        step.title,
        step.function,
        step.inputs,
        step.resources,
        versions=(*step.versions, compute_module_digest(call_step.__module__)),
        adapter=call_step,
        embedding_name="sequence" if step.function is build_training_data else None,
    )


def read_labels(run: Run, file: str | None, column: str | None) -> pd.DataFrame:
    """Return pairs of `accession` and `class`: those of `file` alone, or else the dataset's."""
    if file is None:
        pairs = run.dataset.labels
        run.record_skipped_cells(run.dataset.get_skipped_cells())
    else:
        input_file, report = InputFile.from_path(Path(file).expanduser()), ImportReport()
        identifiers = run.dataset.identifiers
        sheet = read_sheet(input_file, identifiers)
        pairs = LabelTable.from_sheet(sheet, identifiers, report, label_column=column).get_pairs()
        run.record_input_file(input_file, report)
    fold_count = run.settings.predictor.folds
    usable_classes = count_usable_classes(pairs, fold_count).index
    if small_classes := sorted(set(pairs["class"]) - set(usable_classes)):
        class_names = ", ".join(small_classes)
        log_message(f"Excluded classes with fewer than {fold_count} proteins: {class_names}.")
    return pairs


def train_model(run: Run, pairs: pd.DataFrame, label_file: str, path: Path) -> None:
    """Train a model, write it to `path`, and record its predictions and scores."""
    model = CachedPipeline.from_run(run).train_model(pairs, path.stem, label_file)
    backup_name = save_model(path, model)
    _record_model(run, model)
    for row in summarize_scores(model).itertuples():
        log_message(
            f"Held-out families, {row.evidence}: macro F1 {row.macro_f1:.3f}, calibration error "
            f"{row.calibration_error:.3f}."
        )
    log_message(f"Saved the model as {path}.")
    if backup_name:
        log_message(f"The replaced model is kept under the name {backup_name}.")


def _record_model(run: Run, model: Model) -> None:
    atlas = model.get_atlas()
    predictions = atlas[["locations", "curated", "evidence"]].assign(
        out_of_fold=atlas["out_of_fold"] == "yes"
    )
    probabilities = atlas[model.classes].astype(np.float32).rename_axis(columns="class").stack()
    tables = {
        "models": pd.DataFrame({"proteins": [model.curated_count]}),
        "answers": join_list_cells(predictions.reset_index()),
        "probabilities": probabilities.rename("probability").reset_index(),
        "model_scores": model.calibration.scores,
    }
    for table, rows in tables.items():
        run.recorder.add_rows(table, rows, model=model.name)
    proteins = model.proteins[["symbol", "name", "curated", "family"]].reset_index()
    run.recorder.add_rows("proteins", join_list_cells(proteins))
