"""The "Leakage audit" page: how much of the paper's score is due to its protocol."""

import streamlit as st

from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import show_collapsed_table, show_figure
from subloc.dashboard.display_text import MCC_DESCRIPTION, PROTOCOL_LABELS, PUBLISHED_MCC
from subloc.dashboard.figures.comparison import plot_audit_waterfall, plot_control_bars

GLOSSARY_TERMS = ("MCC", "SMOTE", "GO and KEGG terms", "Family", "Feature")
STEP_DESCRIPTIONS = {
    "as-published": (
        PROTOCOL_LABELS["paper"],
        "The study as we read the paper. SMOTE fills the small classes with blends of real "
        "proteins before any protein is set aside for testing.",
    ),
    "smote-in-folds": (
        "No blends of test proteins",
        "Blends are now made from training proteins only. Before, the model had studied near "
        "copies of the proteins that it was then tested on.",
    ),
    "no-component-terms": (
        "No location terms",
        "GO's cellular-component terms are withheld. A protein annotated “mitochondrial matrix” "
        "needs no prediction, and the proteins that do need one lack such terms.",
    ),
    "family-folds": (
        "Families kept together",
        "A protein's close relatives are set aside with it, and features are chosen without it.",
    ),
    "no-organelle-names": (
        "No organelle in a term's name",
        "Terms such as “mitochondrial translation” and the pathway “Peroxisome” are withheld too. "
        "They are real knowledge of function, but they hint at the location.",
    ),
}
STRICT_STEP_NOTE = "This is `strict`: the score to expect for a protein of a new family."
EARLIER_STRICT_STEP_NOTE = (
    "This was `strict` in the version that made this run. It now includes the next step."
)


def render_page(context: RunContext) -> None:
    st.markdown(
        "A score is too high when the label leaks into the test. How much of the paper's score "
        "is left when each leak is closed in turn?"
    )
    rows = context.reader.get_audit()
    steps, controls = rows[rows["step"] != "control"], rows[rows["step"] == "control"]
    if len(controls) < 2 or not {"paper", "strict"} <= set(steps["protocol"]):
        context.show_missing_result("the audit")
        return
    mcc = steps.groupby("protocol")["mcc"].first()
    st.markdown(
        f"The paper's model, a forest on the top {steps['n_features'].iloc[0]} "
        f"{steps['features'].iloc[0]} features, scores an MCC of **{mcc['paper']:.3f}** under "
        f"`paper` and **{mcc['strict']:.3f}** under `strict`. That count is the paper's own; the "
        "other pages let the run choose one, so their scores differ a little."
    )
    left, right = st.columns([5, 2], gap="large")
    with left:
        st.subheader("Closing the leaks", help=MCC_DESCRIPTION)
        labels = [STEP_DESCRIPTIONS[name][0] for name in steps["step"]]
        show_figure(plot_audit_waterfall(steps.assign(label=labels), PUBLISHED_MCC), "audit")
    with right:
        st.subheader("Random numbers")
        show_figure(plot_control_bars(controls), "audit-control")
    for step_number, step in enumerate(steps.to_dict("records"), start=1):
        label, description = STEP_DESCRIPTIONS[step["step"]]
        if step["protocol"] == "strict":
            is_last = step_number == len(steps)
            description += f" {STRICT_STEP_NOTE if is_last else EARLIER_STRICT_STEP_NOTE}"
        st.markdown(f"{step_number}. **{label}: {step['mcc']:.3f}.** {description}")
    control_mcc = controls.set_index("protocol")["mcc"]
    perfect_counts = controls.set_index("protocol")["perfect_classes"]
    st.markdown(
        "**The control** gives the same model random numbers in place of any biology, so a sound "
        f"test must score about zero. It scores **{control_mcc['paper']:.3f}** under `paper`, "
        f"with {perfect_counts['paper']} classes at 100%, and "
        f"**{control_mcc['strict']:.3f}** under `strict`."
    )
    st.caption(
        f"Pan et al. published {PUBLISHED_MCC}, with nine classes at 100%, on 4,861 other proteins "
        "and older annotations, so this audit measures our rerun and not their figure. They do not "
        "say when SMOTE ran: that order is our inference, from the first author's code for a "
        "sister method. What remains under `strict` is their method's own merit; the Baselines "
        "page sets it beside the alternatives."
    )
    show_collapsed_table(rows, "audit", file_stem=f"audit-{context.run['run_id']}")
