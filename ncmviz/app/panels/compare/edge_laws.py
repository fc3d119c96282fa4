"""What τ does to the selected edge: p_uv against τ, beside the prior."""

from ncmviz.app.widgets.controls import select
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.plot import Plot
from ncmviz.coalescent.edge_laws import ncm_law
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.figures.drawings.prior import draw_prior
from ncmviz.figures.glossary import term
from ncmviz.figures.plots.tau_curves import EdgeLawFigure
from ncmviz.markup import Content, html, tag
from ncmviz.phylo.edge_names import edge_name
from ncmviz.state.scene import Scene
from ncmviz.state.state import State

_MEANING = (
    "The chance that u lineages entering an edge leave it as v, averaged over the prior's "
    "lengths. Every edge has the same prior, so edges differ only in how many lineages reach them."
)


class EdgeLaw:
    def __init__(self, state: State) -> None:
        self._state = state
        self._figure = EdgeLawFigure(height=175)
        self._asked: int | None = None
        self._drawn = 0
        self._heading, self._prior = HtmlView(on_action=self._choose), HtmlView()
        plot = Plot(self._figure.figure, description="The chance that u lineages become v")
        self.widget = box(
            self._heading, box(plot, self._prior, classes="ncm-edge-law"), classes="ncm-column"
        )
        state.watch(["edge", "genes"], lambda _: setattr(self, "_asked", None))

    def show(self, scene: Scene) -> None:
        network, edge = scene.network, scene.edge
        below = network.clusters[edge[1] if edge else network.root]
        most = min(sum(species in below for species in scene.genes.species_of.values()), MAX_LEAVES)
        most = max(most, 1)
        lineages = min(self._asked or (most if edge else 2), most)
        if lineages != self._drawn:
            self._drawn = lineages
            self._figure.show(lineages)
        self._figure.move_cursor(scene.tau)
        where: Content = "any edge (select one in the editor)"
        if edge:
            where = "the edge ", tag("b", edge_name(network, edge))
        counts = ((count, str(count)) for count in range(1, most + 1))
        self._heading.html = html(
            (term("p", _MEANING), tag("sub", "uv"), " on ", where, ", "),
            select("u =", "lineages", counts, lineages)
            if most > 1
            else "which one lineage reaches",
        )
        joined = ncm_law(lineages, scene.tau)[lineages, 1]
        self._prior.html = html(
            tag("div", "The ", term("prior"), " on its length", class_="ncm-note"),
            draw_prior(tau=scene.tau, width=112, height=70),
            tag("div", f"{lineages} → 1 now: ", tag("b", f"{joined:.3g}"), class_="ncm-note"),
        )

    def _choose(self, _: str, value: str) -> None:
        self._asked = int(value)
        self.show(self._state.scene)
