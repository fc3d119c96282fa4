"""Each study and export scores under the prior that it is given."""

import csv
import io
import math

import numpy as np
import pytest

import ncmviz
from ncmviz.cli.main import main
from ncmviz.coalescent.prior import Prior

TRUTH, OTHER = ncmviz.scenario("I"), ncmviz.paper_network("4a")
GENES = ncmviz.expected_gene_trees(ncmviz.scenario("I", times=(2, 2, 2, 2)), loci=1000)
PRIOR = {"tau": 3.0, "prior_mean": 4.0}


def score(network=TRUTH, genes=GENES, **changed):
    return ncmviz.log_likelihood(network, genes, **PRIOR | changed)


def table(text):
    return list(csv.DictReader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))


def test_scores_by_gene_tree():
    lead = pytest.approx(score() - score(OTHER))
    assert lead != score(prior_mean=1) - score(OTHER, prior_mean=1)
    assert ncmviz.gene_tree_pulls(TRUTH, OTHER, GENES, **PRIOR).ncm.total == lead
    assert ncmviz.preferences(TRUTH, OTHER, GENES, **PRIOR)["ncm"].lead == lead
    frame = ncmviz.topology_scores(TRUTH, GENES, **PRIOR).to_pandas()
    assert frame["ncm_log_likelihood"].sum() == pytest.approx(score())


def test_distributions():
    verdict = ncmviz.compare(TRUTH, OTHER, **PRIOR).distributions.to_pandas()
    order = ncmviz.ordering(TRUTH, **PRIOR).to_pandas()
    for frame, column in ((verdict, "first"), (order, "ncm_probability")):
        expected = [math.exp(score(genes=tree)) for tree in frame["gene_tree"]]
        assert list(frame[column]) == pytest.approx(expected)


def test_searches():
    best = ncmviz.search(GENES, reticulations=1, **PRIOR).score
    assert ncmviz.reticulation_curves(GENES, reticulations=1, **PRIOR)["ncm"].score == best
    gain = best - ncmviz.search(GENES, reticulations=0, **PRIOR).score
    test = ncmviz.reticulation_test(GENES, replicates=1, **PRIOR)
    assert test.gains["ncm"] == pytest.approx(gain)
    limit = ncmviz.infinite_data(ncmviz.scenario("I", times=(2, 2, 2, 2)), **PRIOR)
    assert 1000 * limit.optima["ncm"].score == pytest.approx(best)
    assert 1000 * limit.truth_scores["ncm"] == pytest.approx(score())


def test_tau_curves():
    curves = ncmviz.tau_curves(GENES, reticulations=1, prior_mean=4)
    for row in curves.to_pandas()[::17].itertuples():
        assert row.ncm_log_likelihood == pytest.approx(score(row.network, tau=row.tau))
    assert curves.crossings
    for tau, *pair in curves.crossings:
        below, above = (score(curves.networks[curve][0], tau=tau) for curve in pair)
        assert below == pytest.approx(above)


def test_consistency():
    zones = ncmviz.consistency(points=2, **PRIOR)
    genes = ncmviz.expected_gene_trees(zones.truth_at(3, 3))
    assert zones.map.scores["ncm"][-1, -1, 0] == pytest.approx(score(zones.trees[0], genes))
    assert zones.at(math.inf, 1).borders["ncm"] == pytest.approx(0.0677, abs=1e-4)


def test_a_longer_prior_undoes_the_reversal():
    zones = ncmviz.direction_map(TRUTH, OTHER, against="prior_mean", points=5)
    assert zones.at(2, 1)["ncm"].lead < 0 < zones.at(2, 1.4)["ncm"].lead
    assert zones.borders(1)[-1] == pytest.approx(1.9469, abs=5e-5)


@pytest.mark.parametrize("against", ["gamma", "tau", "prior_mean"])
def test_a_map_moves_to_another_prior(against):
    moved = ncmviz.direction_map(TRUTH, OTHER, against=against, points=3).with_prior(Prior(3, 4))
    fresh = ncmviz.direction_map(TRUTH, OTHER, against=against, points=3, **PRIOR)
    assert np.array_equal(moved.to_pandas(), fresh.to_pandas())


def test_exports(capsys):
    loci = table(ncmviz.locus_scores_csv(TRUTH, GENES, **PRIOR))
    assert sum(row["ncm_log_likelihood"] for row in loci) == pytest.approx(score())
    best = table(ncmviz.ranking_csv(ncmviz.landscape(GENES, reticulations=1, **PRIOR)))[0]
    assert (best["tau"], best["prior_mean"]) == (3, 4)
    exec(ncmviz.python_script(TRUTH, GENES, **PRIOR), {"__name__": "__main__"})
    assert f"{score():.6f}" in capsys.readouterr().out


def test_commands(capsys):
    options = ["--tau=3", "--prior-mean=4"]
    assert main(["compare", str(TRUTH), str(OTHER), *options]) == 0
    assert str(ncmviz.compare_distributions(TRUTH, OTHER, **PRIOR)) in capsys.readouterr().out
    words = ["simulate", str(TRUTH), "--loci=200", "--seed=1"]
    assert main([*words, "--mechanism=prior", *options]) == 0
    drawn = ncmviz.simulate(TRUTH, loci=200, seed=1, mechanism="prior", **PRIOR)
    assert score(genes=capsys.readouterr().out) == pytest.approx(score(genes=drawn))
    assert main([*words, "--prior-mean=4"]) == 2
