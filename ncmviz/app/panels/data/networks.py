"""The networks found in an upload: pick one, root it, and put it in the editor."""

from ncmviz.app.panels.data.reading import Found
from ncmviz.app.widgets.html_view import HtmlView, button, select
from ncmviz.errors import InputError
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import looks_unrooted, root_network, smaller_outgroups
from ncmviz.state.state import State
from ncmviz.text import listed


class NetworkCard(HtmlView):
    def __init__(self, state: State) -> None:
        super().__init__(on_action=self._act, classes="ncm-found")
        self._state = state
        self._found: list[Found] = []
        self._choice = 0
        self._outgroup: frozenset[str] = frozenset()

    @property
    def networks(self) -> list[Network]:
        return [found.network for found in self._found]

    def offer(self, found: list[Found]) -> None:
        self._found, self._choice, self._outgroup = found, 0, frozenset()
        self._draw()

    def close_unless_about(self, species: tuple[str, ...]) -> None:
        if all(set(species).isdisjoint(network.species) for network in self.networks):
            self.offer([])

    def _act(self, action: str, value: str) -> None:
        if action == "close":
            self._found = []
        elif action == "network":
            self._choice = int(value)
        elif action == "root":
            self._outgroup = self._roots()[int(value)]
        elif action == "use":
            self._state.update(network=self._rooted()[0])
        self._draw()

    def _roots(self) -> list[frozenset[str]]:
        return [frozenset(), *smaller_outgroups(self._found[self._choice].network)]

    def _rooted(self) -> tuple[Network, str]:
        """The chosen network with the chosen root, and what the user should know about it."""
        network = self._found[self._choice].network
        if self._outgroup:
            try:
                return root_network(network, self._outgroup), ""
            except InputError as error:
                return network, str(error)
        if not looks_unrooted(network):
            return network, ""
        return network, (
            "Its root has more than two ways. If it comes from SNaQ that root is arbitrary, so "
            "root it on an outgroup. Species below a reticulation cannot be one."
        )

    def _draw(self) -> None:
        if not self._found:
            self.html = ""
            return
        network, remark = self._rooted()
        roots = self._roots()
        sides = [(n, listed(sorted(side), most=3) or "as written") for n, side in enumerate(roots)]
        chosen = roots.index(self._outgroup) if self._outgroup in roots else 0
        titles = [(number, found.title) for number, found in enumerate(self._found)]
        self.html = (
            f"{draw_network(network, width=250, height=130, compact=True)}"
            f'<div><div class="ncm-row">{select("Network", "network", titles, self._choice)}'
            f"{select('Root on', 'root', sides, chosen)}</div>"
            f'<p class="ncm-note">{plain(remark)}</p><div class="ncm-row">'
            f"{button('Put it in the editor', 'use', classes='ncm-primary')}"
            f"{button('Close', 'close')}</div></div>"
        )
