import itertools
import random
import re
from collections import Counter

import msprime
import numpy as np
import pytest
from scipy import stats

from ncmviz.cli.main import main
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.scores import common_probabilities, ncm_probabilities
from ncmviz.coalescent.simulation.mechanisms import epoch_spans
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.examples.networks import SCENARIOS, scenario
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import join, leaves, newick, relabel
from ncmviz.progress import Cancelled
from tests.support.generated import random_network

LEVEL = 1e-3


def every_tree(genes):
    frequencies = dict.fromkeys(all_gene_trees(genes.individuals), 1.0)
    return GeneTrees.from_frequencies(frequencies, species_of=genes.species_of)


def counts(genes):
    seen = dict(zip(genes.topologies, genes.weights, strict=True))
    return np.array([seen.get(tree, 0) for tree in all_gene_trees(genes.individuals)])


def pool_rare(values, rare):
    return np.append(values[~rare], values[rare].sum()) if rare.any() else values


def fit_p_value(genes, probabilities):
    expected = probabilities * genes.loci
    rare = expected < 10
    return stats.chisquare(pool_rare(counts(genes), rare), pool_rare(expected, rare)).pvalue


def same_p_value(first, second):
    rare = first + second < 20
    return stats.chi2_contingency([pool_rare(first, rare), pool_rare(second, rare)]).pvalue


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenarios_follow_the_exact_distribution(name):
    genes = simulate(scenario(name), loci=100_000, seed=1)
    assert fit_p_value(genes, common_probabilities(scenario(name), every_tree(genes))) > LEVEL
    longer = scenario(name, times=[1.05] * 4)
    assert fit_p_value(genes, common_probabilities(longer, every_tree(genes))) < 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_random_networks_with_several_individuals(seed):
    rng = random.Random(seed)
    network = random_network(rng, "ABCD", seed % 4, polytomies=0.3)
    individuals = {"A": rng.choice([0, 1, 2]), "B": 2}
    genes = simulate(network, loci=40_000, seed=seed, individuals=individuals)
    assert fit_p_value(genes, common_probabilities(network, every_tree(genes))) > LEVEL


@pytest.mark.parametrize("tau", [np.inf, 1.0, 0.1])
def test_the_prior_gives_the_ncm_probabilities(tau):
    network = parse_network(scenario("I").newick(lengths=False, gammas=False))
    genes = simulate(
        network, loci=100_000, seed=2, mechanism="prior", tau=tau, individuals={"B": 2}
    )
    assert fit_p_value(genes, ncm_probabilities([network], every_tree(genes), tau=tau)[0]) > LEVEL


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_a_mixture_weighs_its_two_networks(share):
    first, second = scenario("I"), parse_network("(((A,B):2,C):2,D);")
    genes = simulate(first, loci=50_000, seed=3, second=second, second_share=share)
    parts = [common_probabilities(network, every_tree(genes)) for network in (first, second)]
    assert fit_p_value(genes, (1 - share) * parts[0] + share * parts[1]) > LEVEL


def gauss(low, high, points):
    nodes, weights = np.polynomial.legendre.leggauss(points)
    return list(zip(low + (nodes + 1) * (high - low) / 2, weights / 2, strict=True))


def test_fresh_times_are_shared_by_the_edges_of_an_epoch():
    genes = simulate(scenario("I"), loci=400_000, seed=4, mechanism="uniform")
    trees, exact = every_tree(genes), 0
    for (t2, a), (t3, b), (gamma, c) in itertools.product(*[gauss(0, 2, 8)] * 2, gauss(0, 1, 2)):
        text = scenario("I", times=(1, t2, t3, 1)).newick(gammas=False)
        network = parse_network(text.replace(")#H1:0", f")#H1:0::{gamma}"))
        exact += a * b * c * common_probabilities(network, trees)
    assert fit_p_value(genes, exact) > LEVEL


def test_without_epochs_each_edge_is_drawn_alone():
    genes = simulate("(((A,B):1,C):0.5,D);", loci=200_000, seed=5, mechanism="uniform")
    exact = sum(
        a * b * common_probabilities(parse_network(f"(((A,B):{x},C):{y},D);"), every_tree(genes))
        for (x, a), (y, b) in itertools.product(gauss(0, 2, 8), gauss(0, 1, 8))
    )
    assert fit_p_value(genes, exact) > LEVEL


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_epochs_of_a_scenario_are_its_times(name):
    times = np.array([0.1, 0.7, 1.3, 2.9])
    spans = epoch_spans(scenario(name))
    network = scenario(name, times=times)
    stretched = np.tensordot(times[: len(spans)], spans, 1)
    for (parent, child), length in network.lengths.items():
        assert stretched[child, network.parents[child].index(parent)] == pytest.approx(length)


