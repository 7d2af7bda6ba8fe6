"""The paper's benchmark: the labeled proteins that pass its filters."""

from dataclasses import dataclass

import pandas as pd

from subloc.core.alignment.families import select_non_redundant
from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import InputError
from subloc.core.settings import BenchmarkSettings


@dataclass(frozen=True)
class Benchmark:
    labels: pd.Series
    """The class of each remaining protein, by accession."""
    filters: pd.DataFrame
    """The columns `filter`, `removed` and `remaining`, in the order applied."""

    def apply_filter(self, keep_mask: pd.Series, reason: str) -> Benchmark:
        """Return the benchmark restricted to `keep_mask`, with `reason` appended to `filters`."""
        labels = self.labels[keep_mask.reindex(self.labels.index, fill_value=False)]
        row = {
            "filter": reason,
            "removed": len(self.labels) - len(labels),
            "remaining": len(labels),
        }
        return Benchmark(labels, pd.DataFrame([*self.filters.to_dict("records"), row]))

    def cap_classes(self, cap: int, seed: int) -> Benchmark:
        """Return a random sample of at most `cap` proteins per class. A `cap` of 0 keeps all."""
        if not cap:
            return self
        shuffled = self.labels.sample(frac=1, random_state=seed)
        return self.apply_filter(
            shuffled.groupby(shuffled).cumcount() < cap, f"Over {cap} in its class"
        )

    def drop_small_classes(self, fold_count: int) -> Benchmark:
        """Return the benchmark without the classes of fewer than `fold_count` proteins.

        Raises:
            InputError: Fewer than two classes remain.
        """
        class_sizes = self.labels.value_counts()
        small_classes = sorted(class_sizes.index[class_sizes < fold_count])
        reason = f"In a class of under {fold_count} proteins ({', '.join(small_classes)})"
        benchmark = (
            self.apply_filter(~self.labels.isin(small_classes), reason) if small_classes else self
        )
        if benchmark.labels.nunique() < 2:
            removals = benchmark.filters[benchmark.filters["removed"] > 0]
            causes = "; ".join(removals["filter"] + ": " + removals["removed"].astype(str))
            raise InputError(
                f"A study needs two classes of {fold_count} proteins or more. "
                f"Removed: {causes or 0}."
            )
        return benchmark


def build_benchmark(dataset: Dataset, hits: pd.DataFrame, settings: BenchmarkSettings) -> Benchmark:
    """Apply the paper's filters to `dataset`. `hits` is its all-against-all search result."""
    sequences = dataset.proteins["sequence"]
    classes = dataset.locations.groupby("accession")["class"]
    min_length, max_length = settings.min_length, settings.max_length
    benchmark = (
        Benchmark(classes.first().reindex(sequences.index), pd.DataFrame())
        .apply_filter(classes.size() > 0, "No curated location")
        .apply_filter(classes.min() != "", "A location that has no class")
        .apply_filter(classes.nunique() == 1, "More than one class")
        .apply_filter(
            sequences.str.len().between(min_length, max_length),
            f"Under {min_length} or over {max_length:,} residues",
        )
        .apply_filter(~sequences.str.contains(r"[BJXZ*]"), "An unknown residue")
    )
    is_non_redundant = select_non_redundant(
        sequences[benchmark.labels.index], hits, settings.max_identity
    )
    benchmark = benchmark.apply_filter(
        is_non_redundant, f"{settings.max_identity:.0%} identical to a longer one"
    )
    if dataset.terms.empty:
        return benchmark
    is_annotated = dataset.terms.groupby("accession").size() > 0
    return benchmark.apply_filter(is_annotated, "No GO term or KEGG pathway")
