"""The "The model" page: the predictor's held-out scores and calibration."""

import streamlit as st

from subloc.core.analysis.summaries import summarize_scores
from subloc.core.predictor.model import Model
from subloc.dashboard.components.query_params import bind_choice
from subloc.dashboard.components.widgets import show_collapsed_table, show_figure, show_table
from subloc.dashboard.display_text import EVIDENCE_DESCRIPTIONS, MCC_DESCRIPTION
from subloc.dashboard.figures.comparison import plot_score_heatmap
from subloc.dashboard.figures.prediction import plot_reliability_curves
from subloc.dashboard.text_formatting import escape_markdown

GLOSSARY_TERMS = (
    "Class",
    "Family",
    "GO and KEGG terms",
    "Partners",
    "Homologue",
    "Macro",
    "MCC",
    "Average precision",
)
METRICS = {
    "f1": ("F1", "The balance of precision and recall: 1 is perfect."),
    "precision": ("Precision", "Of the proteins placed in a class, the share curated there."),
    "recall": ("Recall", "Of the proteins curated in a class, the share placed there."),
    "mcc": ("MCC", MCC_DESCRIPTION),
}


def render_page(model: Model) -> None:
    metadata, scores = model.metadata, model.calibration.scores
    label_source = (
        f" with the labels of {escape_markdown(metadata.labels)}" if metadata.labels else ""
    )
    st.markdown(
        f"How often is the predictor right? It learnt from "
        f"**{model.curated_count:,} proteins** in **{len(model.classes)} "
        f"classes** of the {escape_markdown(metadata.dataset)} dataset{label_source}. Every score "
        "here is for proteins whose whole sequence family was held out."
    )
    evidence_types = list(scores["evidence"].unique())
    st.markdown(
        "\n".join(
            f"- **{evidence}**: {EVIDENCE_DESCRIPTIONS[evidence]}." for evidence in evidence_types
        )
    )
    show_table(summarize_scores(model), "model-summary")
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader("Class by class")
        metric = st.radio(
            "Measure",
            horizontal=True,
            **bind_choice("measure", METRICS, "f1", lambda name: METRICS[name][0]),
        )
        st.caption(METRICS[metric][1])
        classes_by_size = model.targets.class_sizes.sort_values(ascending=False).index
        grid = scores.pivot(index="class", columns="evidence", values=metric)
        show_figure(
            plot_score_heatmap(grid.reindex(index=classes_by_size, columns=evidence_types), ".2f"),
            "model-classes",
        )
    with right:
        st.subheader("Does 80% mean 80%?")
        st.caption(
            "On the dotted line, it does. The calibration error is the mean distance from that "
            "line. Curation is incomplete, so some apparent errors are places not yet recorded."
        )
        show_figure(plot_reliability_curves(model.calibration.reliability), "model-reliability")
    show_collapsed_table(scores, "model-scores")
