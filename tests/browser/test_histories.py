import math
import sys
from fractions import Fraction

import pytest

from tests.browser.driver import App, served

LIT = "rgb(255, 226, 122)"


def factors(panel):
    return [Fraction(text) for text in panel.locator("tbody .ncm-factor").all_inner_texts()]


def product(panel):
    return Fraction(panel.locator("tfoot .ncm-factor").inner_text())


def sentence(panel):
    return panel.locator(".ncm-sentence").inner_text()


def source_with(app, panel, column):
    sources = app.plot_data(panel.locator(".ncm-plot").first)
    return next(source for source in sources if column in source)


def press(app, key, times=1):
    for _ in range(times):
        app.page.keyboard.press(key)
    app.settle()


def test_figure_7_from_the_comparison_down_to_one_history(app):
    pulls = app.example("figure_7").view("pulls")
    assert "NCM prefers network A by 0.223, and MDC prefers network B by 1" in sentence(pulls)
    assert pulls.locator(".ncm-noise").inner_text().count("could be noise") == 2
    telling = pulls.locator(".ncm-telling tbody tr").first
    assert "0.693 for A" in telling.inner_text() and "neither" in telling.inner_text()

    # The gene tree that parts the criteria costs both networks alike, but A gives it more ways.
    totals = {}
    for side in "AB":
        app.view("pulls").locator(f'[data-action="open in {side}"]').first.click()
        panel = app.page.locator(".ncm-view-histories")
        panel.locator(".ncm-history").wait_for()
        app.settle()
        assert "with 2 extra lineages" in sentence(panel)
        bars = []
        for _ in source_with(app, panel, "share")["share"]:
            assert math.prod(factors(panel)) == product(panel)
            bars.append(product(panel))
            press(app, "ArrowRight")
        assert f"P(g) = {sum(bars)} " in sentence(panel)
        totals[side] = sum(bars)
    assert totals == {"A": Fraction(1, 36), "B": Fraction(1, 72)}
    assert app.newick == "((A,B),(C,D));"


def test_stepping_hovering_and_moving_tau(app):
    panel = app.view("histories")
    steps = panel.locator(".ncm-history-steps")
    assert "History 1 of 13" in steps.inner_text() and "MDC-optimal" in steps.inner_text()
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot"), 5, 0.01))
    app.settle()
    press(app, "ArrowLeft", 2)
    assert "History 4 of 13" in steps.inner_text()

    row = panel.locator("tbody tr", has_text="2 → 2").first
    tube = panel.locator(f'.ncm-tube[data-edge="{row.get_attribute("data-edge")}"]')
    row.hover()
    app.page.wait_for_function(
        f"tube => getComputedStyle(tube).fill === '{LIT}'", arg=tube.element_handle()
    )
    steps.hover()
    unlit = row.evaluate("row => getComputedStyle(row).backgroundColor")
    tube.hover()
    assert row.evaluate("row => getComputedStyle(row).backgroundColor") != unlit

    drawing, before = panel.locator(".ncm-history > svg").inner_html(), product(panel)
    app.type_tau(0.5)
    assert panel.locator(".ncm-history > svg").inner_html() == drawing
    assert product(panel) != pytest.approx(before)

    panel.get_by_text("Average over all loci").click()
    app.settle()
    assert "finds 570" in sentence(panel)
    assert panel.locator(".ncm-badge").count() == 5


def test_a_card_opens_its_histories_and_long_rankings_are_paged(app):
    cards = app.example("mosquitoes").view("gene_trees")
    app.type_network("((((col,gam),#H2))#H1,(((((ara)#H2,#H1),(qua)#H3),mel),(mer,#H3)));")
    cards.get_by_label("Next page").click()
    app.settle()
    assert "13–24 of 374" in cards.inner_text()
    cards.get_by_label("Find a locus by name").fill("no such <b>locus")
    press(app, "Enter")
    assert "No locus has “no such <b>locus”" in sentence(cards)
    cards.get_by_label("Find a locus by name").fill("")
    press(app, "Enter")

    card = cards.locator('[data-action="open"]').nth(1)
    tree = card.locator("svg").get_attribute("aria-label")
    card.click()
    panel = app.page.locator(".ncm-view-histories")
    panel.locator(".ncm-gene-tree svg").wait_for()
    app.settle()
    assert panel.locator(".ncm-gene-tree svg").get_attribute("aria-label") == tree
    press(app, "ArrowRight", 51)
    assert "History 52 of" in panel.inner_text()
    assert source_with(app, panel, "share")["name"][0].startswith("History 51 of")
    panel.get_by_text("MDC's").click()
    app.settle()
    assert "MDC-optimal" in panel.locator(".ncm-history-steps").inner_text()


def test_the_tau_curves_find_both_changes_and_share_the_slider(app):
    panel = app.view("tau")
    assert "prefers network 1. The winner changes at τ = 1.1668 and 0.3089" in sentence(panel)
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot").first, 0.6, -20))
    app.settle()
    assert float(app.page.input_value(".ncm-tau > input")) == pytest.approx(0.6, abs=0.02)
    app.type_tau(0.2)
    assert "prefers network 3" in sentence(panel)
    for plot in panel.locator(".ncm-plot").all():
        assert {"x": [0.2]} in app.plot_data(plot)
    panel.locator('[data-action="load"]').nth(2).click()
    assert app.settle().rank("ncm").startswith("rank 1 ")


def test_a_polytomy_shows_its_histories_by_resolution(browser, tmp_path):
    genes = tmp_path / "genes.nwk"
    genes.write_text("(('<i>A</i>',B,C),D);" * 2 + "(('<i>A</i>',B,C,D,E,F,G),H);")
    options = ("--no-browser", "--network", "(((('<i>A</i>',B),C),D),((E,F),(G,H)));")
    with served(sys.executable, "-m", "ncmviz", str(genes), *options) as address:
        app = App(browser, address).settle()
        panel = app.view("histories")
        assert "of 3 resolutions" in sentence(panel)
        panel.locator('[data-action="resolution"]').select_option("2")
        app.settle()
        assert "of this resolution" in sentence(panel)
        assert "MDC keeps just one, with 1 extra lineage" in sentence(panel)
        panel.get_by_label("Next gene tree").click()
        app.settle()
        assert "10,395 resolutions, too many to list" in sentence(panel)
        assert math.prod(factors(panel)) == product(panel)
        for view in ("histories", "gene_trees", "pulls"):
            assert app.view(view).locator("i").count() == 0
        app.close()
    assert app.faults == []
