"""Colors, layout helpers and the per-class bar chart that all figure modules share."""

import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative

from subloc.dashboard.text_formatting import escape_plotly_text

ClassColors = Mapping[str, str]
NEUTRAL_COLOR = "#4F6D85"  # distinct from every class color
ACCENT_COLOR, CONTRAST_COLOR, GUIDE_COLOR = "#0072B2", "#D55E00", "#888888"
TEXT_COLOR = "#0B1620"
HEATMAP_COLORS = ["#F7FBFF", "#3F9FE4"]  # TEXT_COLOR is legible on the whole scale
VALUE_LABEL_MARGIN = 28  # pixels to the right of the longest bar
LEGEND_BELOW = {"orientation": "h", "title": None, "yref": "container", "y": 0, "yanchor": "bottom"}
CLASS_COLORS = {
    "Biological membrane": "#E69F00",
    "Cell periphery": "#8C613C",
    "Cytoplasm": "#009E73",
    "Cytoplasmic vesicle": "#99DDAA",
    "Endoplasmic reticulum": "#9467BD",
    "Endosome": "#FFAABB",
    "Extracellular space or cell surface": "#56B4E9",
    "Flagellum or cilium": "#999933",
    "Golgi apparatus": "#EE3399",
    "Microtubule cytoskeleton": "#226644",
    "Mitochondrion": "#D53E00",
    "Nuclear periphery": "#B8B0F0",
    "Nucleolus": "#4B2FA8",
    "Nucleus": "#0072B2",
    "Peroxisome": "#E6D820",
    "Vacuole": "#8A8A8A",
}


def assign_class_colors(classes: Iterable[str]) -> dict[str, str]:
    """Return a color for each class. The 16 standard classes keep theirs in every run."""
    custom_classes = sorted(set(classes) - set(CLASS_COLORS))
    # Mid-tones, visible in the light and dark themes. The colorblind-safe palette is first.
    palette = [*qualitative.Safe, *qualitative.Vivid, *qualitative.Bold]
    return CLASS_COLORS | {
        name: palette[index % len(palette)] for index, name in enumerate(custom_classes)
    }


def plot_class_bars(
    values: pd.Series, colors: ClassColors, title: str, number_format: str
) -> go.Figure:
    """Return a horizontal bar chart of `values`, which are indexed by class, in their order."""
    bars = go.Bar(
        x=values,
        y=[escape_plotly_text(name) for name in values.index],
        orientation="h",
        marker_color=[colors[name] for name in values.index],
        texttemplate=f"%{{x:{number_format}}}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate=f"%{{y}}: %{{x:{number_format}}}<extra></extra>",
    )
    figure = go.Figure(bars).update_yaxes(autorange="reversed", type="category", dtick=1)
    figure.update_xaxes(
        title=title, tickformat=number_format, range=[0, values.max() * 1.15], nticks=5
    )
    return apply_layout(figure, 70 + 24 * len(values)).update_layout(margin_r=VALUE_LABEL_MARGIN)


def wrap_label(text: str) -> str:
    """Return `text` escaped, and wrapped to fit a mobile viewport."""
    return "<br>".join(map(escape_plotly_text, textwrap.wrap(text, 32)))


def compute_bars_height(labels: Sequence[str]) -> int:
    """Return the pixel height of one bar per label, sized for the label with the most lines."""
    max_line_count = max((label.count("<br>") + 1 for label in labels), default=1)
    return len(labels) * max(34, 16 * max_line_count)


def apply_layout(figure: go.Figure, height: int, *, zoomable: bool = False) -> go.Figure:
    """Apply the shared margins, font and drag mode to `figure`, and return it."""
    # A widely installed font, so that the labels of an exported SVG still fit.
    margin, font = {"l": 10, "r": 10, "t": 30, "b": 10}, {"family": "Arial, Helvetica, sans-serif"}
    drag_mode = "zoom" if zoomable else False  # False lets a touch swipe scroll the page
    return figure.update_layout(height=height, margin=margin, font=font, dragmode=drag_mode)


def sort_present_names(order: Collection[str], present: pd.Series | pd.Index) -> list[str]:
    """Return the names of `order` that occur in `present`, in that order."""
    present_names = set(present.unique())
    return [name for name in order if name in present_names]
