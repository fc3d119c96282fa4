import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context

import numpy as np
import pytest
from scipy.optimize import minimize

import ncmviz
from benchmarks.infer import simulated
from ncmviz.analysis.arrows import arrows
from ncmviz.analysis.records import Rival
from ncmviz.analysis.supports import clade_supports, gene_flows
from ncmviz.cli.main import main
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.inference.likelihood.search import LikelihoodSearch
from ncmviz.studies.gene_flow.blocks import blocks_of

TRUTH = ncmviz.read_network("((((A,B):1,(C)#H1:::0.75):1,(#H1,D):1):1,E);")


@cache
def genes(loci=600):
    return ncmviz.simulate(TRUTH, loci=loci, seed=1)


@cache
def result(loci=600):
    return ncmviz.infer(genes(loci), reticulations=1, bootstrap=30)


@pytest.mark.slow
def test_it_finds_a_pulse():
    found = result(2000)
    (flow,) = found.gene_flow
    assert found.network == TRUTH and (flow.donor, flow.recipient) == (["D"], ["C"])
    assert flow.gamma_interval[0] < 0.25 < flow.gamma_interval[1] < 0.4
    assert flow.support >= flow.direction_support > 0.9 and not flow.unsampled_donor
    assert [row.chosen for row in found.by_reticulations] == [False, True]
    assert found.verdict().startswith("There is gene flow: 1 reticulation (p < 0.001). There is no")
    assert found.triplet_fit.p_value > 0.05 and not found.loci_differ
    strong = [row for row in found.asymmetries if row.p_value < 0.001]
    assert strong and all(row.excess_pair == ["C", "D"] and row.explained for row in strong)


def test_too_few_reticulations_misfit_and_are_called_too_few():
    found = ncmviz.infer(genes(), reticulations=0, bootstrap=0)
    assert found.gene_flow == [] and "Allow more reticulations" in found.verdict()
    assert found.triplet_fit.p_value < 0.001 and set(found.triplet_fit.misfits[:2]) == {"C", "D"}


@pytest.mark.slow
def test_loci_that_differ_are_not_gene_flow():
    tree = ncmviz.random_dated_network(5, 0, seed=0)
    found = ncmviz.infer(simulated(tree, "two classes", 0), reticulations=1, bootstrap=0)
    assert found.network == tree and found.gene_flow == [] and found.loci_differ
    assert "The loci differ" in found.verdict() and "BIC alone would take 1" in found.verdict()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 4, 38])
def test_a_reticulation_spent_on_lengths_makes_no_second_pulse(seed):
    truth = ncmviz.random_dated_network(6, 1, gamma=0.3, seed=seed)
    found = ncmviz.infer(simulated(truth, "two classes", seed), reticulations=1, bootstrap=0)
    assert found.passed_over and found.p_value_of_more > 0.025
    assert truth in [found.network, *(rival.network for rival in found.indistinguishable)]


def test_three_species_leave_the_direction_open():
    found = ncmviz.infer(60 * "((A,B),C); (A,(B,C));" + 5 * "((A,C),B);", bootstrap=10)
    (flow,) = found.gene_flow
    assert found.indistinguishable and flow.direction_support < 0.6 and not flow.gamma_identified


@pytest.mark.slow
def test_the_intervals_ends_are_where_the_likelihood_has_fallen():
    found = result()
    (flow,), network = found.gene_flow, found.network
    major = next(edge for edge in network.gammas if edge != flow.edge)

    def fall(gamma):
        def loss(lengths):
            changed = network.with_parameters(
                lengths=dict(zip(network.lengths, lengths, strict=True)),
                gammas={flow.edge: gamma, major: 1 - gamma},
            )
            return found.fit.log_likelihood - ncmviz.common_log_likelihood(changed, genes())

        start = [1.0] * len(network.lengths)
        return minimize(loss, start, bounds=[(0, 30)] * len(start)).fun

    low, high = map(fall, flow.gamma_interval)
    assert 1.9 < low < 2.4 and low == pytest.approx(high, abs=0.03)


def test_the_loci_add_up_to_gamma():
    # With one lineage at the reticulation, that is the equation that the best γ solves.
    found = result()
    assert found.loci.probabilities.mean() == pytest.approx(found.gene_flow[0].gamma, abs=1e-4)
    trees = [genes().topologies[at] for at in genes().by_locus.topology]
    chances = dict(zip(trees, found.loci.probabilities[:, 0], strict=True))
    assert chances[((("A", "B"), ("C", "D")), "E")] > 0.5 > chances[(((("A", "B"), "C"), "D"), "E")]


