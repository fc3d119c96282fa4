import json
import math
import random
from pathlib import Path

import dendropy
import numpy as np
import pytest
from dendropy.model import reconcile
from hypothesis import given
from hypothesis import strategies as st

import ncmviz
from ncmviz.coalescent import scores
from ncmviz.coalescent.criteria import COUNT, LEAST_COST, PROBABILITY
from ncmviz.coalescent.distribution import all_scores
from ncmviz.coalescent.engine import limits
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.factors import mdc_factors, ncm_factors
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import is_binary, newick
from tests.support import naive
from tests.support.generated import random_network, random_tree

REFERENCE = json.loads((Path(__file__).parents[1] / "data/gene_tree_scores.json").read_text())
WORKLOADS = Path(__file__).parents[2] / "benchmarks/workloads"
seeds = st.integers(0, 10**6)


def table_of(trees, species_of=None):
    return GeneTrees.from_frequencies(dict.fromkeys(trees, 1.0), species_of=species_of)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("family", sorted({case["family"] for case in REFERENCE}))
def test_reference_values(family):
    for case in (case for case in REFERENCE if case["family"] == family):
        network = ncmviz.read_network(case["network"])
        genes = ncmviz.read_gene_trees(case["gene_tree"], taxon_map=case["taxon_map"], rooted=True)
        assert math.exp(ncmviz.log_likelihood(network, genes)) == close(case["ncm"])
        at_tau = ncmviz.log_likelihood(network, genes, tau=case["tau"])
        assert math.exp(at_tau) == close(case["ncm_at_tau"])
        common = scores.common_log_likelihood(network, genes)
        assert math.exp(common) == close(case["common_mechanism"])
        assert ncmviz.mdc_cost(network, genes) == case["mdc"]
        if case["histories"] is not None:
            graph = HistoryGraph.of_tree(network, genes.topologies[0], genes.species_of)
            assert graph.count() == case["histories"]


@pytest.mark.parametrize(
    ("name", "log_likelihood", "cost"),
    [
        ("scenario2", -9030.083189, 4530),
        ("scenario3", -690.471485, 402),
        ("scenario4", -8955.120486, 4683),
        ("8taxa_2ret", -1448.079863, 468),
        ("4species_3alleles", -1049.678567, 191),
    ],
)
def test_workloads_agree_with_phylonet(name, log_likelihood, cost):
    folder = WORKLOADS / name
    taxon_map = folder / "taxa.map" if (folder / "taxa.map").exists() else None
    genes = ncmviz.read_gene_trees(folder / "genes.nwk", taxon_map=taxon_map)
    network = folder / "network.nwk"
    assert ncmviz.log_likelihood(network, genes) == pytest.approx(log_likelihood, abs=1e-6)
    assert ncmviz.mdc_cost(network, genes) == cost


@given(seeds)
@pytest.mark.slow
def test_scores_match_the_list_of_histories(seed):
    rng = random.Random(seed)
    network = random_network(rng, "ABCD", rng.randint(0, 2), polytomies=0.2)
    species_of = {f"x{i}": rng.choice("ABCD") for i in range(rng.randint(1, 5))}
    tree = random_tree(rng, species_of, polytomies=0.25)
    listed = [
        history
        for resolved in naive.resolutions(tree)
        for history in naive.histories(network, resolved, species_of)
    ]
    genes = table_of([tree], species_of)
    assert scores.ncm_probabilities([network], genes)[0, 0] == close(sum(p for p, _ in listed))
    assert ncmviz.mdc_cost(network, genes) == min(extra for _, extra in listed)
    if is_binary(tree):
        assert HistoryGraph.of_tree(network, tree, species_of).count() == len(listed)


@given(seeds, st.sampled_from([1e-6, 0.3, 5.0, math.inf]))
def test_probabilities_sum_to_one_and_all_three_methods_agree(seed, tau):
    rng = random.Random(seed)
    network = random_network(rng, "ABCDE", rng.randint(0, 4), polytomies=0.15)
    species_of = {f"x{i}": rng.choice("ABCDE") for i in range(rng.randint(2, 6))}
    genes = table_of(all_gene_trees(tuple(species_of)), species_of)
    probabilities = scores.ncm_probabilities([network], genes, tau=tau)[0]
    assert probabilities.sum() == close(1)
    assert scores.common_probabilities(network, genes).sum() == close(1)

    some = rng.sample(range(len(probabilities)), min(2, len(probabilities)))
    few = table_of([genes.topologies[i] for i in some], species_of)
    assert scores.ncm_probabilities([network], few, tau=tau)[0] == close(probabilities[some])
    costs = scores.extra_lineages([network], genes)[0]
    assert list(scores.extra_lineages([network], few)[0]) == list(costs[some])

    size = len(species_of)
    assert all_scores(network, species_of, ncm_factors(size, tau)) == close(probabilities)
    assert list(all_scores(network, species_of, mdc_factors(size), LEAST_COST)) == list(costs)


