import math
import random

import numpy as np
import pytest
from scipy.stats import binom

from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import figure_7
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.studies.contributions import gene_tree_pulls
from ncmviz.studies.direction.preference import preferences
from ncmviz.studies.topologies import topology_scores
from tests.support.generated import random_network, random_tree

AB, AC = "((A,B),C);", "((A,C),B);"


@pytest.mark.parametrize("seed", range(5))
def test_each_pull_is_the_difference_on_that_gene_tree_alone(seed):
    rng = random.Random(seed)
    first, second = (random_network(rng, "ABCDE", count) for count in (1, 2))
    weights = {random_tree(rng, "ABCDE", polytomies=0.2): rng.randint(1, 9) for _ in range(12)}
    pulls = gene_tree_pulls(first, second, GeneTrees.from_frequencies(weights), tau=0.8)
    for topology, entry in enumerate(weights.items()):
        alone = GeneTrees.from_frequencies(dict([entry]))
        ncm = log_likelihood(first, alone, tau=0.8) - log_likelihood(second, alone, tau=0.8)
        mdc = mdc_cost(second, alone) - mdc_cost(first, alone)
        assert (pulls.ncm.pulls[topology], pulls.mdc.pulls[topology]) == pytest.approx((ncm, mdc))
        assert pulls.opposed[topology] == (ncm * mdc < -1e-9)


def test_in_figure_7_one_gene_tree_moves_only_the_likelihood():
    pulls = gene_tree_pulls("(D,(A,(B,C)));", "((A,B),(C,D));", figure_7())
    assert (pulls.ncm.total, pulls.mdc.total) == pytest.approx((math.log(5 / 4), -1))
    assert pulls.genes.topologies[pulls.telling(1)[0]] == ((("A", "C"), "D"), "B")
    assert (pulls.one_sided.sum(), pulls.opposed.sum()) == (1, 0)


@pytest.mark.parametrize(("for_a", "for_b", "clear"), [(55, 45, False), (70, 30, True)])
def test_the_noise_is_binomial_when_loci_pull_one_way_or_the_other(for_a, for_b, clear):
    lead = gene_tree_pulls(AB, AC, AB * for_a + AC * for_b, replicates=4000).mdc
    votes = binom(100, for_a / 100)
    assert lead.interval == pytest.approx(2 * votes.ppf([0.025, 0.975]) - 100, abs=2.1)
    assert lead.wins == pytest.approx(votes.sf(50) + votes.pmf(50) / 2, abs=0.02)
    assert lead.clear == clear


def test_neither_a_handful_of_loci_nor_a_tie_is_called_clear():
    assert not gene_tree_pulls(AB, AC, AB * 3).ncm.clear
    tied = gene_tree_pulls("((A,(B)#H1),(#H1,C));", "((A,(B,#H1)),(C)#H1);", (AB + AC) * 20).ncm
    assert (tied.total, tied.interval, tied.wins, tied.clear) == (0, (0, 0), 0.5, False)


@pytest.mark.parametrize("order", [1, -1])
def test_a_tree_inside_a_network_gets_no_verdict(order):
    tree, network = "((A,B):0.5,C);", "((A,(B)#H1),(#H1,C));"
    genes = simulate(tree, loci=500, seed=1)
    pulls = gene_tree_pulls(*[network, tree][::order], genes)
    assert min(order * end for end in pulls.mdc.interval) > 0  # though there was no gene flow
    assert [(lead.clear, lead.verdict) for lead in (pulls.ncm, pulls.mdc)] == 2 * [
        (False, "no verdict")
    ]
    assert "reticulation_test" in str(pulls)
    assert gene_tree_pulls(network, AC, genes).mdc.verdict == "more than noise"


def test_preferences_and_pulls_share_one_bootstrap():
    genes = AB * 30 + AC * 25 + "(A,(B,C));" * 9
    pulls, found = gene_tree_pulls(AB, AC, genes), preferences(AB, AC, genes)
    assert 0.6 < pulls.ncm.wins == found["ncm"].support < 0.9
    assert (pulls.mdc.total, pulls.mdc.wins) == (found["mdc"].lead, found["mdc"].support)


def test_a_weight_of_600_is_resampled_as_600_loci():
    weighted = gene_tree_pulls(AB, AC, f"[&W 600] {AB} [&W 400] {AC}", replicates=4000).mdc
    assert weighted.interval == pytest.approx(
        2 * binom(1000, 0.6).ppf([0.025, 0.975]) - 1000, abs=7
    )


def test_too_few_replicates_are_refused():
    with pytest.raises(InputError, match="replicates"):
        gene_tree_pulls(AB, AC, AB, replicates=1)


def test_the_topologies_share_out_both_scores():
    network = "((A,(B)#H1),((#H1,C),D));"
    genes = read_gene_trees(f"(((A,B),C),D); {AB * 3} {AC} ((A,B,D),C);", rooted=True)
    scores = topology_scores(network, genes, tau=2)
    assert scores.log_likelihoods.sum() == pytest.approx(log_likelihood(network, genes, tau=2))
    assert scores.mdc_costs.sum() == mdc_cost(network, genes)
    number = {tree: topology for topology, tree in enumerate(genes.topologies)}
    common, polytomy = number[("A", "B"), "C"], number[("A", "B", "D"), "C"]
    assert scores.observed[common] == 3 / 4
    assert scores.loci(common) == ["2", "3", "4"]
    assert np.flatnonzero(scores.of_loci("3")).tolist() == [common]
    assert scores.order()[0] == common
    assert scores.order("excess")[-1] == scores.order("deficit")[-1] == polytomy
    with pytest.raises(InputError, match="sorted by"):
        scores.order("size")
