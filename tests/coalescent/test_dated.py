import pytest

from ncmviz.coalescent.simulation.dated import random_dated_network
from ncmviz.coalescent.simulation.mechanisms import epoch_spans
from ncmviz.errors import InputError
from ncmviz.phylo.displayed import count_displayed_trees, idle_reticulations


@pytest.mark.parametrize("seed", range(24))
def test_pulses_join_contemporaries_and_add_trees(seed):
    species, pulses = 4 + seed % 5, seed % 4
    network = random_dated_network(species, pulses, seed=seed)
    assert (len(network.species), len(network.reticulations)) == (species, pulses)
    assert 0.5 * (species - 1) <= epoch_spans(network).max(axis=(1, 2)).sum() <= 1.5 * (species - 1)
    assert not idle_reticulations(network) and count_displayed_trees(network) > pulses
    arrows = [edge for edge, length in network.lengths.items() if length == 0]
    assert len(arrows) == pulses and all(0.1 <= network.gammas[edge] <= 0.4 for edge in arrows)
    assert str(network) == str(random_dated_network(species, pulses, seed=seed))


def test_every_labelled_tree_is_drawn():
    trees = {random_dated_network("w,x,y,z", 0, intervals=1, seed=seed) for seed in range(150)}
    assert len(trees) == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": 2}, "no room"),
        ({"species": 1}, "number of species"),
        ({"species": 4, "gamma": (0.4, 0.1)}, "smaller first"),
        ({"species": 4, "intervals": None}, "An interval"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        random_dated_network(**options)
