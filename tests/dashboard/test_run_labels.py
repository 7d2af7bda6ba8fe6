import json

import pandas as pd
import pytest

from subloc.core.settings import Settings
from subloc.dashboard.run_labels import list_run_differences


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({}, [[], []]),
        ({"seed": 7}, [["seed 0"], ["seed 7"]]),
        ({"network": {"q": 2}}, [["network.q 1.0"], ["network.q 2.0"]]),
        ({"protocols": ["strict"]}, [["protocols strict+paper"], ["protocols strict"]]),
        ({"preset": "full"}, [["quick"], ["full"]]),
        ({"preset": "full", "folds": 3}, [["quick"], ["full", "folds 3"]]),
    ],
)
def test_run_differences_omit_shared_and_preset_values(overrides, expected):
    runs = pd.DataFrame(
        {
            "run_id": run_id,
            "flow": "study",
            "dataset": "human",
            "preset": settings.preset,
            "settings": json.dumps(settings.model_dump() | settings.study_size._asdict()),
        }
        for run_id, settings in [("a", Settings()), ("b", Settings(**overrides))]
    )
    inputs = pd.DataFrame(columns=["run_id", "file", "sha256"])
    assert list(list_run_differences(runs, inputs).values()) == expected
