"""What the figures of the studies share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.figures.theme import FONT, INK, MDC, NCM

if TYPE_CHECKING:
    from bokeh.plotting import figure


class Look(NamedTuple):
    colour: str
    marker: str
    dash: str


LOOKS: dict[CriterionName, Look] = {
    "ncm": Look(NCM, "circle", "solid"),
    "mdc": Look(MDC, "square", "dashed"),
}


def set_title(plot: figure, text: str) -> None:
    from bokeh.models.annotations import Title

    plot.title = Title(text=text, text_font=FONT, text_color=INK, text_font_size="12px")


def key_above(plot: figure) -> None:
    """Move the legend into one line above the plot, where it hides nothing."""
    plot.legend.update(
        orientation="horizontal", location="left", border_line_color=None, margin=0, padding=2,
        spacing=14, glyph_width=26, label_text_font=FONT, label_text_color=INK,
        label_text_font_size="12px",
    )  # fmt: skip
    plot.add_layout(plot.legend[0], "above")


def plain_log_ticks(axis: Any, ticks: Sequence[float]) -> None:
    """Label a log axis 0.1, 1, 10 and not with powers."""
    axis.ticker = list(ticks)
    axis.major_label_overrides = {tick: f"{tick:g}" for tick in ticks}
