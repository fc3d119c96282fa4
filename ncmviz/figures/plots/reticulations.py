"""The best score against the number of reticulations, with the gain expected under the null."""

from collections.abc import Iterable

from bokeh.layouts import row
from bokeh.models import DataRange1d, NumeralTickFormatter, Row
from bokeh.plotting import figure

from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.figures.theme import FAINT, FONT, INK, LOOKS, MUTED, blank_plot, key_above
from ncmviz.inference.results import SearchResult
from ncmviz.studies.reticulations import Curves, ReticulationTest, best_up_to

_LABELS = {"ncm": "Highest NCM log L", "mdc": "Lowest MDC cost"}


def reticulation_plot(
    curves: Curves, tests: Iterable[ReticulationTest] = (), *, height: int = 280
) -> Row:
    """Plot what `reticulation_curves` returns, with a band and a p-value for each test.

    A band shows where the next point would lie, nine times in ten, if that reticulation were
    not real.

    Args:
        curves: What `reticulation_curves` returns.
        tests: Results of `reticulation_test`.
        height: In pixels.

    Returns:
        A Bokeh layout.

    >>> from ncmviz.studies.reticulations import reticulation_curves, reticulation_test
    >>> genes = 20 * "((A,B),C); (A,(B,C));"
    >>> plot = reticulation_plot(reticulation_curves(genes), [reticulation_test(genes)])
    """
    tests = list(tests)
    plots = (_panel(criterion, curves[criterion], tests, height) for criterion in CRITERIA)
    return row(*plots, sizing_mode="stretch_width")


def _panel(
    criterion: CriterionName, result: SearchResult, tests: list[ReticulationTest], height: int
) -> figure:
    judge = criterion_named(criterion)
    scores = [scored.score(criterion) for scored in best_up_to(result)]
    counts = list(range(len(scores)))
    plot = blank_plot(
        x_label="Reticulations allowed",
        y_label=_LABELS[criterion],
        height=height,
        x_range=(-0.2, counts[-1] + 0.45),
        y_range=DataRange1d(range_padding=0.34),
    )
    plot.xaxis.ticker = counts
    plot.yaxis.formatter = NumeralTickFormatter(format="0,0.[00]")
    colour, marker, dash = LOOKS[criterion]
    name = judge.label + ", not proved" * (not result.exhaustive)
    plot.line(counts, scores, color=colour, line_dash=dash, line_width=2, legend_label=name)
    for test in (test for test in tests if test.reticulations < len(scores)):
        count, before = test.reticulations, scores[test.reticulations - 1]
        ends = [before - judge.loss(gain) for gain in test.band(criterion)]
        plot.patch(
            [count - 1, count, count], [before, *ends], fill_color=FAINT, fill_alpha=0.45,
            line_color=None, level="underlay", legend_label="Expected under the null",
        )  # fmt: skip
        plot.line([count, count], ends, color=MUTED, line_width=3)
        # The curves bend so that above one and below the other is always free.
        rises = judge.sign > 0
        plot.text(
            [count], [(max if rises else min)(scores[count], *ends)],
            [f"p = {test.p_value(criterion):.3f}"], y_offset=-8 if rises else 8,
            x_offset=-18 if count < counts[-1] else 0,
            text_align="center", text_baseline="bottom" if rises else "top",
            text_font={"value": FONT}, text_font_size="12px", text_color=INK,
        )  # fmt: skip
    plot.scatter(counts, scores, color=colour, marker=marker, size=8, legend_label=name)
    key_above(plot)
    return plot
