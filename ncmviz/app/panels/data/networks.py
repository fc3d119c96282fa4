"""The networks found in an upload: pick one, root it, and put it in the editor."""

from collections.abc import Callable

from ncmviz.app.widgets.controls import button, note, row, select
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.errors import InputError
from ncmviz.figures.drawings.network import draw_network
from ncmviz.formats.networks import NotedNetwork, read_noted_network
from ncmviz.markup import html, tag
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import smaller_outgroups
from ncmviz.state.state import State
from ncmviz.text import listed


class NetworkCard(HtmlView):
    def __init__(self, state: State) -> None:
        super().__init__(on_action=self._act, classes="ncm-found")
        self._state = state
        self.offer([])

    @property
    def networks(self) -> list[Network]:
        return [found.network for found in self._found]

    def offer(
        self, found: list[NotedNetwork], read_as_genes: Callable[[], None] | None = None
    ) -> None:
        """Show some networks. A lone tree comes with a way to read it as a gene tree instead."""
        self._found, self._read_as_genes = found, read_as_genes
        self._choice = 0
        self._outgroup: frozenset[str] = frozenset()
        self.draw()

    def close_unless_about(self, species: tuple[str, ...]) -> None:
        if all(set(species).isdisjoint(network.species) for network in self.networks):
            self.offer([])

    def _act(self, action: str, value: str) -> None:
        if action == "close":
            self._found = []
        elif action == "network":
            self._choice, self._outgroup = int(value), frozenset()
        elif action == "root":
            self._outgroup = self._roots()[int(value)]
        elif action == "use":
            self._state.update(network=self._matched().network)
        elif action == "as_genes" and self._read_as_genes:
            self._found = []
            self._read_as_genes()
        self.draw()

    def _roots(self) -> list[frozenset[str]]:
        return [frozenset(), *smaller_outgroups(self._found[self._choice].network)]

    def _matched(self) -> NotedNetwork:
        """The chosen network with the chosen root, or else rooted and pruned as the genes were."""
        network, genes = self._found[self._choice].network, self._state.scene.data.genes
        is_about_genes = len(set(network.species).intersection(genes.species)) > 1
        try:
            return read_noted_network(
                network, outgroup=self._outgroup or None, genes=genes if is_about_genes else None
            )
        except InputError as error:
            return NotedNetwork(network, (str(error),))

    def draw(self) -> None:
        if not self._found:
            self.html = html()
            return
        matched, roots = self._matched(), self._roots()
        as_is = "the outgroup" if self._state.scene.data.genes.report.outgroup else "as written"
        sides = [(n, listed(sorted(side), most=3) or as_is) for n, side in enumerate(roots)]
        titles = list(enumerate(found.name for found in self._found))
        is_in_use = matched.network.key == self._state.scene.network.key
        self.html = html(
            draw_network(matched.network, width=250, height=130, compact=True),
            tag(
                "div",
                row(
                    select("Network", "network", titles, self._choice),
                    select("Root on", "root", sides, roots.index(self._outgroup)),
                ),
                note(" ".join(self._found[self._choice].notes + matched.notes)),
                row(
                    button(
                        "It is in the editor" if is_in_use else "Put it in the editor",
                        "use",
                        classes="ncm-primary",
                        disabled=is_in_use,
                    ),
                    button("Read it as a gene tree", "as_genes") if self._read_as_genes else None,
                    button("Close", "close"),
                ),
            ),
        )
