import math

import numpy as np
import pytest

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.scores import log_likelihood
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.formats.networks import read_network
from ncmviz.inference.landscape import landscape
from ncmviz.studies import tau_curves as module
from ncmviz.studies.tau_curves import tau_curves

FIRST_SCREEN = expected_gene_trees(scenario("I"), loci=1000)


def test_every_network_of_a_text_is_followed():
    curves = tau_curves(FIRST_SCREEN, networks=f"{scenario('I')} {paper_network('4a')}")
    assert curves.networks == ((scenario("I"),), (paper_network("4a"),))


def test_the_first_screen_changes_its_winner_twice():
    curves = tau_curves(FIRST_SCREEN, reticulations=1)
    assert [round(crossing.tau, 4) for crossing in curves.crossings] == [1.1668, 0.3089]
    assert curves.candidates == 243
    truth, reversed_, shortest = (curves.networks[curves.winner(tau)] for tau in (9, 1, 0.1))
    assert truth == (scenario("I"),)
    assert paper_network("4a") in reversed_ and len(reversed_) == 2
    assert read_network("(A,(((B,C),(D)#H1),#H1));") in shortest
    for tau, below, above in curves.crossings:
        pair = [
            log_likelihood(curves.networks[c][0], FIRST_SCREEN, tau=tau) for c in (below, above)
        ]
        assert pair[0] == pytest.approx(pair[1], rel=1e-11)


def test_a_winner_between_two_probes_is_found_at_their_crossing(monkeypatch):
    monkeypatch.setattr(module, "TAUS", np.array([0.01, math.inf]))
    monkeypatch.setattr(module, "FEW_PROBES", module.TAUS)
    monkeypatch.setattr(module, "_LEADERS", 1)
    curves = tau_curves(FIRST_SCREEN, reticulations=1)
    assert [round(crossing.tau, 4) for crossing in curves.crossings] == [1.1668, 0.3089]


@pytest.mark.slow
def test_the_winner_on_real_data_is_that_of_a_full_ranking_at_any_tau():
    genes = mosquitoes()
    curves, board = tau_curves(genes, reticulations=1), landscape(genes, reticulations=1)
    assert len(curves.crossings) > 2
    for tau in np.geomspace(0.03, 2, 9).tolist():
        winner = curves.networks[curves.winner(tau)][0]
        best = board.at(tau).log_likelihoods.max()
        assert log_likelihood(winner, genes, tau=tau) == pytest.approx(best, rel=1e-9)


def test_given_networks_are_followed_without_any_claim_about_others():
    curves = tau_curves(FIRST_SCREEN, networks=[scenario("I"), "(A,((B,C),D));"])
    assert (curves.crossings, curves.candidates) == ((), 0)
    assert curves.log_likelihoods[0, -1] == pytest.approx(-1971.547, abs=1e-3)
    with pytest.raises(InputError, match="networks"):
        tau_curves(FIRST_SCREEN)


def test_networks_that_always_tie_are_one_curve():
    curves = tau_curves("((A,B),C); ((A,C),B); ((B,C),A);", reticulations=0)
    assert ([len(tied) for tied in curves.networks], curves.crossings) == ([3], ())
