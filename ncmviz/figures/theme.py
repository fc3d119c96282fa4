"""The colours and the blank plot that every figure shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bokeh.plotting import figure

# From the Okabe–Ito palette, which colour-blind readers can tell apart. Likelihood is always
# a blue circle or solid line, and parsimony a vermilion square or dashed line.
NCM = "#0072b2"
MDC = "#c04f00"
RETICULATION = "#00805d"
HIGHLIGHT = "#a8327d"
INK = "#1f2933"
MUTED = "#5f6b7a"
FAINT = "#b8c1cc"
GRID = "#eceff3"
SERIES = (
    "#00805d", "#a8327d", "#b07a00", "#5b4bb7", "#2b95a8", "#8a5a3c",
    "#6b8e23", "#d0506a", "#44546a", "#9467bd", "#3d7f7a", "#7f7f2a",
)  # fmt: skip
"""For species and for networks: none can be taken for a criterion's colour."""
FONT = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"


def blank_plot(
    *, x_label: str = "", y_label: str = "", height: int = 300, **options: Any
) -> figure:
    """A styled Bokeh figure that fills its container's width. `options` go to `figure`."""
    from bokeh.plotting import figure  # SVG drawings use the colours without paying for Bokeh

    defaults: dict[str, Any] = {
        "tools": "",
        "toolbar_location": None,
        "sizing_mode": "stretch_width",
        "outline_line_color": None,
    }
    plot = figure(x_axis_label=x_label, y_axis_label=y_label, height=height, **(defaults | options))
    plot.toolbar.logo = None
    plot.grid.grid_line_color = GRID
    for axis in plot.axis:
        axis.update(
            axis_line_color=FAINT,
            major_tick_line_color=FAINT,
            minor_tick_line_color=None,
            major_label_text_color=MUTED,
            major_label_text_font=FONT,
            axis_label_text_color=INK,
            axis_label_text_font=FONT,
            # In ems of Bokeh's 12 px, which the app raises on a projector.
            major_label_text_font_size="0.92em",
            axis_label_text_font_size="1em",
            axis_label_text_font_style="normal",
        )
    return plot