def test_a_locus_counts_if_any_of_its_lineages_came_through():
    truth = "((A:1,(B:0)#H1:1::0.7):2,(#H1:0,C:1):2);"
    data = ncmviz.expected_gene_trees(truth, loci=1e4, individuals={"B": 2, "A": 2})
    found = ncmviz.infer(data, reticulations=1, bootstrap=0)
    share = np.average(found.loci.probabilities[:, 0], weights=data.weights)
    assert share == pytest.approx(1 - 0.7**2, abs=1e-3)


@pytest.mark.slow
def test_replicates_agree_with_searching_each_afresh():
    data, replicates = ncmviz.simulate(TRUTH, loci=300, seed=4).keep("ABCD"), 20
    found = ncmviz.infer(data, reticulations=1, bootstrap=replicates)
    every = [NetworkLikelihood(n, data) for n in ncmviz.candidates("ABCD", 1) if n.reticulations]
    shares = []
    for number in range(replicates):
        weights = blocks_of(data).redrawn(0, number)
        peaks = [each.climb(weights=weights) for each in every]
        best = max(peak.log_likelihood for peak in peaks)
        tied = [
            each.network_at(point)
            for each, (height, point) in zip(every, peaks, strict=True)
            if height > best - 0.01
        ]
        shares += [(network, 1 / len(tied) / replicates) for network in tied]
    (flow,) = found.gene_flow
    (naive,) = gene_flows(found.fit, {flow.edge: flow.gamma_interval}, shares)
    assert 0.2 < flow.direction_support < 0.95
    assert flow.direction_support == pytest.approx(naive.direction_support, abs=0.03)
    assert flow.alternatives[0][:3] == naive.alternatives[0][:3]


def test_supports_tell_direction_donor_and_recipient_apart():
    same, reverse, other_donor, past_half = map(
        ncmviz.read_network,
        [
            "((((A,B),(C)#H1:::0.7),(#H1,D)),E);",
            "((((A,B),(C,#H1)),(D)#H1:::0.7),E);",
            "((((A,B),(C)#H1:::0.7),D),(#H1,E));",
            "((((A,B),(C)#H1:::0.4),(#H1,D)),E);",
        ],
    )
    winners = [(same, 0.4), (reverse, 0.3), (other_donor, 0.2), (past_half, 0.1)]
    fit = ncmviz.Fit(same, 0.0, frozenset(), frozenset(), frozenset())
    (flow,) = gene_flows(fit, dict.fromkeys(arrows(same), (0, 1)), winners)
    assert (flow.support, flow.direction_support) == (0.8, 0.5)
    assert (flow.donor_support, flow.recipient_support) == (0.5, 0.7)
    assert flow.alternatives == ((["C"], ["D"], False, 0.3), (["E"], ["C"], False, 0.2))
    clades = {"".join(row.clade): row[1:4] for row in clade_supports(same, winners)}
    assert clades["AB"] == (1, None, None) and clades["ABC"] == (0.9, ["C", "D"], 0.1)


def test_an_arrow_forward_in_time_needs_an_unsampled_donor():
    level, forward = "(((A,(B)#H1:::0.8),(C,#H1)),D);", "((((A,(B)#H1:::0.8),C),#H1),D);"
    found = [arrows(ncmviz.read_network(text)).values() for text in (level, forward)]
    assert [arrow.unsampled_donor for (arrow,) in found] == [False, True]


def test_so_does_one_of_two_arrows_that_cannot_both_be_level():
    # One joins the old end of A's edge to the young end of C's, and the other the reverse.
    network = ncmviz.read_network("(((((A)#H1:::0.8,#H2),B),(((C)#H2:::0.8,#H1),D)),E);")
    assert sorted(arrow.unsampled_donor for arrow in arrows(network).values()) == [False, True]


def test_no_bootstrap_skips_only_the_supports():
    full, bare = result(), ncmviz.infer(genes(), reticulations=1, bootstrap=0)
    assert bare.gene_flow[0].support is None and {row.support for row in bare.clades} == {None}
    assert bare.gene_flow[0][:4] == full.gene_flow[0][:4]
    for name in [
        "verdict",
        "network",
        "by_reticulations",
        "triplet_fit",
        "asymmetries",
        "loci",
        "criteria",
    ]:
        assert bare.to_dict()[name] == full.to_dict()[name]


def dask_executor():
    from distributed import Client

    return Client(n_workers=2, processes=False, dashboard_address=None)


