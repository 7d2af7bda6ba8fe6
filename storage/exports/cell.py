"""An SVG diagram of a cell, shaded by a value for each class, for the report and the dashboard."""

from typing import NamedTuple

import pandas as pd

MIN_VALUE_RGB, MAX_VALUE_RGB = (250, 250, 247), (52, 148, 226)
OUTLINE_COLOR, TEXT_COLOR = "#66727F", "#0B1620"
MIN_DISPLAYED_VALUE = 0.095
"""The smallest value that is printed in a label. It rounds to 10%."""
MEMBRANE_PATH = "M150 78H560Q690 78 690 205V315Q690 442 560 442H150Q30 442 30 315V205Q30 78 150 78Z"
CORTEX_PATH = "M152 94H558Q674 94 674 207V313Q674 426 558 426H152Q46 426 46 313V207Q46 94 152 94Z"


class Shape(NamedTuple):
    path: str
    stroke_width: int
    """0 for a filled shape."""
    label: str
    label_x: int
    label_y: int


def _build_ellipse(x: int, y: int, radius_x: int, radius_y: int | None = None) -> str:
    """Return the SVG path of an ellipse centered on (x, y); a circle if `radius_y` is None."""
    arc = f"a{radius_x} {radius_y or radius_x} 0 1 0"
    return f"M{x - radius_x} {y}{arc} {2 * radius_x} 0{arc} {-2 * radius_x} 0Z"


SHAPES = {
    "Extracellular space or cell surface": Shape("M0 0H720V480H0Z", 0, "Extracellular", 90, 28),
    "Flagellum or cilium": Shape("M500 78Q500 30 560 24T640 12", 10, "Cilium", 450, 34),
    "Cytoplasm": Shape(MEMBRANE_PATH, 0, "Cytoplasm", 130, 362),
    "Cell periphery": Shape(
        CORTEX_PATH + "M200 78V50M224 78V46M248 78V50", 7, "Cell periphery", 336, 62
    ),
    "Biological membrane": Shape(MEMBRANE_PATH, 10, "Cell membrane", 360, 468),
    "Nucleus": Shape(_build_ellipse(200, 240, 80), 0, "Nucleus", 200, 286),
    "Nuclear periphery": Shape(_build_ellipse(200, 240, 80), 8, "Nuclear periphery", 190, 144),
    "Nucleolus": Shape(_build_ellipse(200, 212, 22), 0, "Nucleolus", 200, 252),
    "Endoplasmic reticulum": Shape(
        "M284 178Q322 240 284 302M302 166Q346 240 302 314M322 182Q358 240 322 298",
        10,
        "ER",
        312,
        340,
    ),
    "Golgi apparatus": Shape(
        "M404 196Q378 240 404 284M420 204Q398 240 420 276M436 214Q420 240 436 266",
        9,
        "Golgi",
        414,
        308,
    ),
    "Cytoplasmic vesicle": Shape(
        _build_ellipse(482, 226, 10) + _build_ellipse(508, 246, 12) + _build_ellipse(484, 262, 8),
        0,
        "Vesicles",
        504,
        290,
    ),
    "Microtubule cytoskeleton": Shape(
        "M388 130l52 22M388 152l52 -22M414 118v46M380 141h68", 5, "Microtubules", 522, 128
    ),
    "Mitochondrion": Shape(_build_ellipse(592, 196, 48, 22), 0, "Mitochondrion", 576, 166),
    "Endosome": Shape(_build_ellipse(604, 296, 25, 20), 0, "Endosome", 604, 336),
    "Vacuole": Shape(_build_ellipse(474, 362, 24), 0, "Lysosome", 474, 406),
    "Peroxisome": Shape(_build_ellipse(286, 376, 16), 0, "Peroxisome", 286, 411),
}
"""The shape of each class, in drawing order."""


def can_draw_classes(classes: pd.Index) -> bool:
    return bool(classes.isin(list(SHAPES)).all())


def render_cell_svg(values: pd.Series) -> str:
    """Return the diagram for `values`, which are between 0 and 1 and indexed by class.

    All text comes from SHAPES, so the result contains no user input and needs no escaping.
    """
    paths = [_render_shape(shape, float(values.get(name, 0))) for name, shape in SHAPES.items()]
    labels = [
        _render_label(shape, float(values[name]))
        for name, shape in SHAPES.items()
        if name in values
    ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 480" role="img" '
        f'aria-label="A cell, shaded by location">{"".join(paths)}'
        f'<g font-family="sans-serif" font-size="16" text-anchor="middle" fill="{TEXT_COLOR}">'
        f"{''.join(labels)}</g></svg>"
    )


def _render_shape(shape: Shape, value: float) -> str:
    channels = zip(MIN_VALUE_RGB, MAX_VALUE_RGB, strict=True)
    rgb = ",".join(f"{start + (end - start) * value:.0f}" for start, end in channels)
    if not shape.stroke_width:
        return f'<path d="{shape.path}" fill="rgb({rgb})" stroke="{OUTLINE_COLOR}"/>'
    strokes = (OUTLINE_COLOR, shape.stroke_width + 2), (f"rgb({rgb})", shape.stroke_width)
    return "".join(
        f'<path d="{shape.path}" fill="none" stroke="{color}" stroke-width="{width}" '
        'stroke-linecap="round"/>'
        for color, width in strokes
    )


def _render_label(shape: Shape, value: float) -> str:
    is_displayed = value >= MIN_DISPLAYED_VALUE
    text, weight = (f"{shape.label} {value:.0%}", 700) if is_displayed else (shape.label, 400)
    return f'<text x="{shape.label_x}" y="{shape.label_y}" font-weight="{weight}">{text}</text>'
