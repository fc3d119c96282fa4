import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncmviz
from ncmviz.coalescent.criteria import LEAST_COST, MDC, NCM, PROBABILITY
from ncmviz.coalescent.engine import contraction
from ncmviz.coalescent.engine.batches import score_each_tree
from ncmviz.coalescent.engine.limits import Meter
from ncmviz.coalescent.engine.packing import pack_genes, pack_trees
from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.coalescent.factors import parameter_factors, parameters
from ncmviz.coalescent.scores import ncm_probabilities
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Cancelled, silent
from tests.support import naive
from tests.support.generated import random_network, random_tree

seeds = st.integers(0, 10**6)


def ragged_genes(rng, species, individuals, trees, *, polytomies=0.0):
    """Species have any number of individuals, none included, and a tree may lack some."""
    species_of = {f"x{i}": rng.choice(species) for i in range(individuals)}
    samples = (rng.sample(list(species_of), rng.randint(1, individuals)) for _ in range(trees))
    topologies = [random_tree(rng, names, polytomies=polytomies) for names in samples]
    return GeneTrees.from_frequencies(dict.fromkeys(topologies, 1.0), species_of=species_of)


def arrays(networks, genes):
    return network_arrays(networks, [genes.species_of[name] for name in genes.individuals])


def contracted(networks, genes, table, algebra, progress=silent):
    packed = pack_genes(genes)
    problem = *arrays(networks, genes), packed.binary, table, algebra
    return contraction.score_by_contraction(*problem, Meter(progress))[:, packed.patterns]


def swept(networks, genes, table, algebra):
    trees = pack_trees(genes.topologies, genes.individuals)
    return score_each_tree(*arrays(networks, genes), trees, table, algebra, Meter(silent))


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(contraction, "STEPS_PER_SLICE", 1)
    monkeypatch.setattr(contraction, "_ROOM", 1024)


@given(seeds)
@pytest.mark.slow
def test_contraction_matches_the_list_of_histories(seed):
    rng = random.Random(seed)
    network = random_network(rng, "ABCD", rng.randint(0, 2), polytomies=0.2)
    species_of = {f"x{i}": rng.choice("ABCD") for i in range(8)}
    trees = [random_tree(rng, rng.sample(list(species_of), size)) for size in (4, 4, 3, 2, 1)]
    genes = GeneTrees.from_frequencies(dict.fromkeys(trees, 1.0), species_of=species_of)
    listed = [naive.histories(network, tree, species_of) for tree in genes.topologies]
    chances = [float(sum(chance for chance, _ in histories)) for histories in listed]
    costs = [min(extra for _, extra in histories) for histories in listed]
    found = contracted([network], genes, NCM.factors(4), PROBABILITY)[0]
    assert found == pytest.approx(chances, rel=1e-12, abs=0)
    assert list(contracted([network], genes, MDC.factors(4), LEAST_COST)[0]) == costs


@given(seeds)
def test_contraction_matches_the_sweep_under_every_table(seed):
    rng = random.Random(seed)
    networks = [random_network(rng, "ABCDEF", k, polytomies=0.15) for k in (2, 0, 3)]
    genes = ragged_genes(rng, "ABCDEF", 8, 6)
    own = parameter_factors(8, *parameters(networks[0], genes.species_of.values()))
    for problem in (
        (networks, genes, NCM.factors(8), PROBABILITY),
        (networks, genes, MDC.factors(8), LEAST_COST),
        (networks[:1], genes, own, PROBABILITY),
    ):
        assert contracted(*problem) == pytest.approx(swept(*problem), rel=1e-12, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize("criterion", [NCM, MDC])
def test_a_layer_too_large_for_the_room_crosses_in_parts(criterion, little_room):
    rng, seen = random.Random(0), []
    networks = [random_network(rng, "ABCD", k) for k in (2, 1)]
    problem = networks, ragged_genes(rng, "ABCD", 8, 200), criterion.factors(8), criterion.algebra
    assert contracted(*problem, seen.append) == pytest.approx(swept(*problem), rel=1e-12, abs=0)
    assert seen == sorted(seen) and len(set(seen)) > 4 and seen[-1] == 1


def test_one_network_can_be_cancelled_midway(little_room):
    def stop_halfway(fraction):
        if 0.5 < fraction < 1:
            raise Cancelled

    rng = random.Random(0)
    networks, genes = [random_network(rng, "ABCD", 2)], ragged_genes(rng, "ABCD", 8, 200)
    with pytest.raises(Cancelled):
        ncm_probabilities(networks, genes, progress=stop_halfway)


def test_one_tree_too_large_for_the_room_is_refused(little_room):
    genes = ragged_genes(random.Random(0), "B", 16, 20)
    with pytest.raises(ncmviz.InputError, match="One gene tree needs more than 1,024 steps"):
        ncmviz.log_likelihood("((A,(B)#H1),(#H1,C));", genes)


@given(seeds)
def test_trees_share_a_pattern_just_when_they_are_equal_by_species(seed):
    def by_species(tree):
        if isinstance(tree, str):
            return genes.species_of[tree]
        return f"({','.join(sorted(map(by_species, tree)))})"

    rng = random.Random(seed)
    genes = ragged_genes(rng, "AB", 8, 60, polytomies=0.4)
    patterns = pack_genes(genes).patterns.tolist()
    texts = list(map(by_species, genes.topologies))
    assert len(set(patterns)) == len(set(texts)) == len(set(zip(patterns, texts, strict=True)))
    networks = [random_network(rng, "ABC", 1)]
    each = swept(networks, genes, NCM.factors(8), PROBABILITY)
    assert np.allclose(ncm_probabilities(networks, genes), each, rtol=1e-12, atol=0)
