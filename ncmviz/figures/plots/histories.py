"""A gene tree's histories as bars of their share of its probability."""

from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, DataRange1d, HoverTool, NumeralTickFormatter
from bokeh.plotting import figure

from ncmviz.coalescent.histories.listing import Histories
from ncmviz.errors import check_count
from ncmviz.figures.theme import FONT, MDC, MUTED, NCM, blank_plot
from ncmviz.text import chance


def history_plot(found: Histories, *, top: int = 50, height: int = 220) -> figure:
    """Plot the likeliest of some `histories`, each under its number of extra lineages.

    Those that MDC keeps have its colour. If none is among them, the likeliest follows after a gap.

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
    listed = found[:top]
    places = list(range(1, len(listed) + 1))
    if all(history.extra_lineages > found.mdc_cost for history in listed):
        listed.append(found.mdc_optimal[0])
        places.append(places[-1] + 2)
    kept = [history.extra_lineages == found.mdc_cost for history in listed]
    shares = [history.probability / found.probability for history in listed]
    bars = ColumnDataSource(
        {
            "x": places,
            "share": shares,
            "probability": [chance(history.probability) for history in listed],
            "extra": [str(history.extra_lineages) for history in listed],
            "fill": [MDC if is_kept else NCM for is_kept in kept],
            "ink": [MDC if is_kept else MUTED for is_kept in kept],
        }
    )
    plot = blank_plot(
        x_label="Histories, likeliest first, with their extra lineages (orange: MDC-optimal)",
        y_label="Share of the probability",
        height=height,
        y_range=DataRange1d(start=0, end=1.15 * max(shares)),
    )
    plot.xaxis.ticker = []
    plot.yaxis.formatter = NumeralTickFormatter(format="0.[000]%")
    drawn = plot.vbar(x="x", top="share", width=0.72, source=bars, color="fill")
    plot.text(
        "x", "share", "extra", source=bars, y_offset=-2, text_align="center",
        text_font=value(FONT), text_font_size="11px", text_color="ink",
    )  # fmt: skip
    tips = [("Probability", "@probability"), ("Extra lineages", "@extra")]
    plot.add_tools(HoverTool(renderers=[drawn], tooltips=tips))
    return plot
