import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from subloc.core import Settings
from subloc.core.selection.count_search import CountGrid, CountSearch, compute_selection_curves


def test_from_grids_initial_counts():
    def build_search(**settings):
        return CountSearch.from_grids(7, CountGrid(3), CountGrid(None), Settings(**settings))

    assert build_search(step=1) == build_search(preset="full") == CountSearch((1, 2, 3, 4, 5, 6, 7))
    assert build_search(step=3) == CountSearch((3, 6, 7))
    assert build_search() == CountSearch((1, 3, 7))


@given(feature_count=st.integers(1, 800), peak_fraction=st.floats(0, 1))
def test_search_converges_to_peak(feature_count, peak_fraction):
    search = CountSearch.from_grids(
        feature_count, CountGrid(1), CountGrid(15, rounds=3), Settings(preset="full")
    )
    peak = max(round(peak_fraction * feature_count), 1)
    scored = pd.Series(dtype=float)
    while pending := search.get_pending_counts(scored.to_frame()):
        scored = pd.concat([scored, -abs(pd.Series(pending, pending) - peak)]).sort_index()
    assert len(scored) <= 21
    assert scored.index.max() == feature_count
    assert abs(search.select_best_count(scored) - peak) <= feature_count / 80 + 1


def test_strict_count_ignores_own_fold_scores():
    rng = np.random.default_rng(0)
    search = CountSearch((1, 9, 25, 60), rounds=3)
    scores = pd.DataFrame(rng.random((60, 5)), index=range(1, 61))
    changed = scores.copy()
    changed[2] = rng.random(60) * 50
    before, after = (compute_selection_curves(table, strict=True) for table in (scores, changed))
    assert search.get_candidates(before[2]) == search.get_candidates(after[2])
    assert search.select_best_count(before[2]) == search.select_best_count(after[2])
    assert search.select_best_count(before[0]) != search.select_best_count(after[0])
    assert compute_selection_curves(scores, strict=False)[2].equals(scores.mean(axis=1))
