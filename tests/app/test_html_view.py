from ncmviz.app.widgets.controls import button
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.markup import tag


def test_a_choice_that_is_no_longer_on_offer_is_ignored():
    acted = []
    markup = HtmlView(button("Keep", "keep", "O'Hara"), on_action=lambda *a: acted.append(a))
    for value, offered in (("Scer", True), ("O'Hara", True), ("typed text", False)):
        markup._receive(markup, {"action": "keep", "value": value, "offered": offered}, [])
    assert acted == [("keep", "O'Hara"), ("keep", "typed text")]


def test_only_markup_reaches_the_page_as_markup():
    view = HtmlView("<i>")
    assert view.html == "&lt;i&gt;"
    view.html = f"{tag('b', 'x')}"
    assert view.html == "&lt;b&gt;x&lt;/b&gt;"
    view.show(tag("b", "<i>"), "<i>")
    assert view.html == "<b>&lt;i&gt;</b>&lt;i&gt;"
