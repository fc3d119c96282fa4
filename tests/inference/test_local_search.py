import random
import time
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from ncmviz.coalescent.engine import contraction
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network, read_network
from ncmviz.inference import planning, prices
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.local import climb, scorer
from ncmviz.inference.search import search
from ncmviz.inference.start_tree import good_tree
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import neighbours
from ncmviz.phylo.network import Network
from ncmviz.progress import Cancelled
from tests.support.generated import random_tree
from tests.support.search_data import direct_losses, drawn_genes, messy_genes

EIGHT_SPECIES = Path(__file__).parents[2] / "benchmarks" / "workloads" / "8taxa_2ret"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_local_search_finds_the_proved_optimum(seed):
    genes = drawn_genes(seed, "ABCDE", 2)
    options = {"reticulations": 2, "criterion": ("ncm", "mdc")[seed % 2], "tau": 3.0}
    found = search(genes, exhaustive=False, restarts=6, **options)
    assert found.score == pytest.approx(search(genes, **options).score, rel=1e-9)
    assert not found.exhaustive
    assert "Not proved" in found.verdict()
    assert 1 <= found.climbs_agreeing <= found.climbs == 7
    assert len({scored.network for scored in found.best}) == 10
    assert [len(scored.network.reticulations) for scored in found.by_reticulations] == [0, 1, 2]


@pytest.mark.slow
def test_a_seed_fixes_the_result():
    genes = drawn_genes(1, "ABCDE", 2)
    runs = [search(genes, reticulations=1, exhaustive=False, restarts=2, seed=s) for s in (1, 1, 2)]
    assert runs[0] == runs[1]
    assert runs[0].candidates != runs[2].candidates


@pytest.mark.slow
def test_eight_species_are_searched_locally_and_nothing_is_scored_twice(monkeypatch):
    genes, pairs = read_gene_trees(EIGHT_SPECIES / "genes.nwk"), Counter()
    monkeypatch.setattr(planning, "_SECONDS_WORTH_SAMPLING", 0)
    scores_by_topology = scorer.scores_by_topology

    def counted(networks, some, *criterion, **options):
        pairs.update((network, tree) for network in networks for tree in some.topologies)
        return scores_by_topology(networks, some, *criterion, **options)

    monkeypatch.setattr(scorer, "scores_by_topology", counted)
    found = search(genes, reticulations=2, criterion="mdc", restarts=1, threads=1)
    truth = read_network(EIGHT_SPECIES / "network.nwk")
    assert found.score <= direct_losses([truth], genes, "mdc")[0]
    assert max(pairs.values()) == 1
    # Samples of the gene trees were enough to dismiss most neighbours.
    assert 2 * found.candidates < len({network for network, _ in pairs})
    assert search(genes, reticulations=2, criterion="mdc", restarts=1, threads=2) == found
    networks = [scored.network for scored in found.best]
    assert len(networks) == 10
    assert [s.mdc_cost for s in found.best] == list(direct_losses(networks, genes, "mdc"))


@pytest.mark.slow
def test_the_climbs_that_agree_are_those_that_end_at_the_best_score(monkeypatch):
    monkeypatch.setattr(climb, "nudges", lambda restarts: 0)
    genes, ends, ascend = drawn_genes(2, "ABCDEF", 2, loci=12), [], climb.LocalSearch._ascend

    def noted(*arguments):
        ends.append(ascend(*arguments))
        return ends[-1]

    monkeypatch.setattr(climb.LocalSearch, "_ascend", noted)
    found = search(genes, reticulations=2, exhaustive=False, restarts=9)
    # The first two ascents are of trees and of one reticulation.
    agreeing = np.isclose(direct_losses(ends[2:12], genes, "ncm"), -found.score, rtol=1e-9).sum()
    assert (found.climbs_agreeing, found.climbs) == (agreeing, 10) and 0 < agreeing < 10
    assert f"{agreeing} of 10 climbs ended at the best score" in found.verdict()
    assert "climbs" not in search(genes, reticulations=0).verdict()


def forecast_of(genes, **options):
    def stop(seconds):
        raise Cancelled(seconds)

    with pytest.raises(Cancelled) as stopped:
        search(genes, forecast=stop, **options)
    return stopped.value.args[0]


@pytest.mark.parametrize("criterion", ["ncm", "mdc", "ml"])
@pytest.mark.slow
def test_a_forecast_grows_with_the_work_and_ignores_clocks_and_cores(criterion, monkeypatch):
    genes = read_gene_trees(EIGHT_SPECIES / "genes.nwk")
    forecast = partial(forecast_of, genes, criterion=criterion, exhaustive=False)
    sizes = (1, 2), (2, 2), (2, 20), (4, 20)
    seconds = [forecast(reticulations=k, restarts=restarts) for k, restarts in sizes]
    assert seconds == sorted(set(seconds))
    for clock in ("thread_time", "process_time"):
        monkeypatch.setattr(time, clock, count(step=1000).__next__)
    assert forecast(reticulations=2, restarts=2, threads=3, seed=5) == seconds[1]
    with pytest.raises(InputError, match=r"limited to an hour.*about [\d.]+ hours"):
        forecast(reticulations=4, restarts=10_000)


