from ncmviz.app.views import VIEWS
from tests.browser.random_user import RandomUser


def test_two_hundred_random_interactions_leave_a_working_app(app):
    app.example("I")
    scores = app.score("ncm"), app.score("mdc")
    first, tau = app.newick, app.page.input_value(".ncm-tau > input")

    user = RandomUser(app, seed=1)
    user.wander(200)
    assert {name for kind, name in user.steps if kind == "view"} == set(VIEWS)

    app.page.dispatch_event('[data-action="tab"][data-value="Histories"]', "click")
    app.page.keyboard.press("Escape")
    app.example("I").type_network(first).type_tau(tau)
    assert (app.score("ncm"), app.score("mdc")) == scores
