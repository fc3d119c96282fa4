import json
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ncmviz.errors import InputError
from ncmviz.examples.data_sets import figure_7, mosquitoes
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network
from ncmviz.inference import threads
from ncmviz.inference.effort import search_effort
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.exhaustive.search import search_many
from ncmviz.inference.landscape import landscape
from ncmviz.inference.search import search
from ncmviz.inference.start_tree import good_tree
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Cancelled
from tests.support.search_data import direct_losses, drawn_genes, messy_genes

WORKLOADS = Path(__file__).parents[2] / "benchmarks" / "workloads"
MOSQUITO_OPTIMA = json.loads(
    (Path(__file__).parents[1] / "data" / "mosquito_optima.json").read_text()
)


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
@pytest.mark.slow
def test_mosquito_optima(criterion):
    found = search(mosquitoes(), reticulations=2, criterion=criterion)
    expected = [row["score"] for row in MOSQUITO_OPTIMA if row["criterion"] == criterion]
    assert [s.score(criterion) for s in found.by_reticulations] == pytest.approx(expected[:3], 1e-9)
    assert (found.exhaustive, found.candidates) == (True, 1_557_945)


@pytest.mark.parametrize(
    ("name", "reticulations", "log_likelihood", "cost"),
    [
        ("search1", 1, -1800.578341, 440),
        ("search3", 2, -2903.260809, 631),
        ("search4", 2, -3710.115693, 764),
    ],
)
@pytest.mark.slow
def test_workload_optima(name, reticulations, log_likelihood, cost):
    genes = read_gene_trees(WORKLOADS / name / "genes.nwk")
    assert search(genes, reticulations=reticulations).score == pytest.approx(log_likelihood, 1e-9)
    assert search(genes, reticulations=reticulations, criterion="mdc").score == cost


def test_the_criteria_disagree_on_figure_7():
    by_ncm = search(figure_7(), reticulations=0, top=2)
    winners = {parse_network("(D,(A,(B,C)));"), parse_network("(D,(B,(A,C)));")}
    assert ({scored.network for scored in by_ncm.best}, by_ncm.ties) == (winners, 2)
    assert np.exp(by_ncm.score) == pytest.approx(5 / 46656)
    by_mdc = search(figure_7(), reticulations=0, criterion="mdc")
    assert (str(by_mdc.network), by_mdc.score, by_mdc.ties) == ("((A,B),(C,D));", 4, 1)


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
@pytest.mark.parametrize("species_of", [None, {"D": "A"}])
@pytest.mark.slow
def test_the_top_is_that_of_scoring_every_network(criterion, species_of):
    genes = messy_genes(3, "ABCD", trees=4, species_of=species_of)
    networks = list(candidates(genes.species, 2))
    losses = np.round(direct_losses(networks, genes, criterion, 0.4), 8)
    found = search(genes, reticulations=2, criterion=criterion, tau=0.4, top=40)
    order = np.argsort(losses, kind="stable")[:40]
    assert [scored.network for scored in found.best] == [networks[index] for index in order]
    assert found.ties == np.count_nonzero(losses == losses.min())
    assert "Proved" in found.verdict()


def test_thousands_of_ties_are_counted_and_the_simplest_listed():
    found = search("((A,B),((C,D),E));", reticulations=2, criterion="mdc", top=3)
    assert found.ties > 1000
    assert [len(scored.network.reticulations) for scored in found.best] == [0, 1, 1]


def test_threads_do_not_change_the_result():
    genes = drawn_genes(2, "ABCDE", 2)
    assert search(genes, reticulations=2, threads=1) == search(genes, reticulations=2, threads=3)


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
@pytest.mark.parametrize("species_of", [None, {"E": "A", "D": "B"}])
@pytest.mark.slow
def test_many_data_sets_agree_with_single_searches(criterion, species_of):
    genes = messy_genes(4, "ABCDE", trees=20, species_of=species_of)
    counts = np.random.default_rng(0).multinomial(6, genes.weights / genes.weights.sum(), 18)
    options = {"reticulations": 1, "criterion": criterion, "tau": 2.0, "species": genes.species}
    for row, optima in zip(counts, search_many(genes, counts, **options), strict=True):
        frequencies = dict(zip(genes.topologies, row, strict=True))
        alone = GeneTrees.from_frequencies(frequencies, species_of=species_of)
        found = search(alone, top=len(optima.indices), **options)
        assert (optima.score, len(optima.indices)) == (pytest.approx(found.score), found.ties)
        assert optima.networks == [scored.network for scored in found.best]
        levels = found.by_reticulations
        assert optima.by_reticulations == pytest.approx([s.score(criterion) for s in levels])
        assert [optima.candidates[i] for i in optima.best_indices] == [s.network for s in levels]


