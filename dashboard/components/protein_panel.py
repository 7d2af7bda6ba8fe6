"""The panel that displays one protein's prediction and its attributions."""

import pandas as pd
import streamlit as st

from subloc.core.analysis.attribution import Explanation
from subloc.core.predictor.model import HUMAN_ORTHOLOG, Model
from subloc.core.queries.resolution import ResolvedQuery
from subloc.dashboard.components.query_input import get_or_compute
from subloc.dashboard.components.query_params import bind_choice, bind_toggle
from subloc.dashboard.components.widgets import show_cell_diagram, show_figure
from subloc.dashboard.display_text import EVIDENCE_DESCRIPTIONS, format_class_name
from subloc.dashboard.figures.prediction import plot_effect_bars, plot_scan_bars
from subloc.dashboard.figures.style import assign_class_colors, plot_class_bars
from subloc.dashboard.text_formatting import escape_markdown

MAX_TERM_EFFECTS = 6
INPUT_EFFECTS_HELP = (
    "The place in the network is who the protein interacts with, whatever their locations. "
    "Partners' locations are where those proteins are curated."
)
REGION_EFFECTS_HELP = (
    "What is lost if that part looked like an average protein's. The strongest sites are the "
    "most striking residues, wherever they are."
)


def show_protein_panel(
    model: Model, query: ResolvedQuery, prediction: pd.Series, sequence_only: bool
) -> None:
    probabilities = prediction[model.classes].astype(float).sort_values(ascending=False)
    predicted_classes = [name for name in probabilities.index if name in prediction["locations"]]
    accession = prediction["accession"]
    if query.sequence:
        name = f"{query.query[:20]} (new sequence)"
    else:
        name = f"{prediction['symbol']} ({accession})".strip().removesuffix(" ()")
    file_stem = prediction["symbol"] or accession or "sequence"
    locations_text = ", ".join(
        f"{escape_markdown(format_class_name(location))} {probabilities[location]:.0%}"
        for location in predicted_classes
    )
    st.subheader(f"{escape_markdown(name)}: {locations_text}", anchor=False)
    st.markdown(_format_summary(model, prediction))
    if prediction["note"]:
        st.info(escape_markdown(prediction["note"]))
    left, right = st.columns([5, 4], gap="medium")
    with left:
        show_cell_diagram(probabilities, f"{file_stem}-cell")
        st.caption(
            "A protein can live in several places, so the probabilities need not add up to 100%. "
            "Each place has its own threshold, which is lower for rare ones."
        )
    with right:
        bars = plot_class_bars(
            probabilities, assign_class_colors(model.classes), "Probability", ".0%"
        )
        show_figure(
            bars.update_xaxes(range=[0, 1.2], tickvals=[0, 0.5, 1]), f"{file_stem}-probabilities"
        )

    explanation = get_or_compute(
        "explanation",
        (model, query, sequence_only),
        lambda: Explanation.from_query(model, query, sequence_only=sequence_only),
    )
    if (comparison := explanation.compare_with_homolog()) is not None:
        _show_homolog_comparison(model, prediction, comparison)
    st.subheader("Why", anchor=False)
    if query.ortholog:
        ortholog = escape_markdown(model.identifiers.format_protein(query.ortholog))
        st.caption(f"These are the reasons for the human protein {ortholog}.")
    locations = [*predicted_classes, *probabilities.index.drop(predicted_classes)]
    location = st.selectbox(
        "Explain", width=360, **bind_choice("explain", locations, locations[0], scope=query)
    )
    _show_attributions(explanation, location, f"{file_stem}-{location}")


def _format_summary(model: Model, prediction: pd.Series) -> str:
    sentences = []
    if prediction["accession"] and prediction["evidence"] != HUMAN_ORTHOLOG:
        curated = escape_markdown(", ".join(prediction["curated"])) or "none"
        protein_name = escape_markdown(model.proteins["name"][prediction["accession"]])
        sentences.append(f"{protein_name}. Curated location: **{curated}**.".removeprefix(". "))
    evidence = prediction["evidence"]
    sentences.append(f"Evidence: **{evidence}**, that is, {EVIDENCE_DESCRIPTIONS[evidence]}.")
    if prediction["out_of_fold"] == "yes":
        sentences.append(
            "The prediction is from a model that saw no label of this protein's family."
        )
    if prediction["motifs"]:
        matches = escape_markdown("; ".join(prediction["motifs"]))
        sentences.append(f"\n\nMotif matches, which are patterns and not predictions: {matches}.")
    return " ".join(sentences)


def _show_homolog_comparison(model: Model, prediction: pd.Series, comparison: pd.DataFrame) -> None:
    name = model.proteins["symbol"][prediction["homologue"]] or prediction["homologue"]
    st.subheader(f"Beside {escape_markdown(name)}", anchor=False)
    st.caption(f"Both are predicted from the same kind of evidence: {prediction['evidence']}.")
    comparison = comparison.loc[comparison["change"].abs().sort_values(ascending=False).index]
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(
            plot_effect_bars(comparison["change"][:8], "Change in probability", "+.0%"),
            f"change-from-{name}",
        )
    percent_column = st.column_config.NumberColumn(format="percent")
    table = comparison.rename(columns={"probability": "this sequence"}).round(2)
    right.dataframe(table, height=316, column_config=dict.fromkeys(table, percent_column))


def _show_attributions(explanation: Explanation, location: str, file_stem: str) -> None:
    st.caption(
        "Effects are in log-odds: +0.7 doubles the odds of this place, and −0.7 halves them."
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**What each input contributed**", help=INPUT_EFFECTS_HELP)
        show_figure(
            plot_effect_bars(explanation.compute_input_effects()[location], "Log-odds"),
            f"{file_stem}-inputs",
        )
    with right:
        st.markdown("**Which part of the sequence mattered**", help=REGION_EFFECTS_HELP)
        show_figure(
            plot_effect_bars(explanation.compute_region_effects()[location], "Log-odds"),
            f"{file_stem}-regions",
        )
    left, right = st.columns(2, gap="large")
    term_effects = explanation.compute_term_effects()[location]
    partners = explanation.list_partners()
    if (term_effects > 0).any():
        with left:
            st.markdown("**GO terms and pathways that speak for it**, each taken alone")
            show_figure(
                plot_effect_bars(
                    term_effects[term_effects > 0].nlargest(MAX_TERM_EFFECTS), "Log-odds"
                ),
                f"{file_stem}-terms",
            )
    if len(partners):
        colocated = partners[[location in curated for curated in partners["curated"]]]
        right.markdown(
            f"**Interaction partners**: {len(colocated):,} of the {len(partners):,} with a known "
            "location live there"
        )
        partner_table = colocated.drop(columns="weight").assign(
            curated=colocated["curated"].map(", ".join)
        )
        right.dataframe(partner_table, hide_index=True, height=min(246, 38 + 35 * len(colocated)))
    if st.toggle(
        "Scan the sequence stretch by stretch",
        help="It runs ESM-2, for a few seconds.",
        **bind_toggle("scan"),
    ):
        with st.spinner("Replacing each stretch with a neutral linker…"):
            show_figure(
                plot_scan_bars(
                    get_or_compute("scan", explanation, explanation.scan_sequence)[location]
                ),
                f"{file_stem}-scan",
            )
