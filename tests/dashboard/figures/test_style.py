import pandas as pd

from subloc.dashboard.figures.style import CLASS_COLORS, assign_class_colors, plot_class_bars


def test_class_bars_use_fixed_colors_and_escape_markup():
    colors = assign_class_colors(["<b>mine</b>", "Nucleus"])
    bars = plot_class_bars(pd.Series({"<b>mine</b>": 1, "Nucleus": 2}), colors, "", "").data[0]
    assert bars.marker.color[1] == CLASS_COLORS["Nucleus"]
    assert len(set(colors.values())) == 17
    assert bars.y[0] == "&lt;b&gt;mine&lt;/b&gt;"
