"""The row of buttons that turns the pages of the Result tab."""

from ncmviz.app.widgets.controls import tab_list
from ncmviz.markup import Markup
from ncmviz.report.sections import SECTIONS
from ncmviz.state.state import State

PAGE = "result.page"

_OWN_NETWORK = "fit"
"""This page needs no inference, and is a view of its own."""


def page_buttons(state: State) -> Markup:
    scene = state.scene
    pages = list(SECTIONS) if scene.inference else ["answer"]
    titles = {page: SECTIONS[page][0] for page in pages} | {_OWN_NETWORK: "Your network"}
    chosen = str(scene.option(PAGE)) if scene.inference else "answer"
    if scene.view == _OWN_NETWORK:
        chosen = _OWN_NETWORK
    return tab_list("turn", titles, chosen, name="Pages of the result")


def turn(state: State, page: str) -> None:
    if page != _OWN_NETWORK:
        state.set_option(PAGE, page)
    state.update(view=page if page == _OWN_NETWORK else "result")
