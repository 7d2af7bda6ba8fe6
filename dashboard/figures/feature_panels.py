"""Figures with one panel per feature set: incremental feature selection curves and t-SNE maps."""

from collections.abc import Collection, Iterable
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from subloc.dashboard.display_text import CLASSIFIER_LABELS, FEATURE_SET_DESCRIPTIONS
from subloc.dashboard.figures.style import (
    ACCENT_COLOR,
    CONTRAST_COLOR,
    LEGEND_BELOW,
    TEXT_COLOR,
    ClassColors,
    apply_layout,
    sort_present_names,
)
from subloc.dashboard.text_formatting import escape_plotly_text

FADED_COLOR = "rgba(150,150,150,0.3)"
# The dash patterns distinguish the classifiers without color.
LINE_STYLES = [
    ("#999999", "dot"),
    ("#56B4E9", "dashdot"),
    (CONTRAST_COLOR, "dash"),
    (ACCENT_COLOR, "solid"),
]
CLASSIFIER_LINE_STYLES = dict(zip(CLASSIFIER_LABELS, cycle(LINE_STYLES)))


class FeatureSetPanels:
    """A two-column grid of subplots, one per feature set."""

    def __init__(self, features: pd.Series, spacing: float) -> None:
        self.names = sort_present_names(FEATURE_SET_DESCRIPTIONS, features)
        self.row_count = (len(self.names) + 1) // 2
        self.figure = make_subplots(
            self.row_count,
            min(len(self.names), 2),
            subplot_titles=self.names,
            vertical_spacing=spacing,
            horizontal_spacing=0.06,
        )

    def get_axis_ids(self, features: str) -> tuple[str, str]:
        panel_number = self.names.index(features) + 1
        return (f"x{panel_number}", f"y{panel_number}") if panel_number > 1 else ("x", "y")

    def add_traces(self, traces: Iterable[tuple[str, dict]]) -> go.Figure:
        """Add each trace to its feature set's panel, and return the figure.

        Traces are dicts because Plotly validates a dict once and a trace object twice.
        """
        return self.figure.add_traces(
            [
                trace | dict(zip(("xaxis", "yaxis"), self.get_axis_ids(name), strict=True))
                for name, trace in traces
            ]
        )


def plot_ifs_curves(curves: pd.DataFrame, results: pd.DataFrame) -> go.Figure:
    """Return curves of mean MCC by feature count, with a ±1 SD band and a star at the optimum."""
    panels, traces = FeatureSetPanels(curves["features"], spacing=0.16), []
    optima = results.set_index(["features", "classifier"])["n_features"]
    for classifier in sort_present_names(CLASSIFIER_LABELS, curves["classifier"]):
        classifier_curves = curves[curves["classifier"] == classifier]
        for index, features in enumerate(classifier_curves["features"].unique()):
            curve, optimum = (
                classifier_curves[classifier_curves["features"] == features],
                optima.get((features, classifier)),
            )
            curve_traces = _build_curve_traces(curve, classifier, optimum, show_legend=not index)
            traces += [(features, trace) for trace in curve_traces]
    figure = panels.add_traces(traces).update_xaxes(title="Top features", rangemode="tozero")
    figure.update_yaxes(matches="y").update_yaxes(title="MCC", col=1)
    figure.update_yaxes(showticklabels=False, col=2)
    legend = LEGEND_BELOW | {"itemwidth": 44}
    return apply_layout(
        figure.update_layout(legend=legend), 80 + 320 * panels.row_count, zoomable=True
    )


def _build_curve_traces(
    curve: pd.DataFrame, classifier: str, optimum: int | None, *, show_legend: bool
) -> list[dict]:
    x, mcc, mcc_sd = (curve[name].to_numpy() for name in ("n_features", "mcc", "mcc_sd"))
    (color, dash), name = CLASSIFIER_LINE_STYLES[classifier], CLASSIFIER_LABELS[classifier]
    band = {
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([mcc + mcc_sd, (mcc - mcc_sd)[::-1]]),
        "fill": "toself",
        "fillcolor": f"rgba{(*hex_to_rgb(color), 0.15)}",
        "mode": "none",
        "hoverinfo": "skip",
    }
    line = {
        "x": x,
        "y": mcc,
        "mode": "lines+markers" if len(x) < 50 else "lines",
        "line": {"color": color, "dash": dash},
        "marker": {"size": 4},
        "customdata": mcc_sd,
        "hovertemplate": "%{x} features: MCC %{y:.3f} ± %{customdata:.3f}",
        "showlegend": show_legend,
    }
    star = {
        "x": x[x == optimum],
        "y": mcc[x == optimum],
        "mode": "markers",
        "marker": {"symbol": "star", "size": 14, "color": color},
        "hovertemplate": "Optimum: %{x} features",
    }
    common_options = {"type": "scatter", "name": name, "legendgroup": name, "showlegend": False}
    return [common_options | trace for trace in (band, line, star)]


def plot_tsne_maps(
    points: pd.DataFrame,
    colors: ClassColors,
    *,
    marked_accessions: Collection[str],
    highlighted_class: str | None,
    use_svg: bool,
) -> go.Figure:
    """Return a scatter plot per feature set, with a label on each of `marked_accessions`."""
    panels = FeatureSetPanels(points["features"], spacing=0.06)
    hover = (points["symbol"] + " (" + points["accession"] + ")").map(escape_plotly_text)
    points = points.assign(hover=hover + "<br>" + points["name"].map(escape_plotly_text))
    # Small classes come last, so that they are drawn on top.
    classes = sorted(
        points["class"].value_counts().index, key=lambda name: name == highlighted_class
    )
    if highlighted_class:
        colors = dict.fromkeys(classes, FADED_COLOR) | {highlighted_class: CONTRAST_COLOR}
    groups = dict(iter(points.groupby(["features", "class"])))
    figure = panels.add_traces(
        (
            features,
            {
                "type": "scatter" if use_svg else "scattergl",
                "x": groups[features, name]["x"],
                "y": groups[features, name]["y"],
                "mode": "markers",
                "marker": {"color": colors[name], "size": 5, "opacity": 0.8},
                "name": escape_plotly_text(name),
                "legendgroup": name,
                "showlegend": features == panels.names[0] and highlighted_class in (None, name),
                "text": groups[features, name]["hover"].to_numpy(str),
                "hovertemplate": "%{text}<br>%{fullData.name}<extra></extra>",
            },
        )
        for features in panels.names
        for name in classes
    )
    for protein in points[points["accession"].isin(marked_accessions)].to_dict("records"):
        xref, yref = panels.get_axis_ids(protein["features"])
        position = {
            "x": protein["x"],
            "y": protein["y"],
            "xref": xref,
            "yref": yref,
            "ax": 30,
            "ay": -45,
        }
        figure.add_annotation(text="", arrowwidth=5, arrowcolor="white", arrowhead=0, **position)
        figure.add_annotation(
            text=escape_plotly_text(protein["symbol"] or protein["accession"]),
            arrowwidth=2,
            arrowcolor=TEXT_COLOR,
            bgcolor="white",
            bordercolor=TEXT_COLOR,
            font_color=TEXT_COLOR,
            **position,
        )
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    figure.update_layout(showlegend=True, legend=LEGEND_BELOW | {"itemsizing": "constant"})
    return apply_layout(figure, 130 + max(360 * panels.row_count, 520), zoomable=True)
