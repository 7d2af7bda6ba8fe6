"""Figures of the study's classifiers and feature rankings."""

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from subloc.dashboard.derived_tables import MAJORITY_LABEL, MINORITY_LABEL
from subloc.dashboard.display_text import CLASSIFIER_LABELS, FEATURE_SET_DESCRIPTIONS
from subloc.dashboard.figures.style import (
    HEATMAP_COLORS,
    LEGEND_BELOW,
    NEUTRAL_COLOR,
    TEXT_COLOR,
    ClassColors,
    apply_layout,
    compute_bars_height,
    sort_present_names,
    wrap_label,
)
from subloc.dashboard.text_formatting import escape_plotly_text


def plot_score_grid(results: pd.DataFrame) -> go.Figure:
    """Return a heatmap of MCC by feature set and classifier."""
    grid = results.pivot(index="features", columns="classifier", values="mcc")
    grid = grid.loc[
        sort_present_names(FEATURE_SET_DESCRIPTIONS, grid.index),
        sort_present_names(CLASSIFIER_LABELS, grid.columns),
    ]
    figure = px.imshow(
        grid.rename(columns=CLASSIFIER_LABELS),
        text_auto=".3f",
        aspect="auto",
        color_continuous_scale=HEATMAP_COLORS,
        range_color=(0, 1),
        labels={"color": "MCC"},
    )
    figure.update_layout(xaxis_title=None, yaxis_title=None, coloraxis_showscale=False)
    return apply_layout(
        figure.update_traces(xgap=3, ygap=3, textfont={"size": 16, "color": TEXT_COLOR}),
        70 + 96 * len(grid),
    )


def plot_selection_bars(results: pd.DataFrame) -> go.Figure:
    """Return grouped bars of each classifier's MCC with and without feature selection."""
    table = results.assign(
        classifier=results["classifier"].map(CLASSIFIER_LABELS),
        using=results["selected"].map({True: "Selected features", False: "All features"}),
    )
    figure = px.bar(
        table,
        x="classifier",
        y="mcc",
        color="using",
        barmode="group",
        text_auto=".3f",
        hover_data=["n_features"],
        color_discrete_sequence=[NEUTRAL_COLOR, "#BCC8D2"],
        labels={"mcc": "MCC", "classifier": ""},
    )
    return apply_layout(figure.update_layout(legend=LEGEND_BELOW), 360)


def plot_size_groups(accuracy: pd.DataFrame, colors: ClassColors) -> go.Figure:
    """Return a box plot of accuracy per size group, with a point for each class."""
    box = go.Box(x=accuracy["group"], y=accuracy["accuracy"], boxpoints=False, hoverinfo="skip")
    box.update(line={"color": "#999999", "width": 1}, fillcolor="rgba(150,150,150,0.12)")
    scatter = go.Scatter(
        x=accuracy["group"],
        y=accuracy["accuracy"],
        mode="markers",
        marker={"size": 12, "color": accuracy["class"].map(colors)},
        text=accuracy["class"].map(escape_plotly_text),
        hovertemplate="%{text}: %{y:.0%}<extra></extra>",
    )
    figure = go.Figure([box, scatter]).update_layout(showlegend=False)
    figure.update_xaxes(categoryorder="array", categoryarray=[MAJORITY_LABEL, MINORITY_LABEL])
    return apply_layout(
        figure.update_yaxes(title="Accuracy", tickformat=".0%", range=[-0.03, 1.03]), 454
    )


def plot_confusion_heatmap(counts: pd.DataFrame) -> go.Figure:
    """Return a heatmap colored by row fraction and annotated with counts."""
    names = [escape_plotly_text(name) for name in counts.index]
    heatmap = go.Heatmap(
        z=counts.div(counts.sum(axis=1), axis=0),
        x=names,
        y=names,
        text=counts.astype(str).mask(counts == 0, ""),
        texttemplate="%{text}",
        textfont={"color": TEXT_COLOR},
        colorscale=HEATMAP_COLORS,
        zmin=0,
        zmax=1,
        colorbar={"title": "Share<br>of row", "tickformat": ".0%"},
        hovertemplate="%{z:.0%} of %{y}<br>predicted as %{x}<extra></extra>",
    )
    figure = go.Figure(heatmap).update_xaxes(
        title="Predicted", type="category", tickangle=-40, dtick=1
    )
    figure.update_yaxes(title="Curated", type="category", autorange="reversed", dtick=1)
    return apply_layout(figure, 220 + 28 * len(names))


def plot_relevance_bars(ranking: pd.DataFrame) -> go.Figure:
    """Return a bar chart of each feature's mutual information with the class, in row order."""
    names = ranking["name"].fillna("")
    labels = (names + " (" + ranking["feature"] + ")").where(names != "", ranking["feature"])
    bars = go.Bar(
        x=ranking["relevance"],
        y=labels.map(wrap_label),
        orientation="h",
        marker_color=NEUTRAL_COLOR,
    )
    figure = go.Figure(bars).update_yaxes(autorange="reversed", type="category", dtick=1)
    figure.update_xaxes(title="Information (bits)")
    return apply_layout(figure, 70 + compute_bars_height(bars.y))
