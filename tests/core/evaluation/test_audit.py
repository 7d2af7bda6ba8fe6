import pytest

from subloc.core.evaluation.audit import select_audit_steps


@pytest.mark.parametrize(
    ("has_terms", "expected_name"), [(True, "no-organelle-names"), (False, "family-folds")]
)
def test_only_last_step_is_strict(has_terms, expected_name):
    steps = [step for step in select_audit_steps(has_terms=has_terms) if step.name != "control"]
    assert [step.name for step in steps if step.protocol == "strict"] == [expected_name]
    assert steps[-1].name == expected_name
    assert steps[-1].fold_protocol == steps[-1].smote_protocol == "strict"
    assert steps[-1].term_source == "strict" or not has_terms
