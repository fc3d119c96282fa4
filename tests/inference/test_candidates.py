import random

import numpy as np
import pytest

from ncmviz.errors import InputError
from ncmviz.inference.effort import approximate_count
from ncmviz.inference.exhaustive.candidates import candidates, labellings, shapes
from ncmviz.phylo.moves import neighbours
from tests.support.generated import random_network

NETWORKS = {
    3: (3, 21, 279, 4_980),
    4: (15, 228, 4_530, 110_205),
    5: (105, 2_805, 79_455, 2_540_955),
    6: (945, 39_330, 1_517_670, 61_951_680),
    7: (10_395, 623_385, 31_568_355),
    8: (135_135, 11_055_240),
}
SHAPES = {3: (1, 5, 57), 4: (2, 16, 271, 5_971), 5: (3, 49, 1_117), 6: (6, 140, 4_254, 150_098)}


@pytest.mark.parametrize("species", NETWORKS)
@pytest.mark.slow
def test_counts_of_networks(species):
    counts = NETWORKS[species]
    listed = candidates("ABCDEFGH"[:species], len(counts) - 1)
    assert tuple(np.diff(listed.starts)) == counts
    assert approximate_count(species, len(counts) - 1) == pytest.approx(sum(counts), rel=0.2)


@pytest.mark.parametrize("species", SHAPES)
def test_counts_of_shapes(species):
    counts = SHAPES[species]
    assert tuple(len(shapes(species, level)) for level in range(len(counts))) == counts


@pytest.mark.parametrize(("species", "reticulations"), [("AB", 3), ("ABC", 3), ("ABCD", 2)])
@pytest.mark.slow
def test_candidates_are_distinct_binary_and_complete(species, reticulations):
    listed = candidates(species, reticulations)
    networks = list(listed)
    distinct = set(networks)
    assert len(distinct) == len(listed)
    levels = listed.reticulations(np.arange(len(listed)))
    assert [len(network.reticulations) for network in networks] == levels.tolist()
    assert all(len(below) <= 2 for network in networks for below in network.children)
    rng = random.Random(1)
    for network in rng.sample(networks, 8):
        assert set(neighbours(network, max_reticulations=reticulations)) <= distinct
        assert random_network(rng, species, reticulations) in distinct


def test_labellings_are_all_the_permutations():
    assert len({tuple(row) for row in labellings(5)}) == 120
    assert (np.sort(labellings(5)) == np.arange(5)).all()


def test_candidates_index_like_a_list():
    listed = candidates(["b", "a", "c c"], 1)
    assert listed[-1] == listed[23]
    assert listed[1:3] == [listed[1], listed[2]]
    assert listed[0].species == ("a", "b", "c c")
    with pytest.raises(IndexError):
        listed[24]


@pytest.mark.parametrize(
    ("species", "reticulations"), [("A", 0), ("ABC", -1), ("ABCDEF", 4), ("ABCDEFGHI", 0)]
)
def test_sizes_that_cannot_be_listed_are_refused(species, reticulations):
    with pytest.raises(InputError, match="can be listed"):
        candidates(species, reticulations)
