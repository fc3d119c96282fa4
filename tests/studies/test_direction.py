import json
import math
import random
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest

from ncmviz.cli.main import main
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.errors import InputError
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.figures import (
    direction_map_plot,
    distribution_plot,
    draw_displayed_trees,
    draw_pair,
)
from ncmviz.formats.networks import read_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.moves import reversals, reverse, reverse_tracking_edges
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.studies.direction import compare as direction
from ncmviz.studies.direction.compare import compare, compare_displayed, compare_distributions
from ncmviz.studies.direction.look_alikes import look_alikes
from ncmviz.studies.direction.map import direction_map
from ncmviz.studies.direction.preference import preferences
from ncmviz.studies.direction.reversals import list_reversals
from tests.support.generated import random_network

THREE = "((A,(B)#H1),(#H1,C));", "((A,(B,#H1)),(C)#H1);"
FIRST = scenario("I"), paper_network("4a")


@pytest.mark.parametrize(
    ("pair", "individuals", "variation", "divergence", "margin"),
    [
        (FIRST, None, 0.086458, 0.0425, 5e-5),
        ((scenario("II"), paper_network("4b")), None, 0.145661, 0.011, 5e-4),
        ((scenario("III"), paper_network("4c")), None, 0.086272, 0.0068, 5e-5),
        (THREE, None, 0, 0, 0),
        (THREE, {"B": 2}, 0.086458, 0.0425, 5e-5),
    ],
)
def test_the_papers_pairs(pair, individuals, variation, divergence, margin):
    result = compare(*pair, individuals=individuals)
    assert result.displayed.same
    assert result.distributions.total_variation == pytest.approx(variation, abs=5e-7)
    assert result.mimicry.least_kl == pytest.approx(divergence, abs=margin)
    assert result.distributions.same == result.mimicry.same == (variation == 0)
    assert result.mimicry.assumed == (pair is THREE)
    needed = math.log(100) / divergence if divergence else math.inf
    assert result.mimicry.loci_needed == pytest.approx(needed, rel=0.05)


def test_the_trees_that_differ_most_come_first_with_their_own_probabilities():
    verdict = compare_distributions(*FIRST, tau=0.7)
    gaps = np.abs(verdict.first - verdict.second)
    assert (np.diff(gaps) <= 1e-14).all()
    assert verdict.first[0] == pytest.approx(
        math.exp(log_likelihood(FIRST[0], str(verdict.trees[0]) + ";", tau=0.7))
    )


@pytest.mark.slow
def test_simulated_estimates_miss_the_exact_values_by_about_their_errors(monkeypatch):
    options = {"individuals": {"B": 2}, "tau": 2.0}
    exact = compare(*FIRST, **options)
    monkeypatch.setattr(direction, "MAX_COMPLETE", 0)
    misses = []
    for seed in range(16):
        guess = compare(*FIRST, seed=seed, **options)
        variation = guess.distributions.total_variation - exact.distributions.total_variation
        divergence = guess.mimicry.least_kl - exact.mimicry.least_kl
        misses.append([variation / guess.distributions.error, divergence / guess.mimicry.error])
    assert (np.abs(np.mean(misses, axis=0)) < 0.8).all()
    assert np.std(misses, axis=0) == pytest.approx([1, 1], abs=0.5)


def test_a_tie_survives_simulation():
    result = compare(*THREE, individuals={"A": 1, "B": 7, "C": 0}, loci=100)
    assert result.distributions.error is not None and "simulated" in str(result)
    same = compare(THREE[0], THREE[0], individuals=3, loci=100)
    assert same.distributions.same and same.mimicry.same
    assert same.mimicry.loci_needed == math.inf


@pytest.mark.slow
@pytest.mark.parametrize(("species", "reticulations"), [("ABC", 2), ("ABCD", 2), ("ABCDE", 1)])
def test_look_alikes_against_a_list_of_all_candidates(species, reticulations):
    groups = defaultdict(list)
    for network in candidates(species, reticulations):
        groups[displayed_trees(network)].append(network)
    rng = random.Random(0)
    for group in rng.choices(list(groups.values()), k=15):
        network = rng.choice(group)
        most = len(network.reticulations)
        expected = [n for n in group if n != network and len(n.reticulations) <= most]
        assert look_alikes(network) == expected


def test_figure_4b_is_a_look_alike_but_no_single_reversal():
    truth, other = scenario("II"), paper_network("4b")
    assert other in look_alikes(truth) and other not in reversals(truth)
    assert len(turned_arrows(truth, other)) == 2


def test_look_alikes_of_a_polytomy_and_past_the_limit():
    assert look_alikes("((A,B,(C)#H1),(#H1,D));") == []
    with pytest.raises(InputError, match="can be listed"):
        look_alikes(random_network(random.Random(0), "ABCDEFGHI", 1))


@pytest.mark.parametrize("seed", range(12))
def test_the_marked_arrow_turns_the_reversal_back(seed):
    network = random_network(random.Random(seed), "ABCDE", 1 + seed % 3)
    listed = list_reversals(network)
    assert len({reversal.name for reversal in listed}) == 2 * len(network.reticulations)
    assert {r.network for r in listed} - {None, network} == set(reversals(network))
    for reversal in listed:
        assert (reversal.network is None) == bool(reversal.refusal)
        if reversal.network not in (None, network):
            ((before, after),) = turned_arrows(network, reversal.network).items()
            assert reverse(network, before) == reversal.network
            assert reverse(reversal.network, after) == network