def msprime_scenario_one(t1, t2, t3, gamma, replicates, seed):
    """Scenario I with two individuals of B."""
    model = msprime.Demography()
    for name in ("A", "B", "C", "D", "BC", "root"):
        model.add_population(name=name, initial_size=1)
    model.add_population_split(t1, derived=["B", "C"], ancestral="BC")
    model.add_mass_migration(t1 + t2, source="BC", dest="A", proportion=gamma)
    model.add_mass_migration(t1 + t2, source="BC", dest="D", proportion=1)
    model.add_population_split(t1 + t2 + t3, derived=["A", "D"], ancestral="root")
    names = ["A", "B_1", "B_2", "C", "D"]

    def nested(tree, node):
        below = tree.children(node)
        return join(nested(tree, child) for child in below) if below else names[node]

    for sequence in msprime.sim_ancestry(
        {"A": 1, "B": 2, "C": 1, "D": 1},
        demography=model,
        ploidy=1,
        num_replicates=replicates,
        random_seed=seed,
    ):
        yield nested(sequence.first(), sequence.first().root)


@pytest.mark.slow
def test_msprime_agrees_under_a_common_mechanism():
    theirs = GeneTrees.from_frequencies(Counter(msprime_scenario_one(0.4, 0.7, 1.2, 0.3, 8000, 1)))
    network = "((A:1.1,((B:0.4,C:0.4):0.7)#H1:0::0.3):1.2,(#H1:0,D:1.1):1.2);"
    ours = simulate(network, loci=100_000, seed=6, individuals={"B": 2})
    assert same_p_value(counts(ours), counts(theirs)) > LEVEL


@pytest.mark.slow
def test_msprime_agrees_with_fresh_parameters():
    rng = np.random.default_rng(7)
    trees = (
        next(msprime_scenario_one(*rng.uniform(0, 2, 3), rng.random(), 1, seed + 1))
        for seed in range(600)
    )
    theirs = counts(GeneTrees.from_frequencies(Counter(trees)))
    ours = simulate(scenario("I"), loci=100_000, seed=8, individuals={"B": 2}, mechanism="uniform")
    rare = counts(ours) < 1000
    table = [pool_rare(counts(ours), rare), pool_rare(theirs, rare)]
    assert stats.chi2_contingency(table).pvalue > LEVEL


def test_a_seed_fixes_the_loci_and_no_seed_does_not():
    def drawn(seed):
        genes = simulate(scenario("IV"), loci=50, seed=seed, mechanism="uniform")
        return [genes.topologies[number] for number in genes.by_locus.topology]

    assert drawn(1) == drawn(1) != drawn(2)
    assert drawn(None) != drawn(None)


def test_large_trees_are_canonical_and_complete():
    genes = simulate(scenario("II"), loci=1500, seed=0, individuals=12)
    assert len(genes.individuals) == 72
    assert len(set(genes.topologies)) == len(genes.topologies) == 1500
    for tree in genes.topologies[::100]:
        assert sorted(leaves(tree)) == list(genes.individuals)
        assert relabel(tree, {name: name for name in genes.individuals}) == tree


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loci": 0}, "number of loci"),
        ({"loci": 2.5}, "whole number"),
        ({"loci": 10**9}, "5,000,000"),
        ({"seed": -1}, "seed"),
        ({"individuals": {"Z": 2}}, "no 'Z'"),
        ({"individuals": 0}, "at least two"),
        ({"individuals": 10**9}, "individuals of A"),
        ({"mechanism": "ncm"}, "common, uniform, lengths, prior"),
        ({"mechanism": "prior", "tau": 0}, "τ"),
        ({"second": "((A,B):1,C);"}, "lacks D"),
        ({"second": scenario("I"), "second_share": 2}, "share"),
        ({"second": "(((A,B),C):1,D);"}, "edge above A, B"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        simulate(scenario("I"), **{"loci": 10} | options)


def test_progress_can_cancel():
    def stop(fraction):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        simulate(scenario("I"), loci=5_000_000, progress=stop)


def test_the_command_writes_the_same_loci_and_a_map(tmp_path, capsys):
    network, path = "((A:1,'B c':1):1,C:2);", tmp_path / "taxa.map"
    words = ["simulate", network, "--loci=30", "--individuals=B c=2", f"--write-map={path}"]
    assert main(words) == 0
    out, err = capsys.readouterr()
    seed = int(re.search(r"--seed (\d+)", err)[1])
    genes = simulate(network, loci=30, seed=seed, individuals={"B c": 2})
    assert out.splitlines() == [newick(genes.topologies[i]) for i in genes.by_locus.topology]
    assert read_gene_trees(out, taxon_map=path).species_of == genes.species_of


@pytest.mark.parametrize(
    "words", [["--tau=1"], ["--second-share=0.1"], ["--seed=-3"], ["--write-map=."], ["--loci=0"]]
)
def test_the_command_refuses_bad_options(words, capsys):
    assert main(["simulate", "((A,B):1,C);", "--loci=5", *words]) == 2
    out, err = capsys.readouterr()
    assert out == "" and err.startswith("ncmviz: ")


def test_loci_with_their_own_lengths_keep_gamma():
    network = "((A:900,(B:400)#H1:500::0.9):900,(#H1:0::0.1,C:400):1400);"
    genes = simulate(network, loci=4000, seed=0, mechanism="lengths")
    shares = dict(zip(genes.topologies, genes.weights / 4000, strict=True))
    assert shares["A", ("B", "C")] == pytest.approx(0.1, abs=0.02)
