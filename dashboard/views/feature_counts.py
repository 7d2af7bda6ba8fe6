"""The "Feature counts" page: the curves of incremental feature selection."""

import streamlit as st

from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import show_figure
from subloc.dashboard.figures.feature_panels import plot_ifs_curves

GLOSSARY_TERMS = ("Feature", "Classifiers", "MCC", "Fold", "Family", "mRMR")
OPTIMUM_DESCRIPTIONS = {
    "strict": "Each fold is scored at the count that the other folds chose; the star is the "
    "median of those counts.",
    "paper": "The star is the curve's peak, at which every fold is scored.",
}


def render_page(context: RunContext) -> None:
    st.markdown(
        "How many features does a classifier need? Incremental feature selection (IFS) adds them "
        "in rank order. A line is the mean MCC over the folds, and its band is one standard "
        f"deviation. {OPTIMUM_DESCRIPTIONS[context.protocol]}"
    )
    context.show_protocol_note()
    results = context.results[context.results["selected"]]
    curves = context.reader.get_curves(context.protocol)
    if curves.empty:
        context.show_missing_result("the curves")
        return
    show_figure(plot_ifs_curves(curves, results), context.build_file_name("curves"))
    context.show_table(curves, "curves", collapsed=True)