@pytest.mark.parametrize(
    "workers",
    [
        lambda: ThreadPoolExecutor(1),
        pytest.param(lambda: ProcessPoolExecutor(2, get_context("spawn")), marks=pytest.mark.slow),
        pytest.param(dask_executor, marks=pytest.mark.slow),
    ],
)
def test_the_executor_changes_nothing(workers):
    with workers() as pool:
        executor = pool.get_executor() if hasattr(pool, "get_executor") else pool
        found = ncmviz.infer(genes(), reticulations=1, bootstrap=30, executor=executor)
    assert found.to_dict() == result().to_dict()


@pytest.mark.slow
def test_many_individuals_keep_their_loci():
    truth = "((A:1,(B:0.5)#H1:1::0.7):2,(#H1:0,C:1):2);"
    data = ncmviz.simulate(truth, loci=150, seed=0, individuals=3)
    found = ncmviz.infer(data, reticulations=1, bootstrap=10)
    assert found.network == ncmviz.read_network(truth)
    assert found.loci.names == list(data.by_locus.names)


@pytest.mark.slow
@pytest.mark.parametrize("individuals", [1, 2])
def test_data_too_large_to_fit_are_cut_to_whole_loci(individuals, monkeypatch):
    monkeypatch.setattr("ncmviz.inference.likelihood.search.MAX_CLIMBING_TOPOLOGIES", 10)
    monkeypatch.setattr(LikelihoodSearch, "_larger_fitters", lambda _: iter(()))
    monkeypatch.setattr("ncmviz.studies.gene_flow.contenders._MAX_TREES", 300)
    truth = ncmviz.random_dated_network(6 - 2 * (individuals - 1), 1, gamma=0.4, seed=0)
    data = ncmviz.simulate(truth, loci=600, seed=0, individuals=individuals)
    found = ncmviz.infer(data, reticulations=individuals - 1, bootstrap=5)
    assert found.subsample.startswith("300 loci") and found.blocks == 600
    assert len(found.loci.names) == 300 and set(found.loci.names) < set(data.by_locus.names)


@pytest.mark.slow
def test_progress_rises_and_can_cancel():
    fractions = []

    def stop_late(fraction):
        fractions.append(fraction)
        if fraction > 0.9:
            raise ncmviz.Cancelled

    with pytest.raises(ncmviz.Cancelled):
        ncmviz.infer(genes(), reticulations=1, progress=stop_late)
    assert min(np.diff(fractions)) > -0.05


@pytest.mark.slow
def test_the_command_prints_words_or_json(tmp_path, capsys):
    path = tmp_path / "genes.nwk"
    path.write_text("\n".join(genes().to_pandas()["gene_tree"]))
    command = ["infer", str(path), "--reticulations", "1", "--bootstrap", "5"]
    assert main(command) == 0 and "D → C: γ = 0." in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    (flow,) = printed["gene_flow"]
    assert ncmviz.read_network(printed["network"]) == TRUTH and flow["donor"] == ["D"]
    assert (
        flow["gamma_interval"][0] < flow["gamma"] and flow["support"] >= flow["direction_support"]
    )


@pytest.mark.parametrize("text", ["((A,B),C);", "[&R] (A,B,C,D);", "(A,B); (B,C); (C,D);"])
@pytest.mark.slow
def test_data_that_say_next_to_nothing_give_a_tree(text):
    found = ncmviz.infer(text, bootstrap=3)
    assert found.gene_flow == [] and "too few loci to test" in str(found)
    json.dumps(found.to_dict(), allow_nan=False)
    many = replace(found, blocks=6, p_value_of_more=0.048)
    assert "no evidence of gene flow (p = 0.048, above the test's level of 0.025)" in str(many)
    assert "(p = 0.2)." in replace(many, p_value_of_more=0.2).verdict()
    for behind in (1.0, 26.0):
        rivals = [Rival(found.network, behind, None, "")]
        assert ("two classes" in str(replace(found, indistinguishable=rivals))) == (behind > 2)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("(A,B);", {}, "3 to 12 species, not 2"),
        ("(" * 12 + "A," + "),".join("BCDEFGHIJKLM") + ");", {}, "not 13"),
        ("((A,B),C);", {"reticulations": 5}, "0 to 4"),
        ("((A,B),C);", {"bootstrap": -1}, "replicates"),
        ("((A,B),C);", {"block": 0}, "block"),
        ("((A,B),C);", {"executor": 4}, "concurrent.futures"),
    ],
)
def test_bad_input_is_refused(text, options, words):
    with pytest.raises(ncmviz.InputError, match=words):
        ncmviz.infer(text, **options)
