import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import ncmviz

SCENARIO_I = "((A,((B,C))#H1),(#H1,D));"
OPTIMA = json.loads((Path(__file__).parents[1] / "data/mosquito_optima.json").read_text())


def sentence(app):
    return app.page.inner_text(".ncm-panel:visible > .ncm-sentence")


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
    assert "choose the same network" in sentence(app)
    assert page.evaluate("document.documentElement.scrollHeight") <= 768
    assert page.evaluate("document.documentElement.scrollWidth") <= 1366

    box = page.locator(".ncm-tau > * > [type=range]").bounding_box()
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
    assert "ML agrees with MDC" in sentence(app)
    app.view("compare")
    assert "different networks (2 tie under NCM)" in sentence(app)
    assert ncmviz.displayed_trees(leader(app)) == ncmviz.displayed_trees(SCENARIO_I)

    for bad in ("0", "-1", "nan", "soon"):
        app.type_tau(bad)
        assert "above 0" in page.inner_text(".ncm-tau-problem")
        assert float(page.input_value(".ncm-tau > input")) == tau
    page.press(".ncm-tau > * > [type=range]", "End")
    assert app.settle().score("ncm") == -1971.5
    page.press(".ncm-tau > * > [type=range]", "ArrowLeft")
    assert app.settle().page.input_value(".ncm-tau > input") == "10"

    page.hover(".ncm-score .ncm-term:text-is('MDC cost')")
    assert "extra lineages" in page.inner_text(".ncm-explanation")


def test_the_plot_the_table_and_the_newick_box_all_edit_the_network(app):
    page, plot = app.page, app.view("compare").locator(".ncm-plot")
    page.select_option('[data-action="compare.plot"]', "all")
    app.settle()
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
    assert app.rank("ncm").startswith("not a candidate")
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
    truth = ncmviz.scenario("I")
    fitted = ncmviz.common_log_likelihood(truth, ncmviz.expected_gene_trees(truth, loci=1000))
    assert f"{-fitted:,.1f}" in page.inner_text(".ncm-leaders tr[aria-current] td:last-child")


def test_the_mosquito_optimum_is_found_proved_and_undone(app):
    page = app.page
    app.example("mosquitoes").view("compare")
    assert ncmviz.read_network(app.newick).species == ("ara", "col", "gam", "mel", "mer", "qua")
    assert app.rank("ncm").endswith("of 40,275")
    assert "Fig. 6c" in page.inner_text(".ncm-leaders")

    page.select_option("[data-action=reticulations]:visible", "2")
    assert "Not proved" in sentence(app.settle())
    page.click("[data-action=search]:visible")
    assert "all 1,557,945 networks" in sentence(app.settle())
    app.type_network(str(leader(app)))
    assert app.score("ncm") == pytest.approx(optimum("ncm", 2), abs=0.05)
    assert app.rank("ncm") == "rank 1 of 1,557,945"
    page.click("[data-action='compare.rank_by'][data-value=mdc]")
    app.type_network(str(leader(app.settle())))
    assert app.score("mdc") == pytest.approx(optimum("mdc", 2), abs=0.05)

    page.fill(".ncm-tau > input", "0.5")
    page.press(".ncm-tau > input", "Enter")
    # This looks at every frame. A selector looks twice a second, and could miss it.
    page.wait_for_function("document.body.innerText.includes('the full ranking is catching up')")
    assert app.settle().rank("ncm").endswith("of 1,557,945")

    page.select_option("[data-action=reticulations]:visible", "3")
    app.settle().page.click("[data-action=search]:visible")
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
    plot = app.view("compare").locator(".ncm-plot")
    app.page.select_option('[data-action="compare.plot"]', "all")
    app.settle().plot_data(plot)

    def pixels_per_cost():
        return app.plot_position(plot, 1, 0)[0] - app.plot_position(plot, 0, 0)[0]

    whole = pixels_per_cost()
    app.page.select_option('[data-action="compare.plot"]', "leaders")
    app.settle()
    assert pixels_per_cost() > 2 * whole
    app.page.select_option('[data-action="compare.plot"]', "all")
    app.settle()
    assert pixels_per_cost() == pytest.approx(whole, rel=0.1)


def test_the_priors_mean_is_folded_away_moves_the_scores_and_can_be_fitted(app):
    page, genes = app.page, ncmviz.expected_gene_trees(ncmviz.scenario("I"), loci=1000)
    assert not page.is_visible(".ncm-tau-mean")
    page.click(".ncm-tau-prior")
    page.press(".ncm-tau-mean [type=range]", "End")
    expected = ncmviz.log_likelihood(SCENARIO_I, genes, prior_mean=100)
    assert app.settle().score("ncm") == round(expected, 1)
    page.click(".ncm-tau-mean >> text=Fit")
    mean = ncmviz.fit_prior_mean(SCENARIO_I, genes)
    assert float(app.settle().page.input_value(".ncm-tau-mean > input")) == mean
    page.click(".ncm-tau-prior")
    assert f"mean {mean}" in page.inner_text(".ncm-tau-prior")


def test_the_front_door_leads_to_the_data_and_to_the_course(app):
    app.page.click("text=Use your own data")
    app.page.wait_for_selector(".ncm-view-data")
    app.view("winners").get_by_text("Take the course").click()
    app.page.wait_for_selector(".ncm-lesson > *")


def test_the_tau_curves_find_both_changes_and_share_the_slider(app):
    panel = app.view("tau")
    assert "prefers network 1. The winner changes at τ = 1.1668 and 0.3089" in sentence(app)
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot"), 0.6, -20))
    app.settle()
    assert float(app.page.input_value(".ncm-tau > input")) == pytest.approx(0.6, abs=0.02)
    assert "prefers network 3" in sentence(app.type_tau(0.2))
    assert {"x": [0.2]} in app.plot_data(panel.locator(".ncm-plot"))
    panel.locator('.ncm-bands [data-action="load"]').first.click()
    assert app.settle().rank("ncm").startswith("rank 1 ")
    assert {"x": [0.2]} in app.plot_data(app.view("prior").locator(".ncm-plot"))


def test_a_gene_tree_that_parts_the_criteria_opens_in_both_networks(app):
    panel = app.example("figure_7").view("pulls")
    assert "its own best by 0.223, and MDC prefers its own best by 1" in sentence(app)
    assert panel.locator("tfoot").inner_text().count("could be noise") == 2
    parting = panel.locator("tbody tr:has-text('0.693'):has(.ncm-amount:text-is('0'))")
    for side, probability in (("left", "1/36"), ("right", "1/72")):
        app.view("pulls")
        parting.locator(f'[data-action="open:{side}"]').click()
        app.page.wait_for_selector(f".ncm-view-histories:visible:has-text('{probability}')")


def test_presenting_enlarges_the_type_and_a_phone_keeps_tau_beside_the_question(app):
    page, question = app.page, app.page.locator(".ncm-question-head h2")
    usual = question.bounding_box()["height"]
    page.click(".ncm-present")
    assert question.bounding_box()["height"] > 1.15 * usual
    page.click(".ncm-present")
    page.set_viewport_size({"width": 390, "height": 800})
    for part in (question, page.locator(".ncm-tau")):
        expect(part).to_be_in_viewport(ratio=0.95)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
