from ncmviz.app.widgets.html_view import HtmlView, button


def test_a_choice_that_is_no_longer_on_offer_is_ignored():
    acted = []
    markup = HtmlView(button("Keep", "keep", "O'Hara"), on_action=lambda *a: acted.append(a))
    for value, offered in (("Scer", True), ("O'Hara", True), ("typed text", False)):
        markup._receive(markup, {"action": "keep", "value": value, "offered": offered}, [])
    assert acted == [("keep", "O'Hara"), ("keep", "typed text")]
