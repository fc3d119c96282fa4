"""The maximum-likelihood lengths and γ of the network on screen."""

from __future__ import annotations

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.html_view import HtmlView, box, button, table
from ncmviz.coalescent.fitting.fit import Fit, fit
from ncmviz.errors import InputError
from ncmviz.figures.drawings.fit import draw_fit, gamma_text, length_text
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.read_report import listed
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.reversals import arrow_name
from ncmviz.text import number

_KEY = (
    "<p><b>?</b> The data cannot identify this number: other values fit equally well. An edge "
    "that only one individual can reach is always so, since nothing coalesces on it.</p>"
    "<p><b>∞</b> The longer the better: the gene trees never need two lineages to cross it.</p>"
    "<p>Lengths are in coalescent units. To set one by hand, select its edge in the editor.</p>"
)


class FitPanel(Panel):
    depends_on = ("network", "genes")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._fitted: tuple[GeneTrees, Fit] | None = None
        self._drawing, self._numbers = (
            HtmlView(),
            HtmlView(on_action=self._use, classes="ncm-details"),
        )
        self._results = box(self._drawing, self._numbers, classes="ncm-fit")
        self.body.children = (self._results,)

    def refresh(self, scene: Scene) -> None:
        network, genes = scene.network, scene.genes
        if self._fitted and (self._fitted[0], self._fitted[1].network) == (genes, network):
            return
        self._fitted, self.sentence.html = None, "Fitting lengths and γ to the gene trees…"
        self._results.add_class("ncm-stale")
        self.job.start(
            lambda progress: fit(network, genes, progress=progress),
            lambda best: self._show(genes, best),
            label="Fitting",
            failed=self._refuse,
        )

    def _show(self, genes: GeneTrees, best: Fit) -> None:
        self._fitted = genes, best
        self.sentence.html = (
            f"Under the {term('common mechanism')}, these lengths and {term('γ')} make the gene "
            f"trees likeliest: log L = <b>{number(best.log_likelihood, 2)}</b>."
        )
        self._drawing.html = (
            f'{draw_fit(best, width=500, height=400)}<div class="ncm-note">{_KEY}</div>'
        )
        self._numbers.html = f'<div class="ncm-row">{_buttons(best)}</div>{_table(best)}'
        self._results.remove_class("ncm-stale")

    def _refuse(self, error: InputError) -> None:
        self.sentence.html, self.job.problem = "", str(error)

    def _use(self, action: str, value: str) -> None:
        if self._fitted:
            best = self._fitted[1]
            self.state.update(network=best.identified if action == "use" else best.network)


def _buttons(best: Fit) -> str:
    hint = "Replace its lengths and γ by those that the data identify"
    html = button("Put on my network", "use", classes="ncm-primary", hint=hint)
    if str(best.identified) != str(best.network):
        hint = "Also fill the gaps with one of the equally good choices, as simulation needs"
        html += button("With arbitrary values for “?”", "use-all", hint=hint)
    return html


def _table(best: Fit) -> str:
    network, rows = best.network, []
    for edge in sorted(network.edges, key=lambda edge: edge[::-1]):
        below = listed(sorted(network.clusters[edge[1]]), most=4)
        if is_reticulation_edge(network, edge):
            rows.append(
                (arrow_name(network, edge), length_text(best, edge), gamma_text(best, edge))
            )
        elif edge in network.lengths:
            rows.append((f"Above {below}", length_text(best, edge), ""))
    return table(("Edge", "Length", term("γ")), ([plain(cell) for cell in row] for row in rows))
