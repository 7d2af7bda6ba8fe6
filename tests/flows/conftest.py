from functools import partial

import pytest


@pytest.fixture
def run_narrow_flow(run_flow):
    """`run_flow` with one protocol, two feature sets and one classifier."""
    return partial(
        run_flow,
        protocols=["strict"],
        features=["functional", "network"],
        classifiers=["knn"],
        audit=False,
        baselines={"methods": []},
    )
