"""The switch between the two pages of a view. Each page is a panel with a stored key of its own."""

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import tab_list
from ncmviz.app.widgets.html_view import HtmlView

_PAGES = (
    {"direction_map": "Wrong direction", "consistency": "Wrong tree"},
    {"agreement": "Same best network?", "ordering": "Another parsimony?"},
)


def page_switch(panel: Panel, page: str) -> HtmlView:
    (titles,) = (titles for titles in _PAGES if page in titles)
    panel.actions["turn"] = lambda other: panel.state.update(view=other)
    switch = panel.view()
    switch.html = tab_list("turn", titles, page, name="Pages of this view")
    return switch
