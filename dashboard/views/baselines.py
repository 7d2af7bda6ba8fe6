"""The "Baselines" page: the paper's model compared with other methods."""

import pandas as pd
import streamlit as st

from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import show_figure, show_wide_figure
from subloc.dashboard.display_text import (
    MCC_DESCRIPTION,
    METHOD_LABELS,
    PUBLISHED_MCC,
    format_method_names,
)
from subloc.dashboard.figures.comparison import plot_intervals, plot_score_heatmap
from subloc.dashboard.text_formatting import escape_markdown, format_message

GLOSSARY_TERMS = ("MCC", "Class", "Fold", "Family", "BLAST", "Partners")
PAGE_METHOD_LABELS = METHOD_LABELS | {"forest": "The paper's model"}
METHOD_DESCRIPTIONS = {
    "forest": "A random forest on {features} features.",
    "predictor": "Its most probable class. It adds the sequence and the labels of partners, and "
    "also learns from the labelled proteins outside the benchmark.",
    "blast": "The class of the best hit by bit score, among {reference_set}.",
    "deeploc": "A neural network that reads only the sequence, trained here.",
    "neighbours": "The commonest class among a protein's interaction partners in {reference_set}.",
    "largest-class": "Always the largest class of the training folds.",
}
REFERENCE_SETS = {"strict": "the training folds", "paper": "all the other studied proteins"}


def render_page(context: RunContext) -> None:
    st.markdown(
        "Is the paper's model better than simpler ways to find a protein's location? Each method "
        "predicts the same proteins, or an imported one those that it covers."
    )
    context.show_protocol_note()
    rows = context.reader.get_baselines()
    rows = _add_method_names(rows[rows["protocol"] == context.protocol])
    if rows.empty:
        context.show_missing_result("the baselines")
        return
    scored = rows.dropna(subset="mcc").sort_values("mcc", ascending=False)
    for unscored in rows[rows["mcc"].isna()].itertuples():
        st.info(f"{escape_markdown(unscored.method)}: {format_message(unscored.note)}")
    if scored.empty:
        return
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Each method's score", help=MCC_DESCRIPTION)
        show_figure(
            plot_intervals(scored, "mcc", "MCC", PUBLISHED_MCC),
            context.build_file_name("baselines"),
        )
    if len(paired := scored.dropna(subset="difference")):
        with right:
            st.subheader("Against the paper's model")
            show_figure(
                plot_intervals(paired, "difference", "Difference in MCC", None),
                context.build_file_name("baseline-differences"),
            )
    st.caption(
        "Bars are 95% intervals from resampling the sequence families. A difference is taken on "
        "the same proteins; if its bar crosses zero, chance could explain it. Pan et al. "
        f"published {PUBLISHED_MCC} for their model on 4,861 other proteins, and found BLAST and "
        "DeepLoc about level, both behind it."
    )
    st.markdown("\n".join(_format_description(row) for row in scored.to_dict("records")))
    context.show_table(rows.drop(columns=["method", "is_reference"]), "baselines", collapsed=True)

    st.subheader("Accuracy in each class")
    st.caption("The share of a class's proteins that a method places rightly, largest class first.")
    accuracy = _add_method_names(context.reader.get_baseline_accuracy(context.protocol))
    grid = accuracy.pivot(index="class", columns="method", values="accuracy")
    classes = context.class_sizes["class"][context.class_sizes["studied"] > 0]
    grid = grid.reindex(index=classes, columns=scored["method"])
    show_wide_figure(
        plot_score_heatmap(grid, ".0%"),
        context.build_file_name("baseline-accuracy"),
        200 + 75 * len(scored),
    )
    context.show_table(accuracy.drop(columns="method"), "baseline-accuracy", collapsed=True)


def _add_method_names(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(method=format_method_names(rows, PAGE_METHOD_LABELS))


def _format_description(row: dict) -> str:
    description = "" if row["features"] == "tool" else METHOD_DESCRIPTIONS[row["classifier"]]
    description = description.format(
        features=row["features"], reference_set=REFERENCE_SETS[row["protocol"]]
    )
    if row["coverage"] < 1:
        description += f" It predicts {row['coverage']:.0%} of proteins; the rest count as wrong."
    return f"- **{escape_markdown(row['method'])}.** {description} {escape_markdown(row['note'])}"