@pytest.mark.parametrize("counts", [[1], [[1, 2]], [[-1]], [[0]], [[np.nan]]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError, match="ounts"):
        search_many("((A,B),C);", counts, reticulations=0)


@pytest.mark.parametrize("exhaustive", [True, False])
def test_a_cancelled_search_has_reported_its_best_so_far(exhaustive):
    genes, reports, fractions = drawn_genes(1, "ABCDE", 2), [], []

    def stop_after_a_report(fraction):
        assert threading.current_thread() is threading.main_thread()
        fractions.append(fraction)
        if reports:
            raise Cancelled

    with pytest.raises(Cancelled):
        search(
            genes,
            reticulations=2,
            exhaustive=exhaustive,
            progress=stop_after_a_report,
            report=reports.append,
        )
    assert "Not proved" in reports[0].verdict()
    assert -reports[0].score == pytest.approx(direct_losses([reports[0].network], genes, "ncm")[0])
    assert fractions == sorted(fractions)


@pytest.mark.parametrize(
    ("species", "reticulations", "affordable"),
    [
        (5, 2, True),
        (6, 3, True),
        (7, 1, True),
        (8, 1, True),
        (6, 4, False),
        (8, 2, False),
        (12, 4, False),
    ],
)
def test_which_sizes_are_proved_by_default(species, reticulations, affordable):
    genes = messy_genes(0, "ABCDEFGHIJKL"[:species])
    assert search_effort(genes, reticulations=reticulations).affordable == affordable


def test_a_proof_that_would_take_hours_is_refused():
    genes = messy_genes(0, "ABCDEFGHI", species_of={"I": "A"})
    with pytest.raises(InputError, match="hours"):
        search(genes, reticulations=2, exhaustive=True)


@pytest.mark.parametrize(
    ("species", "reticulations", "quick"),
    [(5, 2, True), (7, 1, True), (6, 2, False), (8, 1, False)],
)
def test_which_sizes_are_ranked_unasked(species, reticulations, quick):
    genes = messy_genes(0, "ABCDEFGH"[:species])
    assert search_effort(genes, reticulations=reticulations).is_quick(1.5) == quick


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reticulations": -1}, "reticulations must"),
        ({"reticulations": 1.5}, "reticulations must"),
        ({"reticulations": 5}, "at most 12 species and 4"),
        ({"reticulations": 5, "exhaustive": True}, "limited to an hour"),
        ({"species": list("ABCDEFGHIJKLM")}, "at most 12 species"),
        ({"species": list("ABCDEFGHIJKL"), "reticulations": 4, "restarts": 10_000}, "hours"),
        ({"criterion": "mpl"}, "'ncm', 'mdc' or 'ml'"),
        ({"tau": 0}, "τ"),
        ({"tau": np.nan}, "τ"),
        ({"top": 0}, "networks to list"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
        ({"exhaustive": True, "hybrids": ["A"]}, "local search"),
        ({"hybrids": ["X"]}, "no 'X'"),
        ({"start": "((A,B),D);"}, "must have the species"),
        ({"start": "((A,(B)#H1),(#H1,C));", "reticulations": 0}, "allows at most 0"),
        ({"start": "((A,(B)#H1),(#H1,C));", "hybrids": ["A"]}, "named hybrids"),
        ({"backbone": "((A,(B)#H1),(#H1,C));"}, "binary tree"),
        ({"backbone": "(A,B,C);"}, "binary tree"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        search("((A,B),C);", **{"reticulations": 1} | options)


@pytest.mark.parametrize(
    ("quota", "most"), [("100000 100000", 1), ("150000 100000", 2), ("max 100000", 8)]
)
def test_a_container_quota_limits_the_cores(quota, most, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(threads, "_CPU_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(threads.os, "process_cpu_count", lambda: 8)
    assert threads.available_cores.__wrapped__() == most


@pytest.mark.parametrize("criterion", ["ncm", "mdc", "ml"])
def test_the_scale_of_the_weights_changes_no_ranking(criterion):
    table = {(("A", "B"), "C"): 3e-12, (("A", "C"), "B"): 1e-12}
    found = search(GeneTrees.from_frequencies(table), reticulations=0, criterion=criterion)
    assert (found.network.newick(lengths=False), found.ties) == ("((A,B),C);", 1)


def test_certain_gene_trees_make_every_network_tie():
    found = search(read_gene_trees("(A,B,C,D); (A,B);", rooted=True), reticulations=1, tau=0.3)
    assert (found.score, found.ties) == (0, found.candidates)


def test_species_may_be_text_with_commas():
    genes = "((Pan,Homo),Gorilla);"
    assert search(genes, reticulations=0, species="Pan, Homo,Gorilla,Pongo").candidates == 15
    assert (
        good_tree(genes, species="Pongo").species == candidates("Pongo,Pan,Homo,Gorilla", 0).species
    )


def test_results_show_themselves():
    genes = "((A,B),C); ((A,B),C); ((A,C),B);"
    found, scores = search(genes, reticulations=0), landscape(genes, reticulations=0)
    optima = search_many(genes, [[2, 1]], reticulations=0)[0]
    for result in (found, found.best[0], scores, scores.candidates, optima):
        assert "((A,B),C);" in list(result.to_pandas()["network"])
        assert "((A,B),C);" in result._repr_html_() and len(repr(result)) < 120
    assert search_effort(genes, reticulations=0).to_pandas()["affordable"][0]
    missing = replace(found, best=(replace(found.best[0], log_likelihood=np.nan),), criterion="mdc")
    assert "nan" not in str(missing) and "too slow" in str(missing)