def test_a_trial_that_is_cut_short_prices_the_whole_score(monkeypatch):
    genes = read_gene_trees(EIGHT_SPECIES / "genes.nwk")
    networks = [read_network(EIGHT_SPECIES / "network.nwk")]
    assert prices.mean_price(networks, genes, "ncm") > prices.mean_price(networks, genes, "mdc")
    # In little room, even this score comes in many parts.
    monkeypatch.setattr(contraction, "STEPS_PER_SLICE", 1000)
    monkeypatch.setattr(contraction, "_ROOM", 1 << 11)
    whole = prices.mean_price(networks, genes, "ncm")
    monkeypatch.setattr(prices, "_TRIAL_STEPS", whole / prices._SECONDS_PER_STEP / 2)
    cut = prices.mean_price(networks, genes, "ncm")
    assert cut != whole and 0.6 * whole < cut < 2 * whole


def test_a_reticulation_above_many_lineages_is_found_when_mdc_gains_by_it():
    truth = parse_network("((A:3,(B:3)#H1:0::0.5):3,(#H1:0,C:3):3);")
    genes = simulate(truth, loci=12, seed=1, individuals={"B": 8})
    assert scorer.is_expensive(truth, genes, "ncm")
    assert not scorer.is_expensive(truth, genes, "mdc")
    found = search(genes, reticulations=1, exhaustive=False, restarts=2)
    assert found.candidates < 24
    assert truth in [scored.network for scored in found.best]


@pytest.mark.parametrize("start", ["((A,(B)#H1),((#H1,C),(D,E)));", "(A:1,B:2,C:1,D:1,E:1);"])
def test_without_restarts_it_climbs_from_the_start_to_a_summit(start):
    genes = drawn_genes(3, "ABCDE", 1)
    reports = []
    found = search(genes, reticulations=1, start=start, restarts=0, report=reports.append)
    if "#" in start:
        assert reports[0].network == parse_network(start)
    others = neighbours(found.network, max_reticulations=1)
    assert -found.score <= direct_losses(others, genes, "ncm").min() + 1e-9
    assert not found.network.lengths
    assert max(map(len, found.network.children)) == 2


@pytest.mark.parametrize(
    ("backbone", "hybrids"),
    [("((A,D),(B,C));", None), (None, ["A", "C"]), ("(((A,B),C),D);", "D"), (None, [])],
)
@pytest.mark.slow
def test_restrictions_give_the_best_network_that_obeys_them(backbone, hybrids):
    def obeys(network):
        below = {name for node in network.reticulations for name in network.clusters[node]}
        return (hybrids is None or below <= set(hybrids)) and (
            backbone is None or parse_network(backbone) in displayed_trees(network)
        )

    genes = drawn_genes(4, "ABCD", 2)
    allowed = list(filter(obeys, candidates("ABCD", 2)))
    found = search(genes, reticulations=2, backbone=backbone, hybrids=hybrids, restarts=3, top=50)
    assert all(obeys(scored.network) for scored in found.best)
    assert -found.score == pytest.approx(direct_losses(allowed, genes, "ncm").min())


@pytest.mark.parametrize("species", ["A,B", "A,B,C"])
def test_the_smallest_problems_can_be_searched_locally(species):
    found = search("(A,B);", reticulations=1, exhaustive=False, species=species)
    assert found.network.species == tuple(species.split(","))


@pytest.mark.parametrize("seed", range(5))
def test_a_good_tree_is_the_best_tree_on_tree_like_data(seed):
    genes = drawn_genes(seed, "ABCDEF", 0)
    assert good_tree(genes) == search(genes, reticulations=0).network


@pytest.mark.slow
def test_a_good_tree_for_32_species_survives_noise():
    rng, names = random.Random(0), [f"s{number}" for number in range(32)]
    truth = random_tree(rng, names)
    noise = {random_tree(rng, rng.sample(names, 28)): 1.0 for _ in range(2600)}
    genes = GeneTrees.from_frequencies(noise | {truth: 1500.0})
    assert good_tree(genes) == Network.from_tree(truth)


def test_a_good_tree_is_binary_and_has_every_species():
    species_of = dict(zip("abcdefghi", "AABBCCDDE", strict=True))
    tree = good_tree(messy_genes(1, "abcdefghi", species_of=species_of), species="A,Z")
    assert tree.species == tuple("ABCDEZ")
    assert len(tree.children) == 11
