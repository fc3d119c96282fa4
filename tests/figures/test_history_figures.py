import math
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from bokeh.embed import json_item
from bokeh.models import ColumnDataSource

from ncmviz.coalescent.histories.listing import histories
from ncmviz.errors import InputError
from ncmviz.examples.networks import scenario
from ncmviz.figures.drawings.cards import gene_tree_cards
from ncmviz.figures.plots.contributions import pulls_plot
from ncmviz.figures.plots.histories import history_plot
from ncmviz.figures.plots.tau_curves import edge_law_plot, tau_plot
from ncmviz.figures.theme import MDC
from ncmviz.figures.tubes.table import explain_extra_lineages, explain_history
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.studies.contributions import gene_tree_pulls
from ncmviz.studies.tau_curves import tau_curves
from ncmviz.studies.topologies import topology_scores


def parsed(html):
    return ElementTree.fromstring(html[html.index("</style>") + len("</style>") :])


def rows(html, section):
    found = parsed(html).iterfind(f".//{section}/tr")
    return [["".join(cell.itertext()) for cell in row] for row in found]


def columns(plot, name):
    json_item(plot)
    return [source.data for source in plot.select(ColumnDataSource) if name in source.data]


@pytest.mark.parametrize("tau", [math.inf, 0.7])
def test_the_factors_as_printed_multiply_to_the_printed_probability(tau):
    for history in histories(scenario("I"), "((A,B),(C,D));", tau=tau):
        html = explain_history(history)
        factors = [Fraction(row[-2]) for row in rows(html, "tbody")]
        (_, product, extra), *_ = rows(html, "tfoot")
        if tau == math.inf:
            assert math.prod(factors) == Fraction(product) == history.fraction
        assert float(math.prod(factors)) == pytest.approx(history.probability, rel=2e-3)
        assert sum(int(row[-1] or 0) for row in rows(html, "tbody")) == int(extra)


def test_every_tube_has_a_row():
    root = parsed(explain_history(histories(scenario("III"), "(((A,B),C),(D,E));")[2]))
    in_rows = {key for row in root.iterfind(".//tbody/tr") for key in row.get("data-edge").split()}
    assert in_rows == {tube.get("data-edge") for tube in root.iterfind(".//*[@class='ncm-tube']")}


def test_no_two_rows_have_the_same_name():
    network = "(((((A)#H1,B),C),#H1),D);"
    genes = read_gene_trees("((A,D),(B,C));")
    html = explain_extra_lineages(network, genes)
    assert sorted(row[0] for row in rows(html, "tbody")) == ["A, B", "A, B, C (1)", "A, B, C (2)"]


def test_names_stay_text():
    name = "<img src=x>&"
    network, genes = f"(('{name}',B),C);", read_gene_trees(f"(('{name}',C),B);")
    for html in (
        explain_history(histories(network, genes)[0]),
        explain_extra_lineages(network, genes),
        gene_tree_cards(topology_scores(network, genes)),
    ):
        assert "<img" not in html
        assert name in "".join(parsed(html).itertext())


def test_the_bars_sum_to_the_whole_and_mark_mdcs_choice():
    found = histories(scenario("I"), "((A,B),(C,D));")
    (bars,) = columns(history_plot(found), "share")
    assert sum(bars["share"]) == pytest.approx(1)
    assert [fill == MDC for fill in bars["fill"]] == [
        h.extra_lineages == found.mdc_cost for h in found
    ]


def test_a_history_that_mdc_keeps_is_shown_however_unlikely():
    found = histories(scenario("II"), "(((A,B),C),((D,E),F));", tau=0.01)
    (bars,) = columns(history_plot(found, top=5), "share")
    assert bars["extra"].index("0") == 5 and bars["x"] == [1, 2, 3, 4, 5, 7]


def test_cards_are_sorted_and_paged():
    scores = topology_scores("((A,B),C);", "((A,B),C); ((A,B),C); ((A,C),B);")
    (card,) = parsed(gene_tree_cards(scores, by="mdc", count=1))
    text = " ".join(card.itertext())
    assert all(words in text for words in ("1 locus", "33.3%", "16.7%", "−1.79", "Locus 3"))
    with pytest.raises(InputError, match="first card"):
        gene_tree_cards(scores, start=2)


def test_contributions_are_plotted_where_they_lie():
    pulls = gene_tree_pulls("((A,B),C);", "((A,C),B);", "((A,B),C); ((A,B),C); ((A,C),B);")
    points = {
        tree: (x, y)
        for data in columns(pulls_plot(pulls), "tree")
        for tree, x, y in zip(data["tree"], data["x"], data["y"], strict=True)
    }
    assert points["((A,B),C);"] == pytest.approx((2, 2 * math.log(4)))
    assert points["((A,C),B);"] == pytest.approx((-1, -math.log(4)))


@pytest.mark.slow
def test_curves_over_tau():
    curves = tau_curves("((A,B),C);", networks=["((A,B),C);", "((A,C),B);"])
    (lines,) = columns(tau_plot(curves, tau=1), "network")
    assert [ys[-1] for ys in lines["ys"]] == pytest.approx([0, -math.log(4)])
    (lines,) = columns(tau_plot(curves, relative=False), "network")
    assert np.interp(1, lines["xs"][0], np.exp(lines["ys"][0])) == pytest.approx(0.5440402)
    (laws,) = columns(edge_law_plot(3, tau=1), "ys")
    assert [ys[-1] for ys in laws["ys"]] == pytest.approx([3 / 8, 3 / 8, 1 / 4])
    with pytest.raises(InputError, match="lineages"):
        edge_law_plot(0)
