import math
import re
from fractions import Fraction

import pytest

from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network
from ncmviz.state.scene import DataSet
from tests.app.headless import on_loop
from tests.app.view_driver import View


def whole_and_terms(view):
    found = re.findall('<b class="ncm-ncm">([\\d./]+)</b>', view.markup)
    return Fraction(found[0]), [Fraction(text) for text in found[1:]]


def factors_and_product(view):
    found = re.findall('<td class="ncm-factor">([^<]+)', view.markup)
    return [Fraction(text) for text in found[:-1]], Fraction(found[-1])


def ringed(view):
    return re.findall(r'data-value="(-?\d+)" class="ncm-kept"', view.markup)


@on_loop
async def test_the_terms_add_up_on_every_page_and_their_factors_multiply():
    view, ranks = await View("histories"), []
    assert "all 13 histories" in view.sentence and ringed(view) == ["0"]
    for start in (0, 6, 12):
        await view.do("from", start)
        whole, terms = whole_and_terms(view)
        assert whole == sum(terms) == Fraction(839, 2880)
        ranks += view.values("open")
    assert ranks == [str(rank) for rank in range(13)] and view.values("from") == ["6"]

    await view.do("open", 12)
    factors, product = factors_and_product(view)
    assert math.prod(factors) == product == terms[0]
    await view.do("step", 1)
    assert "History 13 of 13" in view.text
    await view.do("step", -1).do("step", -1)
    assert "History 11 of 13" in view.text
    await view.do("histories.page", "sum")
    assert view.values("open") == ["12"]


@on_loop
async def test_figure_7s_deciding_tree_costs_the_same_but_has_more_ways():
    tree = read_gene_trees("(B,(D,(A,C)));").topologies[0]
    view = await View("histories", "figure_7", gene_tree=tree)
    for network, total in (("(D,(A,(B,C)));", 36), ("((A,B),(C,D));", 72)):
        whole, terms = whole_and_terms(await view.edit(network))
        assert whole == sum(terms) == Fraction(1, total)
        assert "with 2 extra lineages" in view.sentence


@on_loop
async def test_mdcs_history_is_ringed_however_unlikely():
    tree = read_gene_trees("(((A,B),C),((D,E),F));").topologies[0]
    view = await View("histories", "II", gene_tree=tree, tau=0.01)
    assert view.values("open") == ["0", "1", "2", "-1"] and ringed(view) == ["-1"]
    assert view.values("from") == ["3"]
    await view.do("open", -1)
    assert "MDC-optimal" in view.text


@on_loop
async def test_the_open_history_is_followed_as_tau_reorders_them():
    def drawing(view):
        return re.search("<svg.*</svg>", view.markup)[0]

    view = await View("histories")
    before = drawing(await view.do("open", 0))
    await view.update(tau=0.2)
    assert drawing(view) == before and "History 1 of" not in view.text
    await view.do("histories.page", "average")
    assert "finds 570" in view.sentence and view.markup.count('class="ncm-badge"') == 5


@pytest.mark.slow
@on_loop
async def test_a_card_opens_its_sum_and_the_cards_are_paged():
    view = await View("gene_trees", "mosquitoes", view_options={"histories.page": "average"})
    await view.do("page", 1)
    assert "13–24 of 374" in view.text
    await view.do("locus", "no such <b>locus")
    assert "No locus has “no such <b>locus”" in view.sentence
    topology = (await view.do("locus", "")).values("open")[1]
    scene = (await view.do("open", topology)).state.scene
    assert scene.gene_tree == scene.genes.topologies[int(topology)] and "adds up" in view.sentence


@pytest.mark.slow
@on_loop
async def test_a_polytomy_shows_its_histories_by_resolution():
    genes = read_gene_trees("(('<i>A</i>',B,C),D);" * 2 + "(('<i>A</i>',B,C,D,E,F,G),H);")
    network = parse_network("(((('<i>A</i>',B),C),D),((E,F),(G,H)));")
    view = await View("histories", network=network, data=DataSet(genes, "Polytomies"))
    assert "of 3 resolutions" in view.sentence
    await view.do("resolution", 2)
    assert "of this resolution" in view.sentence and "with 1 extra lineage" in view.sentence
    await view.do("next tree", 1)
    assert "10,395 resolutions, too many to list" in view.sentence and "<i>" not in view.markup
    factors, product = factors_and_product(await view.do("open", 0))
    assert math.prod(factors) == product
    assert "<i>" not in (await view.update(view="gene_trees")).markup
