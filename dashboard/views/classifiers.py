"""The "Classifiers" page: scores by classifier, per-class accuracy and the confusion matrix."""

import streamlit as st

from subloc.dashboard.components.query_params import bind_choice
from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import select_feature_set, show_figure, show_wide_figure
from subloc.dashboard.derived_tables import (
    add_size_group,
    build_confusion_matrix,
    compute_class_accuracy,
)
from subloc.dashboard.display_text import CLASSIFIER_LABELS, MCC_DESCRIPTION
from subloc.dashboard.figures.study import (
    plot_confusion_heatmap,
    plot_selection_bars,
    plot_size_groups,
)
from subloc.dashboard.figures.style import plot_class_bars

GLOSSARY_TERMS = ("Classifiers", "Class", "Curated location", "Feature", "MCC", "Boruta")


def render_page(context: RunContext) -> None:
    st.markdown(
        "Which classifier does best, which locations does it get right, and where does it err?"
    )
    context.show_protocol_note()
    if context.results.empty:
        context.show_missing_result("the classifiers' scores")
        return
    features = select_feature_set(set(context.results["features"]), default="combined")
    results = context.results[context.results["features"] == features]

    st.subheader("With and without feature selection", help=MCC_DESCRIPTION)
    show_figure(plot_selection_bars(results), context.build_file_name(f"classifiers-{features}"))
    if features == "one-hot":
        st.caption("Here, all features means all the terms that Boruta kept.")
    context.show_table(results, f"classifiers-{features}", collapsed=True)

    st.subheader("Class by class")
    classifier_names = list(results["classifier"].unique())
    classifier = st.radio(
        "Classifier",
        horizontal=True,
        **bind_choice(
            "classifier",
            classifier_names,
            classifier_names[-1],
            CLASSIFIER_LABELS.__getitem__,
            publish_default=True,
        ),
    )
    confusion = context.reader.get_confusion(context.protocol, features)
    confusion = confusion[confusion["classifier"] == classifier]
    classes = context.class_sizes["class"][context.class_sizes["studied"] > 0].tolist()
    accuracy = add_size_group(compute_class_accuracy(confusion), context.class_sizes)
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.markdown("**Accuracy per class**, largest class first")
        class_accuracy = accuracy.set_index("class")["accuracy"][classes]
        show_figure(
            plot_class_bars(class_accuracy, context.class_colors, "Placed rightly", ".0%"),
            context.build_file_name(f"class-accuracy-{features}-{classifier}"),
        )
    with right:
        st.markdown("**Large against small classes**, by proteins in the benchmark")
        show_figure(
            plot_size_groups(accuracy, context.class_colors),
            context.build_file_name(f"class-size-{features}-{classifier}"),
        )
    context.show_table(accuracy, f"class-accuracy-{features}-{classifier}", collapsed=True)

    st.subheader("Confusion matrix")
    st.caption("A row is a curated location; its cells count where its proteins were predicted.")
    counts = build_confusion_matrix(confusion, classes)
    show_wide_figure(
        plot_confusion_heatmap(counts),
        context.build_file_name(f"confusion-{features}-{classifier}"),
        280 + 30 * len(counts),
    )
    table = counts.rename_axis("curated class").reset_index()
    context.show_table(table, f"confusion-{features}-{classifier}", collapsed=True)
