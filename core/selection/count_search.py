"""Incremental feature selection: the search for the best number of top-ranked features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from subloc.core.settings import Settings


@dataclass(frozen=True)
class CountGrid:
    """A search's resolution: `size` initial counts, then `rounds` of bisection around the best."""

    size: int | None
    """The number of initial counts, or None to score every count."""
    rounds: int = 0


@dataclass(frozen=True)
class CountSearch:
    """A deterministic search over feature counts. A `curve` is a series of scores by count."""

    initial_counts: tuple[int, ...]
    rounds: int = 0

    @classmethod
    def from_grids(
        cls, feature_count: int, coarse_grid: CountGrid, fine_grid: CountGrid, settings: Settings
    ) -> CountSearch:
        """Return the search that `settings` selects. It always includes `feature_count` itself."""
        grid = fine_grid if settings.study_size.refine else coarse_grid
        if settings.step or grid.size is None:
            step = settings.step or 1
            return cls((*range(step, feature_count, step), feature_count))
        # The spacing is smaller at low counts, where the curve is steep.
        spaced_counts = np.ceil(feature_count * np.linspace(0, 1, grid.size + 1)[1:] ** 2.5).astype(
            int
        )
        return cls(tuple(np.unique(spaced_counts).tolist()), grid.rounds)

    def get_candidates(self, curve: pd.Series) -> list[int]:
        """Return the counts that the search visits, up to the first round that `curve` lacks."""
        counts = list(self.initial_counts)
        for _ in range(self.rounds):
            if not set(counts) <= set(curve.index):
                break
            peak_index = counts.index(int(curve[counts].idxmax()))
            bracket = [0, *counts, counts[-1]][peak_index : peak_index + 3]
            midpoints = {max(sum(bracket[:2]) // 2, 1), sum(bracket[1:]) // 2}
            counts = sorted({*counts, *midpoints})
        return counts

    def select_best_count(self, curve: pd.Series) -> int:
        """Return the smallest visited count with the highest score."""
        return int(curve[self.get_candidates(curve)].idxmax())

    def get_pending_counts(self, curves: pd.DataFrame) -> list[int]:
        """Return the unscored counts that the search needs next, for any column of `curves`."""
        visited = {count for name in curves for count in self.get_candidates(curves[name])}
        return sorted((visited or set(self.initial_counts)) - set(curves.index))


def compute_selection_curves(scores: pd.DataFrame, *, strict: bool) -> pd.DataFrame:
    """Return the curve that selects each fold's count, from `scores` by count and fold.

    If `strict`, it is the mean of the other folds, so a fold's own scores affect neither its
    count nor the counts that its search visits. Otherwise it is the mean of all folds.
    """
    return pd.DataFrame(
        {fold: (scores.drop(columns=fold) if strict else scores).mean(axis=1) for fold in scores}
    )
