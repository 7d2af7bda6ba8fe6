"""The training pipeline. `Predictor.fit` runs it in process, and the flows as cached tasks."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

import pandas as pd

from subloc.core.alignment.mmseqs import compute_similarity
from subloc.core.datasets.dataset import Dataset
from subloc.core.features.language_model import resolve_language_model
from subloc.core.features.node2vec import NetworkEmbedder
from subloc.core.features.sequence_vectors import (
    DERIVED_KIND,
    drop_embedded,
    embed_batch,
    list_new_sequences,
)
from subloc.core.native_threads import limit_native_threads
from subloc.core.predictor.input_builder import build_training_data
from subloc.core.predictor.inputs import INPUTS
from subloc.core.predictor.model import Model, ModelMetadata
from subloc.core.predictor.training import build_targets, calibrate_folds, train_fold
from subloc.core.settings import Settings

SEQUENCES_PER_STEP = 250
RESIDUES_PER_CORE_SECOND = 3000
"""The throughput of the smallest ESM-2, used to estimate the duration."""

type Handle = Any
"""A step's result. Pass it to another step, or get its value from `load_result`."""


@dataclass(frozen=True)
class Step:
    title: str
    function: Callable[..., Any]
    inputs: Mapping[str, Any]
    resources: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that do not identify the result."""
    versions: tuple[str, ...] = ()
    """Values that identify the result without being arguments."""


@dataclass(frozen=True)
class TrainingPipeline:
    """Runs the steps in this process. A subclass overrides the execution methods at the end."""

    dataset: Dataset
    settings: Settings

    def train_model(self, pairs: pd.DataFrame, name: str = "", label_file: str = "") -> Model:
        """Return a model of `pairs`, which has a row for each `accession` and `class`."""
        settings, inputs = self.settings, self.prepare_inputs(pairs)
        fold_results = self.run_per_fold(
            "Train the predictor", train_fold, inputs, settings.predictor.folds
        )
        inputs_with_folds = inputs | {"fold_results": fold_results}
        calibration = self.run_step(
            Step("Calibrate and score the predictor", calibrate_folds, inputs_with_folds)
        )
        return Model(
            name=name,
            metadata=build_metadata(self.dataset, label_file, settings),
            proteome=self.load_result(inputs["data"]).proteome,
            targets=self.load_result(inputs["targets"]),
            networks=[self.load_result(result).networks for result in fold_results],
            calibration=self.load_result(calibration),
            device=settings.device,
        )

    def prepare_inputs(self, pairs: pd.DataFrame) -> dict[str, Handle]:
        """Return the label-free `data`, and the `targets` with their folds."""
        settings, checkpoint = self.settings, self.settings.predictor.checkpoint
        parts = [part for each in INPUTS.values() for part in each.dataset_parts]
        inputs = {
            "dataset": self.get_dataset("aliases", *parts),
            "hits": self.search_sequences(),
            "vector_batches": self.embed_new_sequences(),
            "node2vec_vectors": self.embed_network() if self.dataset.networks else None,
            "checkpoint": checkpoint,
            "network_names": settings.network.sources,
            "settings": settings.benchmark,
            "seed": settings.seed,
        }
        recipe = resolve_language_model(checkpoint).recipe
        data = self.run_step(
            Step("Build the predictor's inputs", build_training_data, inputs, {}, recipe)
        )
        inputs = {"data": data, "pairs": pairs.sort_values(["accession", "class"])}
        inputs |= {"fold_count": settings.predictor.folds, "seed": settings.seed}
        targets = self.run_step(Step("Assign the families to folds", build_targets, inputs))
        return {"data": data, "targets": targets}

    def embed_new_sequences(self) -> list[Handle]:
        """Return vector tables for the sequences that no dataset file covers."""
        checkpoint = self.settings.predictor.checkpoint
        recipe = resolve_language_model(checkpoint).recipe
        inputs = {"dataset": self.get_dataset(DERIVED_KIND), "checkpoint": checkpoint}
        listing = self.run_step(
            Step("List the sequences without ESM-2 vectors", list_new_sequences, inputs, {}, recipe)
        )
        sequences = self.load_result(listing).set_index("digest")["sequence"]
        reused: list[Handle] = []
        for handle in self.find_results(embed_batch) if len(sequences) else ():
            table = self.load_result(handle)
            remaining = drop_embedded(sequences, table)
            if tuple(table.attrs["recipe"]) == recipe and len(remaining) < len(sequences):
                sequences, reused = remaining, [*reused, handle]
        handles = [*reused, *self._embed_in_batches(sequences)] if len(sequences) else reused
        # The order does not depend on which were reused, so that a repeated run has equal keys.
        return sorted(handles, key=lambda handle: self.load_result(handle)["digest"].iloc[0])

    def _embed_in_batches(self, sequences: pd.Series) -> list[Handle]:
        checkpoint, resources = self.settings.predictor.checkpoint, {"device": self.settings.device}
        model = resolve_language_model(checkpoint)
        recipe = model.recipe
        residue_count = sequences.str.len().clip(upper=model.head_length + model.tail_length).sum()
        minutes = -(-residue_count // (RESIDUES_PER_CORE_SECOND * 60 * self.settings.thread_count))
        self.report(
            f"{len(sequences):,} sequences are new: up to about {minutes} min with ESM-2 8M."
        )
        steps = [
            Step(
                f"Embed from sequence {n * SEQUENCES_PER_STEP + 1:,} of {len(sequences):,} (ESM-2)",
                embed_batch,
                {"sequences": batch, "checkpoint": checkpoint},
                resources,
                recipe,
            )
            for n, batch in enumerate(batched(sequences, SEQUENCES_PER_STEP, strict=False))
        ]
        return self.run_steps("Embedding sequences", steps)

    def run_per_fold(
        self, title: str, function: Callable[..., Any], inputs: Mapping[str, Any], fold_count: int
    ) -> list[Handle]:
        """Run `function` for each `fold`, with the predictor's `settings`, `seed` and `device`."""
        common = {**inputs, "settings": self.settings.predictor, "seed": self.settings.seed}
        resources = {"device": self.settings.device}
        steps = [
            Step(f"{title}, fold {fold + 1}", function, common | {"fold": fold}, resources)
            for fold in range(fold_count)
        ]
        return self.run_steps(title, steps)

    def run_step(self, step: Step) -> Handle:
        return self.run_steps(step.title, [step])[0]

    def run_steps(self, stage: str, steps: Sequence[Step]) -> list[Handle]:
        """Run `steps` concurrently, each with one native thread, as the flow's tasks do."""
        from subloc.core.neural import create_torch_pool

        with limit_native_threads(), create_torch_pool(self.settings.thread_count) as pool:
            return list(
                pool.map(lambda step: step.function(**step.inputs, **step.resources), steps)
            )

    def load_result(self, handle: Handle) -> Any:
        return handle

    def find_results(self, function: Callable[..., Any]) -> Iterable[Handle]:
        """Return the results that earlier runs computed with `function`."""
        return ()

    def get_dataset(self, *parts: str) -> Handle:
        """Return the dataset, for a step that reads only its sequences and these `parts`."""
        return self.dataset

    def search_sequences(self) -> Handle:
        return compute_similarity(self.dataset, threads=self.settings.thread_count)

    def embed_network(self) -> Handle:
        settings = self.settings
        edges = self.dataset.edges(settings.network.sources, weighted=settings.network.weighted)
        embedder = NetworkEmbedder(
            settings.network, seed=settings.seed, threads=settings.thread_count
        )
        return embedder.fit(edges).transform(self.dataset.proteins.index)

    def report(self, message: str) -> None:
        """Show a progress message. In process there is no output."""


def build_metadata(dataset: Dataset, label_file: str, settings: Settings) -> ModelMetadata:
    digests = {part: digest for part, digest in dataset.digests.items() if "blast" not in part}
    return ModelMetadata(
        dataset=dataset.name,
        labels=label_file,
        checkpoint=settings.predictor.checkpoint,
        family_identity=settings.benchmark.family_identity,
        family_coverage=settings.benchmark.family_coverage,
        settings=settings.model_dump_json(include={"seed", "benchmark", "network", "predictor"}),
        inputs=json.dumps(digests),
        taxon=dataset.taxon,
    )
