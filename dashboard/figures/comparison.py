"""Figures that compare methods: baselines, the leakage audit and pairs of runs."""

import textwrap

import pandas as pd
import plotly.graph_objects as go

from subloc.dashboard.figures.style import (
    ACCENT_COLOR,
    CONTRAST_COLOR,
    GUIDE_COLOR,
    HEATMAP_COLORS,
    LEGEND_BELOW,
    NEUTRAL_COLOR,
    TEXT_COLOR,
    apply_layout,
)
from subloc.dashboard.text_formatting import escape_plotly_text


def plot_intervals(
    rows: pd.DataFrame, column: str, title: str, published_mcc: float | None
) -> go.Figure:
    """Return a point and interval per `method`, with a line at `published_mcc` or at zero."""
    value, low, high = (rows[name] for name in (column, f"{column}_low", f"{column}_high"))
    methods = rows["method"].map(escape_plotly_text)
    scatter = go.Scatter(
        x=value,
        y=methods,
        mode="markers+text",
        marker={
            "size": 10,
            "color": [
                ACCENT_COLOR if is_reference else NEUTRAL_COLOR
                for is_reference in rows["is_reference"]
            ],
        },
        error_x={"array": high - value, "arrayminus": value - low, "color": GUIDE_COLOR},
        texttemplate="%{x:.3f}" if published_mcc else "%{x:+.3f}",
        textposition="top center",
        cliponaxis=False,
        hovertext=[f"{start:.3f} to {end:.3f}" for start, end in zip(low, high, strict=True)],
        hoverinfo="text",
    )
    figure = go.Figure(scatter).update_xaxes(title=title, showgrid=True)
    figure.update_yaxes(type="category", range=[len(rows) - 0.5, -0.8])
    figure.add_vline(x=published_mcc or 0, line={"dash": "dot", "color": GUIDE_COLOR})
    if published_mcc:
        figure.update_xaxes(range=[min(low.min(), 0) - 0.06, 1.03])
        _annotate_published_mcc(figure, published_mcc)
    return apply_layout(figure, 100 + 52 * len(rows))


def plot_score_heatmap(grid: pd.DataFrame, number_format: str) -> go.Figure:
    """Return a heatmap of scores from 0 to 1, with a row per class. Missing scores are blank."""
    heatmap = go.Heatmap(
        z=grid,
        x=["<br>".join(map(escape_plotly_text, textwrap.wrap(name, 16))) for name in grid.columns],
        y=[escape_plotly_text(name) for name in grid.index],
        text=grid.map(lambda score: "" if pd.isna(score) else format(score, number_format)),
        texttemplate="%{text}",
        textfont={"color": TEXT_COLOR},
        colorscale=HEATMAP_COLORS,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate="%{y}, %{x}: %{text}<extra></extra>",
        hoverongaps=False,
    )
    figure = go.Figure(heatmap).update_xaxes(type="category", side="top")
    figure.update_yaxes(type="category", autorange="reversed", dtick=1)
    return apply_layout(figure, 80 + 28 * len(grid))


def plot_audit_waterfall(steps: pd.DataFrame, published_mcc: float) -> go.Figure:
    """Return a waterfall chart of the change in `mcc` at each step, with a total at `strict`."""
    bars = []
    for step, change in zip(steps.to_dict("records"), steps["mcc"].diff(), strict=True):
        if pd.isna(change):
            bars.append((step["label"], "absolute", step["mcc"], f"{step['mcc']:.3f}"))
        else:
            bars.append((step["label"], "relative", change, f"{change:+.3f}"))
        if step["protocol"] == "strict":
            bars.append(("strict", "total", 0, f"{step['mcc']:.3f}"))
    labels, measures, values, texts = zip(*bars, strict=True)
    waterfall = go.Waterfall(
        y=labels,
        x=values,
        measure=measures,
        text=texts,
        orientation="h",
        textposition=["outside" if measure == "relative" else "auto" for measure in measures],
        cliponaxis=False,
        hoverinfo="skip",
        totals={"marker": {"color": ACCENT_COLOR}},
        decreasing={"marker": {"color": CONTRAST_COLOR}},
        increasing={"marker": {"color": NEUTRAL_COLOR}},
        connector={"line": {"color": GUIDE_COLOR, "width": 1}},
    )
    figure = go.Figure(waterfall).update_yaxes(autorange="reversed")
    figure.add_vline(x=published_mcc, line={"dash": "dot", "color": GUIDE_COLOR}, layer="below")
    _annotate_published_mcc(figure, published_mcc)
    return apply_layout(figure.update_xaxes(title="MCC", range=[0, 1.1]), 380)


def plot_control_bars(controls: pd.DataFrame) -> go.Figure:
    bars = go.Bar(
        x=controls["protocol"],
        y=controls["mcc"],
        marker_color=[
            CONTRAST_COLOR if name == "paper" else ACCENT_COLOR for name in controls["protocol"]
        ],
        texttemplate="%{y:.3f}",
        textposition="outside",
        hoverinfo="skip",
    )
    return apply_layout(go.Figure(bars).update_yaxes(title="MCC", range=[-0.1, 1]), 380)


def _annotate_published_mcc(figure: go.Figure, published_mcc: float) -> None:
    text = f"published, other proteins: {published_mcc:.3f}"
    position = {
        "x": published_mcc,
        "y": 1,
        "yref": "paper",
        "xanchor": "right",
        "yanchor": "bottom",
    }
    figure.add_annotation(text=text, showarrow=False, font_size=11, **position)


def plot_paired_scores(scores: pd.DataFrame) -> go.Figure:
    """Return a dot plot with a row per method and a marker for each of the two columns."""
    methods, figure = [escape_plotly_text(name) for name in scores.index], go.Figure()
    for name, color, symbol in zip(
        scores, (ACCENT_COLOR, CONTRAST_COLOR), ("circle", "diamond-open"), strict=True
    ):
        marker = {"color": color, "symbol": symbol, "size": 11}
        figure.add_scatter(x=scores[name], y=methods, name=name, mode="markers", marker=marker)
    figure.update_yaxes(type="category", autorange="reversed", dtick=1)
    figure.update_xaxes(title="MCC", hoverformat=".3f", showgrid=True)
    return apply_layout(figure.update_layout(legend=LEGEND_BELOW), 140 + 26 * len(scores))