@given(seeds)
def test_a_batch_scores_as_its_members_do(seed):
    rng = random.Random(seed)
    networks = [random_network(rng, "ABCDEFGH", k) for k in (2, 0, 3, 1)]
    genes = table_of(random_tree(rng, "ABCDEFGH", polytomies=0.2) for _ in range(3))
    singly = [ncmviz.log_likelihood(network, genes, tau=2) for network in networks]
    assert scores.log_likelihoods(networks, genes, tau=2) == close(singly)
    assert list(scores.mdc_costs(networks, genes)) == [ncmviz.mdc_cost(n, genes) for n in networks]


@given(seeds)
def test_mdc_on_trees_agrees_with_dendropy(seed):
    rng = random.Random(seed)
    species, gene = (newick(random_tree(rng, "ABCDEFGHIJKL")) for _ in range(2))
    trees = dendropy.TreeList.get(data=species + gene, schema="newick", rooting="force-rooted")
    for tree in trees:
        tree.encode_bipartitions()
    assert ncmviz.mdc_cost(species, gene) == reconcile.reconciliation_discordance(*trees[::-1])


def test_a_star_of_many_leaves_is_certain():
    names = "ABCDEFGHIJKLMN"
    network = random_network(random.Random(1), names, 2)
    assert ncmviz.log_likelihood(network, table_of([tuple(names)])) == pytest.approx(0, abs=1e-12)


def test_thirty_two_lineages_with_a_tiny_tau_join_at_random():
    names = [f"a{i:02}" for i in range(32)]
    caterpillar = names[0]
    for name in names[1:]:
        caterpillar = (caterpillar, name)
    genes = table_of([caterpillar], dict.fromkeys(names, "A") | {"a00": "B"})
    one_order = -sum(math.log(math.comb(k, 2)) for k in range(2, 33))
    assert ncmviz.log_likelihood("(A,B);", genes, tau=1e-14) == close(one_order)


def test_history_counts_are_exact_beyond_floating_point():
    text = "A"
    for number in range(12):
        text = f"((({text})#H{number},X{number}),#H{number})"
    network, species_of = ncmviz.read_network(text), dict.fromkeys("abcdef", "A")
    graph = HistoryGraph.of_tree(network, random_tree(random.Random(0), species_of), species_of)
    count = graph.count()
    assert count > 2**53
    assert float(count) == close(graph.values(np.empty(0), COUNT)[graph.finals[0]])


def test_the_gradient_matches_a_finite_difference():
    rng = random.Random(3)
    graph = HistoryGraph.of_all_trees(random_network(rng, "ABCD", 2), "AABCD")
    factors = graph.factors(ncm_factors(5, 1.0))
    weights, nudge = (
        np.random.default_rng(0).random(105),
        np.random.default_rng(1).random(len(factors)),
    )
    gradient = graph.gradient(factors, graph.values(factors, PROBABILITY), weights)
    up, down = (
        graph.values(factors + step * nudge, PROBABILITY)[graph.finals] @ weights
        for step in (1e-6, -1e-6)
    )
    assert gradient.ravel() @ nudge == pytest.approx((up - down) / 2e-6, rel=1e-6)


def test_a_leaf_in_no_species_names_the_nearest():
    with pytest.raises(ncmviz.InputError, match=r"'a1'.*nearest is 'A1'"):
        ncmviz.log_likelihood("((A1,B),C);", "((a1,B),C);")


@pytest.mark.parametrize("tau", [0, -1, math.nan])
def test_tau_must_be_positive(tau):
    with pytest.raises(ncmviz.InputError, match="τ must be above 0"):
        ncmviz.log_likelihood("((A,B),C);", "((A,B),C);", tau=tau)


def test_the_common_mechanism_needs_inner_lengths():
    with pytest.raises(ncmviz.InputError, match="edge above A, B"):
        scores.common_log_likelihood("((A,B),C);", "((A,B),C);")


def test_too_many_leaves_are_refused():
    names = [f"a{i}" for i in range(33)]
    genes = table_of([random_tree(random.Random(0), names)], dict.fromkeys(names, "A"))
    with pytest.raises(ncmviz.InputError, match="at most 32 leaves"):
        ncmviz.mdc_cost("(A,B);", genes)


@pytest.mark.slow
def test_a_gene_tree_that_cannot_fit_in_memory_is_refused():
    names = [f"a{i}" for i in range(30)]
    genes = table_of([random_tree(random.Random(0), names)], dict.fromkeys(names, "B"))
    with pytest.raises(ncmviz.InputError, match="One gene tree needs more than"):
        ncmviz.log_likelihood("((A,(B)#H1),(#H1,C));", genes)


@pytest.mark.slow
@pytest.mark.parametrize(("individuals", "polytomies"), [(18, 0.0), (14, 0.3)])
def test_hours_of_work_are_refused_from_a_forecast(individuals, polytomies, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 10**8)
    rng = random.Random(0)
    species_of = {f"a{i}": "B" for i in range(individuals)}
    trees = (random_tree(rng, species_of, polytomies=polytomies) for _ in range(5000))
    genes = table_of((tree for tree in trees if is_binary(tree) != bool(polytomies)), species_of)
    seen = []
    with pytest.raises(ncmviz.InputError, match="Scoring would take about"):
        scores.log_likelihoods(
            [ncmviz.read_network("((A,(B)#H1),(#H1,C));")], genes, progress=seen.append
        )
    assert max(seen) < 0.2
