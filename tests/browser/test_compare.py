import json
from pathlib import Path

import pytest

import ncmviz

SCENARIO_I = "((A,((B,C))#H1),(#H1,D));"
OPTIMA = json.loads((Path(__file__).parents[1] / "data/mosquito_optima.json").read_text())


def sentence(app):
    return app.page.inner_text(".ncm-view-compare .ncm-sentence")


def leader(app):
    row = app.page.locator(".ncm-leaders tbody tr:has(b:text-is('1'))").first
    return ncmviz.read_network(row.locator("[data-action=load]").get_attribute("data-value"))


def optimum(criterion, reticulations):
    key = (criterion, reticulations)
    return next(o["score"] for o in OPTIMA if (o["criterion"], o["reticulations"]) == key)


def test_the_first_screen_fits_and_lowering_tau_reverses_the_reticulation(app):
    page = app.page
    assert (app.newick, app.score("ncm"), app.score("mdc")) == (SCENARIO_I, -1971.5, 569.9)
    assert app.rank("ncm") == app.rank("mdc") == "rank 1 of 243"
    assert "agree" in sentence(app)
    assert page.evaluate("document.documentElement.scrollHeight") <= 768
    assert page.evaluate("document.documentElement.scrollWidth") <= 1366

    box = page.locator(".ncm-tau [type=range]").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 8, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.58 * box["width"], box["y"] + box["height"] / 2, steps=25)
    page.mouse.up()
    app.settle()
    tau = float(page.input_value(".ncm-tau > input"))
    assert 0.31 < tau < 1.16
    genes = ncmviz.expected_gene_trees(ncmviz.scenario("I"), loci=1000)
    assert app.score("ncm") == round(ncmviz.log_likelihood(SCENARIO_I, genes, tau=tau), 1)
    assert (app.rank("ncm"), app.rank("mdc")) == ("rank 3 of 243", "rank 1 of 243")
    assert "different networks (2 tie under NCM)" in sentence(app)
    assert ncmviz.displayed_trees(leader(app)) == ncmviz.displayed_trees(SCENARIO_I)

    for bad in ("0", "-1", "nan", "soon"):
        app.type_tau(bad)
        assert "above 0" in page.inner_text(".ncm-tau-problem")
        assert float(page.input_value(".ncm-tau > input")) == tau
    page.press(".ncm-tau [type=range]", "End")
    assert app.settle().score("ncm") == -1971.5
    page.press(".ncm-tau [type=range]", "ArrowLeft")
    assert app.settle().page.input_value(".ncm-tau > input") == "10"

    page.hover(".ncm-score .ncm-term:text-is('MDC cost')")
    assert "extra lineages" in page.inner_text(".ncm-explanation")


