import json
import random
from pathlib import Path

import pytest

from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.properties import distance
from tests.support.generated import random_network

REFERENCE = json.loads((Path(__file__).parents[1] / "data/distances.json").read_text())


def test_reference_distances():
    found = [distance(parse_network(c["first"]), parse_network(c["second"])) for c in REFERENCE]
    assert found == [case["distance"] for case in REFERENCE]


def test_it_behaves_as_a_distance():
    rng = random.Random(5)
    for _ in range(50):
        a, b, c = (random_network(rng, "ABCDE", rng.randint(0, 3)) for _ in range(3))
        assert distance(a, a) == 0
        assert distance(a, b) == distance(b, a) <= distance(a, c) + distance(c, b)


def test_different_species_are_refused():
    with pytest.raises(InputError, match="lacks C, D"):
        distance(parse_network("((A,B),C);"), parse_network("((A,B),D);"))
