"""The "Compare runs" page: differences in scores, settings and input files between two runs."""

import json

import streamlit as st

from subloc.dashboard.components.query_params import bind_choice
from subloc.dashboard.components.run_context import RunContext, create_run_reader
from subloc.dashboard.components.sidebar import read_run_differences
from subloc.dashboard.components.widgets import show_dataframe, show_figure
from subloc.dashboard.derived_tables import compare_scores, diff_records, have_same_folds
from subloc.dashboard.display_text import MCC_DESCRIPTION
from subloc.dashboard.figures.comparison import plot_paired_scores
from subloc.dashboard.run_labels import format_run_labels
from subloc.storage.runs import list_runs

GLOSSARY_TERMS = ("MCC", "Classifiers", "Feature", "Fold")


def render_page(context: RunContext) -> None:
    st.markdown("What changed between two runs, and what did that do to the scores?")
    context.show_protocol_note()
    workspace, run_id = context.reader.workspace, context.run["run_id"]
    runs = list_runs(workspace).query("flow != 'train'").set_index("run_id", drop=False)
    other_runs = runs[runs["results"] & (runs["run_id"] != run_id)]
    if context.results.empty:
        context.show_missing_result("the classifiers' scores")
        return
    if other_runs.empty:
        st.info("This workspace has only one run with scores. Run another to compare them.")
        return
    labels = format_run_labels(other_runs, read_run_differences(workspace, runs))
    other_run_id = st.selectbox(
        "The other run",
        **bind_choice(
            "other", labels, next(iter(labels)), labels.__getitem__, publish_default=True
        ),
    )
    readers = context.reader, create_run_reader(workspace, runs.loc[other_run_id])
    first, second = (reader.get_score_table(include_all=False) for reader in readers)
    if context.protocol not in set(second["protocol"]):
        st.info(f"The other run has no scores under `{context.protocol}`.")
    elif not have_same_folds(readers[0].get_folds(), readers[1].get_folds(), context.protocol):
        st.warning(
            "The runs differ in their proteins, labels or folds, so a gap between their scores "
            "need not mean that one method is better."
        )
    table = compare_scores(first, second, context.protocol)
    st.subheader("Scores", help=MCC_DESCRIPTION)
    show_figure(
        plot_paired_scores(table.set_index("method")[["this run", "other run"]]),
        context.build_file_name("comparison"),
    )
    context.show_table(table, "comparison", collapsed=True)
    st.subheader("What differs")
    configurations = [
        json.loads(runs["settings"][reader.run_id])
        | {
            "file": dict(
                reader.get_inputs()
                .assign(sha256=lambda inputs: inputs["sha256"].str[:12])
                .to_numpy()
            )
        }
        for reader in readers
    ]
    if (changes := diff_records(*configurations)).empty:
        st.markdown("Nothing: they have the same settings and the same files.")
    else:
        show_dataframe(changes)
