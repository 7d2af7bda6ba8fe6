"""The "Ranked features" page: the mRMR ranking of each feature set."""

import streamlit as st

from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import select_feature_set, show_figure
from subloc.dashboard.figures.study import plot_relevance_bars

GLOSSARY_TERMS = ("Feature", "mRMR", "GO and KEGG terms", "Class", "Fold")
MAX_PLOTTED_FEATURES = 20


def render_page(context: RunContext) -> None:
    st.markdown(
        "Which features say most about location? mRMR ranks a feature by what it tells of the "
        "class, less what it repeats of those already ranked. One-hot features are GO terms and "
        "KEGG pathways; the others are learnt dimensions with no meaning of their own."
    )
    context.show_protocol_note()
    rankings = context.reader.get_ranking(context.protocol)
    if rankings.empty:
        context.show_missing_result("the ranking")
        return
    features = select_feature_set(set(rankings["features"]), default="one-hot")
    ranking = rankings[rankings["features"] == features].drop(columns="features")
    st.subheader(f"The top {min(MAX_PLOTTED_FEATURES, len(ranking))} of {len(ranking):,}")
    show_figure(
        plot_relevance_bars(ranking.head(MAX_PLOTTED_FEATURES)),
        context.build_file_name(f"ranking-{features}"),
    )
    if context.protocol == "strict":
        st.caption(
            "Each fold ranks on its own training proteins. Features that more folds kept come "
            "first, then by mean rank."
        )
    if ranking["name"].isna().all():
        ranking = ranking.drop(columns="name")
    context.show_table(ranking.fillna({"name": ""}), f"ranking-{features}")
