"""Figures of the predictor's attributions, enrichment and calibration."""

import pandas as pd
import plotly.graph_objects as go

from subloc.dashboard.figures.style import (
    ACCENT_COLOR,
    CONTRAST_COLOR,
    GUIDE_COLOR,
    LEGEND_BELOW,
    VALUE_LABEL_MARGIN,
    apply_layout,
    compute_bars_height,
    wrap_label,
)
from subloc.dashboard.text_formatting import escape_plotly_text

EVIDENCE_MARKERS = [
    ("#0072B2", "circle"),
    ("#009E73", "square"),
    ("#E69F00", "diamond"),
    ("#CC79A7", "x"),
]


def plot_effect_bars(effects: pd.Series, title: str, number_format: str = "+.1f") -> go.Figure:
    """Return a horizontal bar chart of signed effects, colored by sign."""
    bars = go.Bar(
        x=effects,
        y=[wrap_label(name) for name in effects.index],
        orientation="h",
        marker_color=[ACCENT_COLOR if effect >= 0 else CONTRAST_COLOR for effect in effects],
        texttemplate=f"%{{x:{number_format}}}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    low, high = min(effects.min(), 0), max(effects.max(), 0)
    padding = max(high - low, 0.1) * 0.22
    figure = go.Figure(bars).update_yaxes(autorange="reversed", type="category", dtick=1)
    figure.update_xaxes(title=title, range=[low - padding * (low < 0), high + padding])
    figure = apply_layout(
        figure.update_xaxes(tickformat=number_format), 90 + compute_bars_height(bars.y)
    )
    return figure.update_layout(margin_r=VALUE_LABEL_MARGIN)


def plot_scan_bars(effects: pd.Series) -> go.Figure:
    """Return a bar chart of the log-odds lost by replacing each window of the sequence."""
    colors = [ACCENT_COLOR if effect >= 0 else CONTRAST_COLOR for effect in effects]
    figure = go.Figure(go.Bar(x=list(effects.index), y=effects, marker_color=colors))
    figure.update_xaxes(title="Residues", type="category")
    return apply_layout(figure.update_yaxes(title="Log-odds lost"), 260)


def plot_enrichment_bars(table: pd.DataFrame, significance_level: float) -> go.Figure:
    """Return a bar chart of the protein count per class, with a marker at the expected count."""
    names, is_significant = (
        table["class"].map(escape_plotly_text),
        table["corrected_p"] < significance_level,
    )
    bars = go.Bar(
        x=table["proteins"],
        y=names.where(~is_significant, "<b>" + names + " *</b>"),
        orientation="h",
        name="In the list",
        marker_color=[ACCENT_COLOR if significant else "#A9B8C6" for significant in is_significant],
        customdata=table["corrected_p"],
        hovertemplate="%{x} proteins, corrected p = %{customdata:.2g}<extra></extra>",
    )
    expected_markers = go.Scatter(
        x=table["expected"],
        y=bars.y,
        mode="markers",
        name="Expected",
        marker={"symbol": "line-ns", "size": 14, "line": {"width": 3, "color": CONTRAST_COLOR}},
        hovertemplate="%{x:.1f} expected<extra></extra>",
    )
    figure = go.Figure([bars, expected_markers]).update_yaxes(
        autorange="reversed", type="category", dtick=1
    )
    figure.update_xaxes(title="Proteins", rangemode="tozero")
    return apply_layout(figure.update_layout(legend=LEGEND_BELOW), 120 + 24 * len(table))


def plot_reliability_curves(bins: pd.DataFrame) -> go.Figure:
    line = {"dash": "dot", "color": GUIDE_COLOR}
    figure = go.Figure(go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=line, showlegend=False))
    groups = bins.groupby("evidence", sort=False)
    for (evidence, rows), (color, symbol) in zip(groups, EVIDENCE_MARKERS, strict=False):
        curve = go.Scatter(
            x=rows["predicted"],
            y=rows["observed"],
            name=evidence,
            mode="lines+markers",
            marker={"color": color, "symbol": symbol, "size": 8},
            customdata=rows["answers"],
            hovertemplate="Said %{x:.0%}, and was right for %{y:.0%} of %{customdata:,}",
        )
        figure.add_trace(curve)
    figure.update_xaxes(title="Stated probability", tickformat=".0%", range=[0, 1])
    figure.update_yaxes(title="Share that is curated there", tickformat=".0%", range=[0, 1])
    return apply_layout(figure.update_layout(legend=LEGEND_BELOW), 480)
