from ncmviz.state.views import VIEWS
from tests.browser.drivers.random_user import RandomUser


def test_two_hundred_random_interactions_leave_a_working_app(app):
    app.example("I")
    scores = app.score("ncm"), app.score("mdc")
    first, tau = app.newick, app.page.input_value(".ncm-tau > input")

    user = RandomUser(app, seed=1)
    user.wander(200)
    assert {name for kind, name in user.steps if kind == "view"} == set(VIEWS)

    user.leave_lesson()
    app.page.dispatch_event('[data-action="tab"][data-value="Coalescent"]', "click")
    app.page.keyboard.press("Escape")
    for presenting in app.page.locator(".ncm-present[aria-pressed=true]").all():
        presenting.click()  # It hides the Newick box.
    app.example("I").type_network(first).type_tau(tau)
    assert (app.score("ncm"), app.score("mdc")) == scores


def test_a_network_of_other_species_puts_a_panel_out_of_use_and_back(app):
    panel, first = app.view("histories"), app.newick
    trees = panel.locator('select[data-action="tree"]')
    app.type_network("((X,Y),Z);")
    assert "fewer than two of those" in panel.inner_text()
    assert not trees.is_visible()
    trees.dispatch_event("change")
    app.settle().type_network(first)
    assert trees.is_visible()
    assert "fewer than two" not in panel.inner_text()
