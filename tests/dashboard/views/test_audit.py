import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from subloc.core.evaluation.audit import AUDIT_STEPS
from subloc.dashboard.views.audit import EARLIER_STRICT_STEP_NOTE, STRICT_STEP_NOTE


def render_audit_script(rows):
    from types import SimpleNamespace

    from subloc.dashboard.views.audit import render_page

    reader = SimpleNamespace(get_audit=lambda: rows)
    render_page(SimpleNamespace(reader=reader, run={"run_id": "run"}))


@pytest.mark.parametrize(
    ("strict_step", "expected_note"),
    [("no-organelle-names", STRICT_STEP_NOTE), ("family-folds", EARLIER_STRICT_STEP_NOTE)],
    ids=["current", "0.3.0"],
)
def test_strict_step_is_marked(strict_step, expected_note):
    rows = pd.DataFrame(AUDIT_STEPS).rename(columns={"name": "step"})[["step", "protocol"]]
    rows.loc[1:4, "protocol"] = "audit"
    rows.loc[rows["step"] == strict_step, "protocol"] = "strict"
    rows = rows.assign(features="combined", n_features=129, mcc=0.5, perfect_classes=0)
    rows = rows.assign(mcc_low=0.4, mcc_high=0.6)
    page = AppTest.from_function(render_audit_script, args=[rows], default_timeout=60).run()
    assert not page.exception
    [marked] = [each.value for each in page.markdown if expected_note in each.value]
    assert marked.startswith(f"{rows['step'].tolist().index(strict_step) + 1}.")
