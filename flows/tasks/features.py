"""Features of the whole proteome. No task here receives a label.

A block is one task's feature matrix. A feature set concatenates the blocks in FEATURE_SETS.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from subloc.core.datasets.dataset import TERM_PARTS
from subloc.core.evaluation.protocols import sentences
from subloc.core.features.feature_sets import FEATURE_SETS, Features, select_feature_sets
from subloc.core.features.node2vec import NetworkEmbedder
from subloc.core.features.terms import FunctionalEmbedder, TermEncoder
from subloc.core.settings import FunctionalSettings, NetworkSettings, ProtocolName
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.execution.progress import log_message
from subloc.flows.tasks.benchmark import prepare_benchmark, prepare_cohorts
from subloc.storage.cache import CacheContents, CacheEntry

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def encode_terms(parts: DatasetParts, protocol: ProtocolName) -> CacheContents:
    """Return a binary column for each GO term and KEGG pathway that `protocol` allows."""
    accessions, corpus = _read_corpus(parts, protocol)
    encoder = TermEncoder().fit(corpus)
    return {"features": Features(encoder.transform(corpus), accessions, encoder.vocabulary_)}


def embed_terms(
    parts: DatasetParts, protocol: ProtocolName, settings: FunctionalSettings, seed: int
) -> CacheContents:
    """Return the word2vec embedding of the GO terms and KEGG pathways that `protocol` allows."""
    accessions, corpus = _read_corpus(parts, protocol)
    vectors = FunctionalEmbedder(settings, seed=seed).fit_transform(corpus)
    return {"features": Features.from_numbered_columns(vectors, accessions, "functional")}


def embed_network(
    parts: DatasetParts, settings: NetworkSettings, seed: int, threads: int
) -> CacheContents:
    """Return the node2vec embedding of the union of the networks."""
    with parts.open_dataset() as dataset:
        edges = dataset.edges(settings.sources, weighted=settings.weighted)
        accessions = dataset.proteins.index
    vectors = NetworkEmbedder(settings, seed=seed, threads=threads).fit(edges).transform(accessions)
    features = Features.from_numbered_columns(vectors, accessions, "network")
    return {"features": features, "skipped_cells": dataset.get_skipped_cells()}


def read_features(parts: DatasetParts) -> CacheContents:
    """Return the features that were imported into the dataset."""
    with parts.open_dataset() as dataset:
        table = dataset.features
    return {"features": Features(table.to_numpy("float32"), table.index, table.columns)}


def _read_corpus(parts: DatasetParts, protocol: ProtocolName) -> tuple[pd.Index, list[list[str]]]:
    with parts.open_dataset() as dataset:
        return dataset.proteins.index, sentences(dataset.terms, dataset.proteins.index, protocol)


class FeatureVariant(NamedTuple):
    """A feature set or a block under a protocol. The fields are named as database columns."""

    protocol: ProtocolName
    features: str

    def __str__(self) -> str:
        return f"{self.features} features, {self.protocol}"


@dataclass(frozen=True)
class StudyData:
    """The cache entries that the later steps read."""

    benchmark: CacheEntry
    cohorts: dict[ProtocolName, CacheEntry]
    blocks: dict[FeatureVariant, list[CacheEntry]]

    @property
    def first_cohort(self) -> CacheEntry:
        """For steps that ignore the folds: all protocols have the same proteins."""
        return next(iter(self.cohorts.values()))

    def build_inputs(self, variant: FeatureVariant, **overrides: Any) -> dict[str, Any]:
        """Return a task's `blocks` and `cohort` arguments, updated with `overrides`."""
        cohort = self.cohorts[variant.protocol]
        return {"blocks": self.blocks[variant], "cohort": cohort, **overrides}


def prepare_study_data(run: Run, feature_sets: Sequence[str] | None = None) -> StudyData:
    """Return the benchmark, its folds and `feature_sets`. None selects those of the settings."""
    if feature_sets is None:
        feature_sets, warning = select_feature_sets(run.dataset, run.settings.features)
        if warning:
            log_message(warning)
    variants = [
        FeatureVariant(protocol, name)
        for protocol in run.settings.protocols
        for name in feature_sets
    ]
    benchmark = prepare_benchmark(run)
    return StudyData(benchmark, prepare_cohorts(run, benchmark), _prepare_blocks(run, variants))


def create_block_job(run: Run, block: FeatureVariant) -> Job:
    settings, protocol = run.settings, block.protocol
    if block.features == "imported":
        parts = DatasetParts.from_dataset(run.dataset, "features")
        return Job(
            "Read the imported features", read_features, {"parts": parts}, embedding_name="imported"
        )
    if block.features == "network":
        parts = DatasetParts.from_dataset(run.dataset, "network")
        return Job(
            "Embed the network (node2vec)",
            embed_network,
            {"parts": parts, "settings": settings.network, "seed": settings.seed},
            {"threads": settings.thread_count},
            embedding_name="network",
        )
    inputs = {"parts": DatasetParts.from_dataset(run.dataset, *TERM_PARTS), "protocol": protocol}
    if block.features == "one-hot":
        return Job(f"Encode the terms, {protocol}", encode_terms, inputs)
    return Job(
        f"Embed the terms (word2vec), {protocol}",
        embed_terms,
        inputs | {"settings": settings.functional, "seed": settings.seed},
        embedding_name=f"functional-{protocol}",
    )


def _prepare_blocks(
    run: Run, variants: list[FeatureVariant]
) -> dict[FeatureVariant, list[CacheEntry]]:
    blocks_by_variant = {
        variant: [FeatureVariant(variant.protocol, name) for name in FEATURE_SETS[variant.features]]
        for variant in variants
    }
    unique_blocks = {block for blocks in blocks_by_variant.values() for block in blocks}
    # word2vec is single-threaded, so its tasks run first, in parallel. node2vec uses two threads.
    ordered = sorted(unique_blocks, key=lambda block: (block.features != "functional", block))
    jobs = {block: create_block_job(run, block) for block in ordered}
    entries = dict(run.executor.iterate_results("Embedding", jobs))
    for block, entry in entries.items():
        features = entry.read_features()
        missing = features.accessions[features.missing_mask].to_frame()
        run.recorder.add_rows("missing", missing, **block._asdict())
    if networks := [entry for block, entry in entries.items() if block.features == "network"]:
        run.record_skipped_cells(networks[0].read_table("skipped_cells"))
    return {
        variant: [entries[block] for block in blocks]
        for variant, blocks in blocks_by_variant.items()
    }