def test_the_plot_the_table_and_the_newick_box_all_edit_the_network(app):
    page, plot = app.page, app.page.locator(".ncm-view-compare .ncm-plot")
    points = max(app.plot_data(plot), key=lambda source: len(source["x"]))
    board = ncmviz.landscape(
        ncmviz.expected_gene_trees(ncmviz.scenario("I"), loci=1000), reticulations=1
    )
    places = set(zip(board.mdc_costs.round(7), board.log_likelihoods.round(7), strict=True))
    assert set(zip(points["x"], points["y"], strict=True)) == places
    cost, likelihood = max(zip(points["x"], points["y"], strict=True))
    page.mouse.move(*app.plot_position(plot, cost, likelihood), steps=3)
    plot.locator(".ncm-tooltip svg").wait_for()
    page.mouse.click(*app.plot_position(plot, cost, likelihood))
    assert app.settle().score("mdc") == round(cost, 1)
    assert "worse" in page.inner_text(".ncm-score.ncm-mdc")

    page.click(".ncm-leaders [data-action=load] >> nth=0")
    assert app.settle().newick == SCENARIO_I
    assert "better" in page.inner_text(".ncm-score.ncm-ncm")

    app.type_network("( (D, (C,B)) , A )")
    assert (app.newick, app.rank("ncm")) == ("( (D, (C,B)) , A )", "rank 4 of 243")
    app.type_network("((A,B),(C,D);")
    assert "column" in page.inner_text(".ncm-newick [role=alert]")
    assert app.rank("ncm") == "rank 4 of 243"
    app.type_network("(A,B,(C,D));")
    assert app.rank("ncm").startswith("would rank")
    app.type_network("((A,B),C);")
    assert "network lacks them: D" in page.inner_text(".ncm-scores")
    assert app.rank("mdc").endswith("of 24")
    app.type_network("((X,Y),Z);")
    assert "fewer than two" in page.inner_text(".ncm-scores [role=alert]")

    app.type_network(SCENARIO_I)
    page.fill("[data-action=paste]", "((A,B),(C,D)); ((A,C),(B,D));")
    page.press("[data-action=paste]", "Enter")
    app.settle()
    assert any(source.get("name") == ["Pin 1", "Pin 2"] for source in app.plot_data(plot))
    page.click("[data-action=unpin][data-value='Pin 1']")
    app.settle()
    assert any(source.get("name") == ["Pin 2"] for source in app.plot_data(plot))
    page.click(".ncm-leaders [data-action=fit] >> nth=0")
    app.settle()
    truth = ncmviz.scenario("I")
    fitted = ncmviz.common_log_likelihood(truth, ncmviz.expected_gene_trees(truth, loci=1000))
    assert f"{-fitted:,.1f}" in page.inner_text(".ncm-leaders tr[aria-current] td:last-child")


def test_the_mosquito_optimum_is_found_proved_and_undone(app):
    page = app.page
    app.example("mosquitoes")
    assert ncmviz.read_network(app.newick).species == ("ara", "col", "gam", "mel", "mer", "qua")
    assert app.rank("ncm").endswith("of 40,275")
    assert "Fig. 6c" in page.inner_text(".ncm-leaders")

    page.select_option("[data-action=reticulations]", "2")
    assert "Not proved" in sentence(app.settle())
    page.click("[data-action=search]")
    assert "all 1,557,945 candidates" in sentence(app.settle())
    app.type_network(str(leader(app)))
    assert app.score("ncm") == pytest.approx(optimum("ncm", 2), abs=0.05)
    assert app.rank("ncm") == "rank 1 of 1,557,945"
    page.click("[data-action=sort][data-value=mdc]")
    app.type_network(str(leader(app.settle())))
    assert app.score("mdc") == pytest.approx(optimum("mdc", 2), abs=0.05)

    page.fill(".ncm-tau > input", "0.5")
    page.press(".ncm-tau > input", "Enter")
    page.wait_for_selector("text=the full ranking is catching up")
    assert app.settle().rank("ncm").endswith("of 1,557,945")

    page.select_option("[data-action=reticulations]", "3")
    app.settle().page.click("[data-action=search]")
    page.wait_for_selector(".ncm-progress:has-text('Searching')")
    page.fill(".ncm-newick textarea", "(((col,gam),ara),((mel,mer),qua));")
    expected = ncmviz.mdc_cost("(((col,gam),ara),((mel,mer),qua));", ncmviz.mosquitoes())
    page.wait_for_selector(f".ncm-score-value:text-is('{expected:,.1f}')")
    page.click(".ncm-progress:has-text('Searching') >> text=Cancel")
    assert "Not proved" in sentence(app.settle())

    for _ in range(4):
        page.click("[data-command=undo]")
    assert (app.settle().newick, app.score("ncm")) == (SCENARIO_I, -1971.5)


def test_the_plot_closes_in_on_the_leaders(app):
    plot = app.page.locator(".ncm-view-compare .ncm-plot")
    app.plot_data(plot)

    def pixels_per_cost():
        return app.plot_position(plot, 1, 0)[0] - app.plot_position(plot, 0, 0)[0]

    whole = pixels_per_cost()
    app.page.select_option('[data-action="part"]', "leaders")
    app.settle()
    assert pixels_per_cost() > 2 * whole
    app.page.select_option('[data-action="part"]', "all")
    app.settle()
    assert pixels_per_cost() == pytest.approx(whole, rel=0.1)