@pytest.mark.parametrize("seed", range(6))
def test_a_reversal_tells_where_each_edge_went(seed):
    network = random_network(random.Random(seed), "ABCDE", 1 + seed % 3)
    lengths = {edge: float(mark) for mark, edge in enumerate(network.edges)}
    network = network.with_parameters(lengths=lengths, gammas={})
    for reversal in filter(lambda reversal: reversal.network, list_reversals(network)):
        turned, edges = reverse_tracking_edges(network, reversal.edge)
        assert {old: turned.lengths[new] for old, new in edges.items()} == lengths


def test_preferences_are_differences_of_scores():
    genes = expected_gene_trees(scenario("I", times=(2, 2, 2, 2)), loci=1000)
    found = preferences(*FIRST, genes)
    assert found["ncm"].lead == pytest.approx(-1497.533 + 1495.582, abs=2e-3)
    assert found["mdc"].lead == pytest.approx(mdc_cost(FIRST[1], genes) - mdc_cost(FIRST[0], genes))
    # By the central limit theorem, from the spread of one locus's pull.
    gaps = found["ncm"].pulls / genes.weights
    spread = math.sqrt(genes.weights @ gaps**2 - found["ncm"].lead ** 2 / 1000)
    normal = (1 + math.erf(found["ncm"].lead / spread / math.sqrt(2))) / 2
    assert found["ncm"].support == pytest.approx(normal, abs=0.05)


def test_a_tie_is_no_preference():
    ncm = preferences(*THREE, "((A,B),C); ((A,C),B); ((A,B),C);")["ncm"]
    assert (ncm.lead, ncm.support) == (0, 0.5)


def test_the_borders_of_scenario_one():
    zones = direction_map(*FIRST, points=12)
    assert zones.borders(0.5)[-1] == pytest.approx(1.9469, abs=5e-5)
    assert not [t for t in zones.borders(0.5, "mdc") if t > 1]
    by_tau = direction_map(*FIRST, against="tau", points=12)
    assert by_tau.at(1, 1.1667)["ncm"].lead < 0 < by_tau.at(1, 1.1669)["ncm"].lead
    for each, t, y in ((zones, 0.7, 0.3), (zones, 3, 0.5), (by_tau, 3, 0.5)):
        for name, preference in each.at(t, y).items():
            assert each.lead(t, y, name) == pytest.approx(preference.lead, abs=1e-9)


@pytest.mark.parametrize("against", ["gamma", "tau", "prior_mean"])
def test_every_point_of_a_map_is_the_lead_on_its_own_infinite_data(against):
    pair = scenario("III"), paper_network("4c")
    zones = direction_map(*pair, against=against, tau=1.5, individuals={"C": 2}, points=3)
    winners = zones.winners
    for (row, column), _ in np.ndenumerate(winners.lead("ncm")):
        point = zones.at(winners.x.values[column], winners.y.values[row])
        for criterion, preference in point.items():
            assert winners.lead(criterion)[row, column] == pytest.approx(preference.lead)


def test_a_tie_shades_nothing():
    zones = direction_map(*THREE, points=5)
    assert not zones.winners.lead("ncm").any() and zones.borders(0.3) == []
    labels = [item.label.value for item in direction_map_plot(zones).legend[0].items]
    assert "always a tie" in labels[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare("((A,B),C);", "((A,B),D);"), "lacks C, D"),
        (lambda: compare(*THREE, tau=0), "τ must be"),
        (lambda: compare(*THREE, loci=1), "whole number"),
        (lambda: compare("((A,B):-1,C);", THREE[0]), "length of 0 or more"),
        (lambda: direction_map("((A,B),C);", THREE[0]), "against τ"),
        (lambda: direction_map(*THREE, against="t"), "'gamma', 'tau' or 'prior_mean'"),
        (lambda: direction_map(*THREE, arrow=(0, 0)), "reticulation edges are"),
        (lambda: direction_map(*THREE, individuals=3), "at most 7"),
        (lambda: direction_map(*THREE, points=2).at(-1, 0.5), "finite number"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_drawings_keep_names_as_text():
    first, second = (read_network(text.replace("B", "'<b>'")) for text in THREE)
    verdict = compare_displayed(first, read_network("((A,C),'<b>');"))
    for svg in (draw_pair(first, second), draw_displayed_trees(verdict)):
        texts = [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]
        assert "<b>" in texts
    assert texts.count("not displayed") == 3


def test_the_paired_plot_holds_both_distributions():
    verdict = compare_distributions(*FIRST)
    data = distribution_plot(verdict).renderers[0].data_source.data
    assert np.abs(data["first"] - data["second"]).sum() / 2 == pytest.approx(0.086458, abs=1e-6)


def test_the_command(capsys):
    assert main(["compare", *THREE, "--individuals", "B=2", "--json"]) == 0
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert result["same_displayed_trees"] is True and "Missing lengths" in err
    assert result["total_variation"] == pytest.approx(0.086458, abs=1e-6)
    assert result["least_kl"] == pytest.approx(0.0425, abs=1e-4)
    assert main(["compare", *map(str, FIRST)]) == 0
    out, err = capsys.readouterr()
    assert "109 loci" in out and "((A,(B,C)),D);" in out and not err
    assert main(["compare", THREE[0], "(A,B);"]) == 2
    assert "lacks C" in capsys.readouterr().err
