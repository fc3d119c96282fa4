import math
import random
from collections import Counter
from itertools import combinations

import pytest

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.fitting.fit import fit
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.coalescent.scores import common_log_likelihood, log_likelihood, mdc_cost
from ncmviz.coalescent.simulation.dated import random_dated_network
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.formats.networks import read_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.likelihood.triplets import rooted_triplets
from ncmviz.inference.search import search
from ncmviz.inference.subsamples import individual_name, with_fewer_individuals
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.trees import is_binary, leaves, relabel
from ncmviz.progress import Cancelled, silent
from tests.support.search_data import messy_genes

WEAK_FLOW = "(((A:1,(B:0.5)#H1:0.5::0.88):1,(C:0.5,#H1:0::0.12):1.5):1,(D:1.5,E:1.5):1.5);"


@pytest.mark.slow
def test_weak_gene_flow_is_found_where_ncm_misses_it():
    truth = read_network(WEAK_FLOW)
    genes = expected_gene_trees(truth, loci=1000)
    assert search(genes, reticulations=1).network != truth
    found = search(genes, reticulations=1, criterion="ml")
    assert truth in [row.network for row in found.best[: found.ties]]
    assert found.score == pytest.approx(common_log_likelihood(truth, genes), rel=1e-9)
    assert not found.exhaustive and 10 <= found.fitted <= found.candidates
    assert f"Not proved: {found.fitted} of" in found.verdict() and "Proved" not in str(found)
    assert [len(row.network.reticulations) for row in found.by_reticulations] == [0, 1]
    for row in found.best:
        assert row.fitted_log_likelihood == pytest.approx(common_log_likelihood(row.network, genes))
        assert row.fitted_log_likelihood >= fit(row.network, genes).log_likelihood - 1e-6
        assert row.log_likelihood == pytest.approx(log_likelihood(row.network, genes))
        assert row.mdc_cost == pytest.approx(mdc_cost(row.network, genes))
    table = found.to_pandas()
    assert table["fitted_log_likelihood"][0] == found.score
    assert table["network"][0] == str(found.network) and "\n" not in repr(found)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_it_matches_fitting_every_candidate_on_polytomies_and_gaps(seed):
    genes = messy_genes(seed, "ABCD", trees=25)
    best = max(fit(network, genes).log_likelihood for network in candidates("ABCD", 1))
    assert search(genes, reticulations=1, criterion="ml").score == pytest.approx(best, rel=1e-8)


@pytest.mark.slow
def test_eight_species_reach_the_truth_whatever_the_threads():
    truth = random_dated_network(8, 1, seed=3)
    genes = simulate(truth, loci=300, seed=3)
    one, two = (search(genes, reticulations=1, criterion="ml", top=3, threads=n) for n in (1, 2))
    assert one.score >= fit(truth, genes).log_likelihood - 1e-6
    assert str(one) == str(two)


@pytest.mark.slow
def test_many_individuals_decide_what_one_cannot(monkeypatch):
    truth = read_network("((A:1.5,(B:0.7)#H1:0.8::0.7):1,(#H1:0::0.3,C:0.7):1.8);")
    genes = simulate(truth, loci=200, individuals=3, seed=0)
    found = search(genes, reticulations=1, criterion="ml")
    assert found.network == truth and not found.subsample
    assert found.score == pytest.approx(common_log_likelihood(found.network, genes))

    def refuse_all_nine(network, genes, *arguments, **options):
        if len(genes.individuals) == 9:
            raise InputError("Too large.")
        return NetworkLikelihood(network, genes, *arguments, **options)

    monkeypatch.setattr("ncmviz.inference.likelihood.fitter.NetworkLikelihood", refuse_all_nine)
    assert (
        "These fits use at most 2 individuals"
        in search(genes, reticulations=1, criterion="ml").verdict()
    )


@pytest.mark.slow
def test_restrictions_hold():
    genes, backbone = simulate(WEAK_FLOW, loci=200, seed=0), read_network("(((A,C),B),(D,E));")
    found = search(genes, reticulations=1, criterion="ml", backbone=backbone, hybrids="A,D", top=99)
    assert len(found.best) > 3
    for network in (row.network for row in found.best):
        assert backbone in displayed_trees(network)
        assert all(network.clusters[node] <= {"A", "D"} for node in network.reticulations)
    alone = search(genes, reticulations=1, criterion="ml", start=WEAK_FLOW, restarts=0)
    assert alone.score >= fit(WEAK_FLOW, genes).log_likelihood - 1e-6


@pytest.mark.parametrize(
    ("genes", "options", "expected"),
    [
        ("(A,B);", {}, 0),
        ("[&R] (A,B,C,D,E,F);", {"restarts": 0}, 0),
        ("((A,B),C); ((A,C),B); ((B,C),A);", {"species": "A,B,C,D"}, -3 * math.log(3)),
    ],
)
def test_data_without_signal_give_a_tree(genes, options, expected):
    found = search(genes, reticulations=1, criterion="ml", **options)
    assert found.score == pytest.approx(expected, abs=1e-9) and not found.network.reticulations


def test_it_reports_and_can_be_cancelled():
    genes, reports, fractions = simulate(WEAK_FLOW, loci=200, seed=0), [], []

    def stop_halfway(fraction):
        fractions.append(fraction)
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        search(genes, reticulations=2, criterion="ml", progress=stop_halfway, report=reports.append)
    assert fractions == sorted(fractions)
    assert reports[-1].score == pytest.approx(common_log_likelihood(reports[-1].network, genes))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exhaustive": True}, "cannot be exhaustive"),
        ({"prior_mean": "fit"}, "Only a search by NCM"),
        ({"reticulations": 5}, "at most 12 species and 4"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        search("((A,B),C);", **{"reticulations": 1, "criterion": "ml"} | options)


def test_triplets_and_subtrees_match_their_definitions():
    species_of = dict(zip("uvwxyz", "AABCDD", strict=True))
    genes = messy_genes(0, "uvwxyz", trees=30, species_of=species_of)
    expected = Counter()
    for tree, weight in zip(genes.topologies, genes.weights, strict=True):
        sampled = Counter(species_of[name] for name in leaves(tree))
        for trio in combinations(leaves(tree), 3):
            names = {name: individual_name(species_of[name], 0) for name in trio}
            if len(set(names.values())) == 3 and is_binary(triplet := relabel(tree, names)):
                expected[triplet] += weight / math.prod(sampled[species_of[n]] for n in trio)
    single = with_fewer_individuals(genes, 1, draws=4, rng=random.Random(0), progress=silent)
    for source in (genes, single):
        found = rooted_triplets(source, silent)
        weights = dict(zip(found.topologies, found.weights, strict=True))
        distinct = {t: w for t, w in weights.items() if all(n[0] == "0" for n in leaves(t))}
        assert distinct == pytest.approx(expected)
