"""What the prior does to one edge: p_uv against τ, beside the prior itself."""

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import note, select, tab_list
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot
from ncmviz.coalescent.edge_laws import ncm_law
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.figures.drawings.prior import draw_prior
from ncmviz.figures.glossary import term
from ncmviz.figures.plots.tau_curves import EdgeLawFigure
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.edge_names import edge_name
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import percent

_MEANING = (
    "The chance that u lineages entering an edge leave it as v, averaged over the prior's "
    "lengths. Every edge has the same prior, so edges differ only in how many lineages reach them."
)


def page_switch(chosen: str) -> Markup:
    pages = {"tau": "Which network wins", "prior": "What τ does to one edge"}
    return tab_list("turn", pages, chosen, name="Pages")


class PriorPanel(Panel):
    depends_on = ("network", "genes", "prior", "edge")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._figure = EdgeLawFigure(height=330)
        self._asked: int | None = None
        self._drawn: tuple[int, float] | None = None
        self.actions = {"lineages": self._choose, "turn": lambda view: state.update(view=view)}
        self._heading, self._prior, switch = self.view(), self.view("ncm-prior"), self.view()
        switch.show(page_switch("prior"))
        plot = Plot(self._figure.figure, description="The chance that u lineages become v")
        chances = box(self._heading, plot, classes="ncm-column")
        self.body.children = (switch, box(self._prior, chances, classes="ncm-prior-and-law"))
        state.watch(["edge", "genes"], lambda _: setattr(self, "_asked", None))

    def refresh(self, scene: Scene) -> None:
        network, edge = scene.network, scene.edge
        below = network.clusters[edge[1] if edge else network.root]
        most = min(sum(species in below for species in scene.genes.species_of.values()), MAX_LEAVES)
        most = max(most, 1)
        lineages = min(self._asked or (most if edge else 2), most)
        if (lineages, scene.prior_mean) != self._drawn:
            self._drawn = lineages, scene.prior_mean
            self._figure.show(*self._drawn)
        self._figure.move_cursor(scene.tau)
        where: Content = "any edge"
        if edge:
            where = "the edge ", tag("b", edge_name(network, edge))
        counts = ((count, str(count)) for count in range(1, most + 1))
        self._heading.show(
            (term("p", _MEANING), tag("sub", "uv"), " on ", where, ", "),
            select("u =", "lineages", counts, lineages)
            if most > 1
            else "which one lineage reaches",
        )
        self._prior.show(
            tag("p", "The ", term("prior"), " on an edge's length"),
            draw_prior(tau=scene.tau, prior_mean=scene.prior_mean, width=210, height=170),
            note("In ", term("coalescent units"), ". τ cuts off the longer lengths."),
        )
        chance = ncm_law(max(lineages, 2), scene.tau, scene.prior_mean)[-1, 1]
        self.sentence.show(
            (f"At {scene.prior}, {max(lineages, 2)} ", term("lineages"), " that enter an edge "),
            (term("coalesce"), " into one with a chance of ", tag("b", percent(chance)), "."),
            " A smaller τ makes that rarer, and so expects more conflict among gene trees.",
        )

    def _choose(self, value: str) -> None:
        self._asked = int(value)
        self.refresh(self.state.scene)
