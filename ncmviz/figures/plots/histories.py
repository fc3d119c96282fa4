"""A gene tree's histories as bars of their share of its probability."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from bokeh.core.properties import value
from bokeh.models import (
    BasicTicker,
    CustomJSTickFormatter,
    HoverTool,
    LinearAxis,
    NumeralTickFormatter,
    Range1d,
)
from bokeh.plotting import figure

from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories
from ncmviz.errors import check_count
from ncmviz.figures.theme import (
    FAINT,
    FONT,
    GRID,
    INK,
    LIT,
    MDC,
    MUTED,
    NCM,
    blank_plot,
    empty_source,
    key_above,
)
from ncmviz.text import chance, percent
from ncmviz.ties import tie_margin

_FEWEST_SLOTS = 8
_BELOW, _ABOVE = 0.24, 1.2
"""Room for the extra lineages under the bars and for the marks over them, in tallest bars."""


@dataclass(frozen=True, eq=False)
class HistoryPage:
    """Some consecutive histories, and after them one that MDC keeps if none has come yet."""

    found: Histories
    start: int
    ranked: list[History]
    further: list[History]
    running_totals: list[float]
    """As shares of the gene tree's probability."""

    @classmethod
    def of(cls, found: Histories, start: int = 0, count: int = 50) -> HistoryPage:
        so_far = found[: start + count]
        is_kept = any(history.extra_lineages == found.mdc_cost for history in so_far)
        totals = accumulate(history.probability / found.probability for history in so_far)
        further = [] if is_kept else found.mdc_optimal[:1]
        return cls(found, start, so_far[start:], further, list(totals)[start:])

    @property
    def listed(self) -> list[History]:
        return self.ranked + self.further

    @property
    def places(self) -> list[int]:
        """Where each bar stands. A gap parts a further history from the ranked ones."""
        return [*range(len(self.ranked)), *[len(self.ranked) + 1] * len(self.further)]

    def is_likeliest(self, history: History) -> bool:
        best = math.log(self.found[0].probability)
        return history.probability >= math.exp(best - tie_margin(best))

    def name(self, index: int) -> str:
        if index >= len(self.ranked):
            return "A history from further down"
        return f"History {self.start + index + 1:,} of {self.found.count:,}"


class HistoryBars:
    """A figure whose data can be replaced, which is much quicker than drawing a new one."""

    def __init__(self, *, height: int = 220) -> None:
        self._across, self._up = Range1d(start=0, end=1), Range1d(start=0, end=1)
        self.figure = plot = blank_plot(
            y_label="Share of P(g)", height=height, x_range=self._across, y_range=self._up,
            min_border_left=54, min_border_bottom=0, min_border_top=0,
        )  # fmt: skip
        plot.xaxis.visible = plot.grid.visible = False
        plot.extra_y_ranges = {"total": Range1d(start=-_BELOW, end=_ABOVE)}
        plot.add_layout(LinearAxis(y_range_name="total"), "right")
        for axis in plot.yaxis:
            axis.update(
                formatter=NumeralTickFormatter(format="0.[000]%"), axis_line_color=None,
                major_tick_line_color=None, minor_tick_line_color=None, major_label_standoff=0,
                major_label_text_font=FONT, major_label_text_color=MUTED,
            )  # fmt: skip
        plot.yaxis[0].update(major_label_text_color=NCM, axis_label_text_font_size="11px")
        plot.yaxis[1].update(
            ticker=[-0.15, 0.5, 1], major_label_overrides={-0.15: "extra\nlineages"}
        )
        plot.yaxis[0].ticker = BasicTicker(desired_num_ticks=3)
        plot.yaxis[0].formatter = CustomJSTickFormatter(
            code="return tick < 0 ? '' : `${Number((100 * tick).toPrecision(3))}%`"
        )
        bars = self._bars = empty_source(
            "x", "share", "total", "extra", "size", "ink", "likeliest", "kept", "name", "words"
        )
        self._chosen = empty_source("x")
        whole: dict[str, Any] = {"bottom": -_BELOW, "top": _ABOVE, "y_range_name": "total"}
        plot.vbar("x", 1, source=self._chosen, color=LIT, line_color=None, alpha=0.6, **whole)
        plot.hspan(y=[0, 1], y_range_name="total", line_color=[FAINT, GRID])
        plot.vbar(x="x", top="share", width=0.72, source=bars, color="#4095c5", line_color=None)
        plot.scatter("x", "likeliest", source=bars, size=7, color=NCM, legend_label="Likeliest")
        plot.scatter(
            "x", "kept", source=bars, marker="square", size=12, color=MDC, fill_alpha=0,
            line_width=1.5, legend_label="MDC-optimal",
        )  # fmt: skip
        plot.line(
            "x", "total", source=bars, y_range_name="total", color=INK, line_width=1.3,
            legend_label="Running total",
        )  # fmt: skip
        plot.scatter("x", "total", source=bars, y_range_name="total", color=INK, size=3)
        plot.text(
            "x", 0, "extra", source=bars, y_offset=4, text_align="center", text_baseline="top",
            text_font=value(FONT), text_font_size="size", text_color="ink",
        )  # fmt: skip
        columns_hit = plot.vbar("x", 1, source=bars, alpha=0, **whole)
        plot.add_tools(HoverTool(renderers=[columns_hit], tooltips="<b>@name</b><br>@words"))
        key_above(plot)

    def show(self, page: HistoryPage) -> None:
        found, listed = page.found, page.listed
        shares = [history.probability / found.probability for history in listed]
        tallest = max(shares) or 1
        kept = [history.extra_lineages == found.mdc_cost for history in listed]
        marks = [share + 0.1 * tallest for share in shares]
        self._bars.data = {
            "x": page.places,
            "share": shares,
            "total": page.running_totals + [math.nan] * len(page.further),
            "extra": [str(history.extra_lineages) for history in listed],
            "size": [
                "8px" if h.extra_lineages > 9 and len(listed) > 30 else "11px" for h in listed
            ],
            "ink": [MDC if is_kept else MUTED for is_kept in kept],
            "likeliest": [
                y if page.is_likeliest(h) else math.nan for y, h in zip(marks, listed, strict=True)
            ],
            "kept": [y if is_kept else math.nan for y, is_kept in zip(marks, kept, strict=True)],
            "name": [page.name(index) for index in range(len(listed))],
            "words": [
                f"{chance(h.probability)}, or {percent(share)}; extra lineages: {h.extra_lineages}"
                for h, share in zip(listed, shares, strict=True)
            ],
        }
        self._across.update(start=-0.6, end=max(page.places[-1] + 1, _FEWEST_SLOTS) - 0.4)
        self._up.update(start=-_BELOW * tallest, end=_ABOVE * tallest)

    def choose(self, place: int) -> None:
        self._chosen.data = {"x": [place]}


def history_plot(found: Histories, *, top: int = 50, height: int = 220) -> figure:
    """Plot the best of some `histories`, with their running total and their extra lineages.

    Args:
        found: What `histories` returns.
        top: The most bars to draw.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.coalescent.histories.listing import histories
    >>> plot = history_plot(histories("((A,(B)#H1),(#H1,C));", "((A,B),C);"))
    """
    check_count(top, "The number of histories", least=1, most=1000)
    bars = HistoryBars(height=height)
    bars.show(HistoryPage.of(found, count=top))
    return bars.figure
