"""The "Overview" page: a run's proteins, settings and main scores."""

import json

import streamlit as st

from subloc.dashboard.components.query_params import bind_expander
from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import show_figure, show_import_report
from subloc.dashboard.display_text import (
    CLASSIFIER_LABELS,
    FEATURE_SET_DESCRIPTIONS,
    MCC_DESCRIPTION,
)
from subloc.dashboard.figures.study import plot_score_grid
from subloc.dashboard.figures.style import plot_class_bars
from subloc.dashboard.text_formatting import escape_markdown

GLOSSARY_TERMS = (
    "Class",
    "Feature",
    "GO and KEGG terms",
    "Partners",
    "Fold",
    "Family",
    "Classifiers",
    "MCC",
    "SMOTE",
)
MISSING_FEATURE_DESCRIPTIONS = {
    **dict.fromkeys(["one-hot", "functional"], "have no usable GO term or KEGG pathway"),
    "network": "are not in the network",
    "imported": "have no imported numbers",
}


def render_page(context: RunContext) -> None:
    sizes = context.class_sizes[context.class_sizes["studied"] > 0]
    if sizes.empty:
        context.show_missing_result("the benchmark")
        return
    settings = json.loads(context.run["settings"])
    studied_count, benchmark_count = sizes["studied"].sum(), context.class_sizes["benchmark"].sum()
    sampling_note = (
        f", drawn from a benchmark of {benchmark_count:,}"
        if studied_count < benchmark_count
        else ""
    )
    st.markdown(
        f"Can a protein's annotations and interaction partners tell where in the cell it lives? "
        f"This **{settings['preset']}** run tests that on **{studied_count:,} proteins** in "
        f"**{len(sizes)} locations** ({escape_markdown(context.run['dataset'])} "
        f"dataset{sampling_note}), by {settings['folds']}-fold cross-validation."
    )
    results = context.results[context.results["selected"]].drop(columns="selected")
    if not results.empty:
        best = results.loc[results["mcc"].idxmax()]
        st.markdown(
            f"The best of {len(results)} combinations, "
            f"**{CLASSIFIER_LABELS[best['classifier']]}** on "
            f"the top {best['n_features']} **{best['features']}** features, puts "
            f"**{best['accuracy']:.0%}** of proteins in the right place, with an MCC of "
            f"**{best['mcc']:.3f}** under `{context.protocol}`. Always predicting the "
            f"largest class would get {sizes['studied'].max() / studied_count:.0%} right."
        )
    context.show_protocol_note()

    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Scores (MCC)")
        if results.empty:
            context.show_missing_result("the classifiers' scores")
        else:
            show_figure(plot_score_grid(results), context.build_file_name("scores"))
            st.caption(MCC_DESCRIPTION)
            context.show_table(results, "scores", collapsed=True)
    with right:
        st.subheader("Proteins in each class")
        counts = sizes.set_index("class")["studied"]
        show_figure(
            plot_class_bars(counts, context.class_colors, "Proteins studied", ","),
            context.build_file_name("class-sizes"),
        )
        is_capped = (sizes["studied"] < sizes["benchmark"]).any()
        st.caption(
            f"Classes are capped at {settings['class_cap']}, so scores differ from a full run's."
            if is_capped
            else "SMOTE evens out the classes for training."
        )
        context.show_table(context.class_sizes, "class-sizes", collapsed=True)

    if len(feature_sets := results["features"].unique()):
        st.subheader("The feature sets")
        st.markdown(
            "\n".join(f"- **{name}**: {FEATURE_SET_DESCRIPTIONS[name]}." for name in feature_sets)
        )
    _show_protein_filters(context)
    with st.expander("Settings", **bind_expander("settings")):
        st.json(settings)


def _show_protein_filters(context: RunContext) -> None:
    st.subheader("Which proteins were studied")
    context.show_table(context.reader.get_filters(), "filters")
    missing = context.reader.get_missing_counts(context.protocol)
    if missing_counts := {
        MISSING_FEATURE_DESCRIPTIONS[block]: count for block, count in missing.to_numpy()
    }:
        counts_text = ", and ".join(
            f"{count:,} {description}" for description, count in missing_counts.items()
        )
        st.markdown(
            f"Of those studied, {counts_text}. They are kept and scored, with zeros for those "
            "features."
        )
    if not (skipped_cells := context.reader.get_skipped_cells()).empty:
        st.markdown("Some entries of the dataset's files could not be used:")
        context.show_table(skipped_cells, "left-out")
    if not (import_report := context.reader.get_import_report()).empty:
        st.markdown("What became of the rows of the imported files:")
        show_import_report(import_report)
