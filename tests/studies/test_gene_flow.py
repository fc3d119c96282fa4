from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from ncmviz.coalescent.distribution import expected_gene_trees, ncm_expected_gene_trees
from ncmviz.coalescent.simulation.dated import random_dated_network
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.phylo.gene_trees import GeneTrees, Loci, Window
from ncmviz.phylo.trees import leaves
from ncmviz.studies.gene_flow.asymmetry import Asymmetry
from ncmviz.studies.gene_flow.blocks import blocks_of
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.sign_flips import sign_flips

TREE = read_network("(((A,B):0.5,C):0.5,D);")


def asymmetry(genes, null, block=None):
    return Asymmetry(Quartets(genes, blocks_of(genes, block)), null)


def clusters(tree):
    below = [] if isinstance(tree, str) else [c for child in tree for c in clusters(child)]
    return [set(leaves(tree)), *below]


def naive_shares(tree, species_of, quartet):
    sampled = [[n for n in leaves(tree) if species_of[n] == s] if s else [""] for s in quartet]
    choices, shares = list(product(*sampled)), np.zeros(3)
    for names, place in product(choices, range(3)):
        pair = {names[place], names[3]}
        sides = (cluster & set(names) for cluster in clusters(tree))
        shares[place] += any(side in (pair, set(names) - pair) for side in sides) / len(choices)
    return shares


def test_quartets_are_counted_as_one_by_one():
    text = "(((a1,B),(a2,C),e1),(D,e2)); ((a1,a2,B),((C,D),(e1,e2))); (((e1,C),B),a2); (B,D);"
    genes = read_gene_trees(text, taxon_map={"A": ["a1", "a2"], "E": ["e1", "e2"]})
    quartets = Quartets(genes, blocks_of(genes))
    names = [(*trio, "") for trio in quartets.triplets] + list(combinations(genes.species, 4))
    naive = [[naive_shares(t, genes.species_of, q) for q in names] for t in genes.topologies]
    assert quartets.of_topologies(slice(None)) == pytest.approx(np.array(naive))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("expected", [expected_gene_trees, ncm_expected_gene_trees])
@pytest.mark.slow
def test_the_truth_expects_no_asymmetry_whatever_the_lengths(expected, seed):
    truth = random_dated_network(5, seed % 3, seed=seed)
    genes = expected(truth, loci=1e6, individuals={"A": 2})
    test, quartets = asymmetry(genes, truth), Quartets(genes, blocks_of(genes))
    differences = genes.weights @ test.differences(quartets.of_topologies(slice(None)))
    assert differences.size and differences == pytest.approx(0, abs=1e-6)


def test_one_sum_gets_the_sign_tests_p_value():
    test = sign_flips(np.array([[1.0], [-1.0]]), np.array([30, 18]), seed=0, two_sided=True)
    assert test.p_value == pytest.approx(stats.binomtest(30, 48).pvalue, abs=0.015)


def test_only_independent_sums_are_corrected_for():
    values, copies = np.random.default_rng(0).normal(size=(400, 8)), np.ones(400, np.int64)
    values[:, 0] += 0.11 - values[:, 0].mean()
    alone = sign_flips(values[:, :1], copies, 0).p_value
    assert sign_flips(values[:, [0] * 8], copies, 0).p_value == pytest.approx(alone, abs=0.01)
    apart = sign_flips(values, copies, 0).p_values[0]
    assert apart == pytest.approx(1 - (1 - alone) ** 8, abs=0.04)


def test_a_least_variance_widens_the_null_too():
    test = sign_flips(np.full((1, 1), 1e-3), np.array([1000]), seed=0, least_variance=1.0)
    assert test.p_value == pytest.approx(stats.norm.sf(1), abs=0.02)


def linked(genes, run, *, with_windows):
    """Each locus becomes a run of neighbours with the same tree."""
    topology = genes.by_locus.topology.repeat(run)
    count = len(topology)
    windows = [Window("1", 10 * at, 10 * at + 9) for at in range(count)] * with_windows
    names, numbers = list(map(str, range(count))), np.arange(count, dtype=np.int32)
    loci = Loci(names, numbers, topology, np.ones(count), windows)
    return GeneTrees.from_loci(genes.topologies, loci, species_of=genes.species_of)


@pytest.mark.slow
def test_blocks_keep_linked_windows_from_passing_for_gene_flow():
    def rejections(block=None, **options):
        data = (linked(simulate(TREE, loci=200, seed=seed), 10, **options) for seed in range(20))
        return sum(asymmetry(genes, TREE, block).outcome(0).p_value <= 0.025 for genes in data)

    assert rejections(with_windows=False) >= 10
    assert rejections(with_windows=True) <= 2 and rejections(10, with_windows=False) <= 2


def test_blocks_follow_the_coordinates_and_stop_at_a_chromosomes_end():
    genes = read_gene_trees("((A,B),C); ((A,C),B); ((B,C),A); (A,B); (A,C);")
    places = [("1", 30), ("2", 0), ("1", 0), ("1", 10), ("2", 10)]
    loci = replace(genes.by_locus, windows=[Window(name, at, at + 9) for name, at in places])
    held = blocks_of(replace(genes, by_locus=loci), 2).weights.toarray()[:, loci.topology]
    assert [np.flatnonzero(row).tolist() for row in held] == [[2, 3], [0], [1, 4]]


def test_a_locus_is_drawn_with_all_its_trees():
    genes = read_gene_trees("((A,B),C); ((A,C),B); ((B,C),A);")
    numbers = np.arange(3, dtype=np.int32)
    loci = Loci(["two", "one"], numbers // 2, numbers, np.array([0.5, 0.5, 1]))
    blocks = blocks_of(GeneTrees.from_loci(genes.topologies, loci, species_of=genes.species_of))
    drawn = {tuple(blocks.redrawn(0, replicate)) for replicate in range(40)}
    assert drawn == {(1, 1, 0), (0.5, 0.5, 1), (0, 0, 2)}
