"""Two-dimensional t-SNE maps of the feature sets."""

from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.features.tsne import compute_tsne
from subloc.flows.execution.jobs import Job
from subloc.flows.tasks.features import StudyData
from subloc.storage.cache import CacheContents, CacheEntry, read_joined_features

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def map_features(blocks: list[CacheEntry], cohort: CacheEntry, seed: int) -> CacheContents:
    """Return the t-SNE coordinates of the cohort's proteins."""
    accessions = cohort.read_table("cohort")["accession"]
    points = compute_tsne(read_joined_features(blocks, accessions).values, seed=seed)
    return {"tsne": pd.DataFrame(points, columns=["x", "y"]).assign(accession=accessions)}


def compute_maps(run: Run, data: StudyData) -> None:
    """Run and record `map_features` for each variant."""
    # With the same cohort, the network's map has the same cache key under both protocols.
    common = {"cohort": data.first_cohort, "seed": run.settings.seed}
    jobs = {
        variant: Job(f"t-SNE of {variant}", map_features, data.build_inputs(variant, **common))
        for variant in data.blocks
    }
    for variant, entry in run.executor.iterate_results("Computing maps", jobs):
        run.recorder.add_rows("tsne", entry.read_table("tsne"), **variant._asdict())
