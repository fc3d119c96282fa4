"""What the panels of the studies share."""

from __future__ import annotations

from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Network
from ncmviz.state.scene import MAX_RETICULATIONS, DataSet, Pin
from ncmviz.state.state import State

MECHANISM_TEXTS = {
    "common": "a common mechanism",
    "uniform": "fresh t and γ for each locus",
    "prior": "the NCM prior",
}
_TRUTH = "Truth"


def picture_button(drawing: str, action: str, value: object, hint: str) -> str:
    return (
        f'<button type="button" class="ncm-study-picture" data-action="{action}" '
        f'data-value="{plain(str(value))}" title="{plain(hint)}">{drawing}</button>'
    )


def load_simulated(state: State, data: DataSet, truth: Network, shown: Network) -> None:
    """Make simulated gene trees the data, with the network that they came from pinned."""
    others = (pin for pin in state.scene.pins if pin.name != _TRUTH)
    kept = [pin for pin in others if pin.network.species == truth.species and pin.network != truth]
    state.update(
        data=data,
        network=shown,
        pins=(Pin(_TRUTH, truth), *kept),
        reticulations=min(len(truth.reticulations), MAX_RETICULATIONS),
    )
