"""The maximum-likelihood lengths and γ of the network on screen."""

from functools import partial

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.result.pages import page_buttons, turn
from ncmviz.app.widgets.controls import button, note, row, table
from ncmviz.app.widgets.html_view import box
from ncmviz.coalescent.fitting.fit import Fit, fit
from ncmviz.figures.drawings.fit import draw_fit, gamma_text, length_text
from ncmviz.figures.glossary import term
from ncmviz.markup import Markup, tag
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.network import Network
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import number

_KEY = (
    note(
        tag("b", "?"),
        " The data cannot identify this number: other values fit equally well. An edge that only "
        "one individual can reach is always so, since nothing coalesces on it.",
    ),
    note(
        tag("b", "∞"),
        " The longer the better: the gene trees never need two lineages to cross it.",
    ),
    note("Lengths are in coalescent units. To set one by hand, select its edge in the editor."),
)


class OwnNetworkPanel(Panel):
    depends_on = ("network", "genes", "inference")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.actions = {"use": self._use, "turn": partial(turn, state)}
        self._pages = self.view()
        self._drawing, self._numbers = self.view(), self.view("ncm-details")
        self.results.children = (box(self._drawing, self._numbers, classes="ncm-own-fit"),)
        self.body.children = (self.results,)
        self.widget.children = (self._pages, *self.widget.children)

    def refresh(self, scene: Scene) -> None:
        self._pages.html = page_buttons(self.state)
        network, genes = scene.network, scene.genes
        self.run(
            (network, genes),
            lambda progress: fit(network, genes, progress=progress),
            self._show,
            label="Fitting",
        )

    def _show(self, best: Fit) -> None:
        self.sentence.show(
            "Under the ", term("common mechanism"), ", these lengths and ", term("γ"),
            " make the gene trees likeliest: log L = ",
            tag("b", number(best.log_likelihood, 2)), ".",
        )  # fmt: skip
        self._drawing.show(draw_fit(best, width=500, height=350), _KEY)
        self._numbers.show(row(_buttons(best, self.state.scene.network)), _table(best))

    def _use(self, which: str) -> None:
        if best := self.result:
            self.state.update(network=best.network if which == "all" else best.identified)


def _buttons(best: Fit, own: Network) -> list[Markup]:
    """No button is offered that would change nothing."""
    if best.identified.key != own.key:
        hint = "Replace its lengths and γ by those that the data identify"
        buttons = [button("Put on my network", "use", classes="ncm-primary", hint=hint)]
    elif own.lengths or own.gammas:
        buttons = [note("Your network has these numbers.", inline=True)]
    else:
        buttons = [note("The data identify no number to put on your network.", inline=True)]
    if best.network.key not in (best.identified.key, own.key):
        hint = "Also fill the gaps with one of the equally good choices, as simulation needs"
        buttons.append(button("With arbitrary values for “?”", "use", "all", hint=hint))
    return buttons


def _table(best: Fit) -> Markup:
    network, rows = best.network, []
    for edge in sorted(network.edges, key=lambda edge: edge[::-1]):
        gamma = gamma_text(best, edge) if is_reticulation_edge(network, edge) else ""
        if gamma or edge in network.lengths:
            rows.append((edge_name(network, edge, "label"), length_text(best, edge), gamma))
    return table(("Edge", "Length", term("γ")), rows)
