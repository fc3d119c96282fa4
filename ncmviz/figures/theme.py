"""The palette of the figures and of the app, and the look that every plot shares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from bokeh.models import ColumnDataSource
    from bokeh.plotting import figure

    from ncmviz.phylo.network import Network

# From the Okabe–Ito palette, which colour-blind readers can tell apart. Likelihood is always
# a blue circle or solid line, and parsimony a vermilion square or dashed line.
NCM = "#0072b2"
MDC = "#c04f00"
ML = "#332288"  # Paul Tol's indigo, since the rest of Okabe–Ito is taken or too pale for text.
RETICULATION = "#00805d"
HIGHLIGHT = "#a8327d"
INK = "#1f2933"
MUTED = "#5f6b7a"
FAINT = "#b8c1cc"
GRID = "#eceff3"
LIT = "#ffe27a"
SERIES = (
    "#00805d", "#a8327d", "#b07a00", "#2b95a8", "#9467bd", "#8a5a3c",
    "#6b8e23", "#d0506a", "#44546a", "#3d7f7a", "#7f7f2a",
)  # fmt: skip
"""For species and for networks: none can be taken for a criterion's colour."""
FONT = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
_VARIABLES = {
    "ncm": NCM, "mdc": MDC, "ml": ML, "reticulation": RETICULATION, "highlight": HIGHLIGHT,
    "ink": INK, "muted": MUTED, "faint": FAINT, "grid": GRID, "lit": LIT, "line": "#dde2e9",
    "wash": "#f4f6f9", "accent": "#34496b", "problem": "#a3261c", "font": FONT,
}  # fmt: skip
_WRAPPING_KEY = (
    "@media (max-width: 644px) { .bk-grid { display: flex; flex-wrap: wrap; "
    "row-gap: 0 !important; max-width: calc(100vw - 124px); } }"
)
"""On a phone, a legend would be cut off."""


class Look(NamedTuple):
    colour: str
    marker: str
    dash: str


LOOKS = {
    "ncm": Look(NCM, "circle", "solid"),
    "mdc": Look(MDC, "square", "dashed"),
    "ncm-fit": Look(NCM, "diamond", "dotted"),
    "ml": Look(ML, "triangle", "dashdot"),
}


def species_colours(network: Network, species_of: Mapping[str, str]) -> dict[str, str]:
    """The colour of each individual, which is that of its species."""
    colours = dict(zip(network.species, cycle(SERIES)))
    return {name: colours[species] for name, species in species_of.items() if species in colours}


def css_variables(selector: str) -> str:
    """A rule that gives style sheets the palette, as `var(--ncm-ink)` and so on."""
    return f"{selector}{{{''.join(f'--ncm-{k}:{v};' for k, v in _VARIABLES.items())}}}"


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


def empty_source(*columns: str, name: str | None = None) -> ColumnDataSource:
    from bokeh.models import ColumnDataSource

    return ColumnDataSource({column: [] for column in columns}, name=name)


def set_title(plot: figure, text: str, **style: Any) -> None:
    from bokeh.models.annotations import Title

    plot.title = Title(text=text, text_font=FONT, text_color=INK, text_font_size="1em")
    plot.title.update(**style)


def style_key(plot: figure, **style: Any) -> None:
    """Put the legend on one line, unless `style` says otherwise."""
    plot.legend.update(
        orientation="horizontal", border_line_color=None, margin=0, padding=2, spacing=10,
        glyph_width=26, label_text_font=FONT, label_text_color=INK, label_text_font_size="1em",
    )  # fmt: skip
    plot.legend.update(stylesheets=[_WRAPPING_KEY], **style)


def key_above(plot: figure, location: str = "left") -> None:
    """Move the legend above the plot, where it hides nothing."""
    style_key(plot, location=location)
    plot.add_layout(plot.legend[0], "above")


def plain_log_ticks(axis: Any, ticks: Sequence[float]) -> None:
    """Label a log axis 0.1, 1, 10 and not with powers."""
    axis.ticker = list(ticks)
    axis.major_label_overrides = {tick: f"{tick:g}" for tick in ticks}
