"""Simulated data, as the views that make them name and load them."""

from ncmviz.phylo.network import Network
from ncmviz.state.scene import MAX_RETICULATIONS, DataSet, Pin
from ncmviz.state.state import State

MECHANISM_TEXTS = {
    "common": "lengths shared by all loci",
    "lengths": "new lengths for each locus",
    "uniform": "new lengths and γ for each locus",
    "prior": "each locus drawn from NCM's prior",
}
_TRUTH = "Truth"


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
