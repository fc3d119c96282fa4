"""Where each criterion picks the wrong tree, beside the anomaly zone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ncmviz.figures.plots.study_style import plain_log_ticks
from ncmviz.figures.plots.winner_map import shade_zone, winner_map_plot
from ncmviz.figures.theme import FAINT, INK
from ncmviz.studies.limits.consistency import LONGEST, SHORTEST, Consistency

if TYPE_CHECKING:
    from bokeh.plotting import figure


def consistency_plot(result: Consistency, *, height: int = 420) -> figure:
    """Plot what `consistency` returns. The thin line is x = y.

    >>> from ncmviz.studies.limits.consistency import consistency
    >>> plot = consistency_plot(consistency(tau=1, points=10))
    """
    from bokeh.models import MultiPolygons, PlainText

    plot = winner_map_plot(result.map, wrong="wrong", height=height)
    # Three zones lie one inside another here, so the hatching has to be light.
    plot.set_select({"type": MultiPolygons}, {"hatch_scale": 30, "hatch_alpha": 0.35})
    plot.xaxis.axis_label = PlainText(text=result.map.x.label)  # Species' names are never TeX.
    depth = -result.map.lead("commonest")
    label = "Commonest gene tree wrong" + ": nowhere" * (not (depth > 0).any())
    shade_zone(plot, result.map, depth, label=label, colour=INK, dash="dotted", hatch=None, alpha=0)
    plot.line([SHORTEST, LONGEST], [SHORTEST, LONGEST], color=FAINT)
    plain_log_ticks(plot.axis, (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3))
    return plot
