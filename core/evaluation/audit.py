"""The leakage audit: steps that remove the leaks of `paper` one at a time, and the controls."""

from typing import Literal, NamedTuple

from subloc.core.settings import ProtocolName

PAPER_FEATURE_COUNT = 129


class AuditStep(NamedTuple):
    name: str
    protocol: str
    """`paper`, `strict`, or `audit` for a step that matches neither protocol."""
    term_source: ProtocolName | Literal["no-components", "random"]
    fold_protocol: ProtocolName
    """The protocol that assigns the folds and ranks the features."""
    smote_protocol: ProtocolName


AUDIT_STEPS = (
    AuditStep("as-published", "paper", "paper", "paper", "paper"),
    AuditStep("smote-in-folds", "audit", "paper", "paper", "strict"),
    AuditStep("no-component-terms", "audit", "no-components", "paper", "strict"),
    AuditStep("family-folds", "audit", "no-components", "strict", "strict"),
    AuditStep("no-organelle-names", "strict", "strict", "strict", "strict"),
    AuditStep("control", "paper", "random", "paper", "paper"),
    AuditStep("control", "strict", "random", "strict", "strict"),
)
TERM_STEP_NAMES = ("no-component-terms", "no-organelle-names")
"""The steps that apply only to a feature set with functional features."""


def select_audit_steps(*, has_terms: bool) -> list[AuditStep]:
    """Return the steps for a feature set. The last one before the controls equals `strict`."""
    if has_terms:
        return list(AUDIT_STEPS)
    return [
        step._replace(protocol="strict") if step.name == "family-folds" else step
        for step in AUDIT_STEPS
        if step.name not in TERM_STEP_NAMES
    ]
