"""Thresholds, simulations, the bridge to parsimony, the figures and the command."""

import json
import math
import subprocess
import sys
from itertools import combinations, pairwise, product
from xml.etree import ElementTree

import numpy as np
import pytest
from bokeh.core.validation import check_integrity
from bokeh.models import ColumnDataSource, VSpan
from scipy import stats

from ncmviz.cli.main import main
from ncmviz.errors import InputError
from ncmviz.figures.drawings.partition import partition_svg
from ncmviz.figures.plots.heterotachy import heterotachy_plot
from ncmviz.figures.plots.site_patterns import site_pattern_plot
from ncmviz.heterotachy.accuracy import heterotachy_accuracy, heterotachy_figure, simulate_counts
from ncmviz.heterotachy.design import PARTITIONS, HeterotachyDesign
from ncmviz.heterotachy.infinite_sites import (
    count_verdicts,
    heterotachy_thresholds,
    infinite_sites,
    informative_frequencies,
)
from ncmviz.heterotachy.methods import METHODS
from ncmviz.heterotachy.site_scores import site_pattern_scores
from ncmviz.progress import Cancelled
from tests.support.naive_sites import at_examples, site_probabilities

PAIRS = ["+".join(pair) for pair in combinations(PARTITIONS, 2)]
THRESHOLDS = dict.fromkeys(["AC+BD", "AD+BC"], (0.224, 0.282)) | dict.fromkeys(
    ["AC+AD", "AC+BC", "AD+BD", "BC+BD"], (0.120, 0.065)
)


@pytest.mark.parametrize("pair", PAIRS)
def test_thresholds_of_every_pair(pair):
    assert heterotachy_thresholds(pair) == pytest.approx(THRESHOLDS.get(pair, (0, 0)), abs=6e-4)


def test_the_papers_count():
    tally = count_verdicts(map(heterotachy_thresholds, PAIRS))
    assert tally == "both do well in 9, parsimony ahead in 2, likelihood ahead in 4"


def test_all_six_partitions_tie_below_likelihoods_threshold():
    assert heterotachy_thresholds("all") == pytest.approx((0, 0.0085), abs=1e-4)
    assert len(infinite_sites("all", 0.005).winners["likelihood"]) == 3


def test_one_partition_is_the_felsenstein_zone():
    parsimony, likelihood = heterotachy_thresholds("AC")
    assert likelihood == 0
    for inner, true_pattern_leads in ((parsimony - 1e-4, False), (parsimony + 1e-4, True)):
        naive = site_probabilities([0.75, 0.05, 0.75, 0.05, inner])
        assert (naive[0, 0, 1, 1] > naive[0, 1, 0, 1]) == true_pattern_leads


@pytest.mark.parametrize("pair", ["AC+BD", "AC+AD"])
def test_the_mixture_is_consistent_where_the_others_are_not(pair):
    winners = infinite_sites(pair, 0.01, methods=list(METHODS)).winners
    assert winners["mixture"] == winners["known"] == ("AB|CD",)
    assert "AB|CD" not in winners["parsimony"] + winners["likelihood"]


def test_informative_frequencies_under_k2p_pool_transitions_and_transversions():
    design = HeterotachyDesign("AD", model="k2p+g")
    by_class = dict(zip(design.classes.examples, design.frequencies(0.2)[0], strict=True))
    expected = [
        by_class[pattern] + by_class[pattern.replace("G", "C")]
        for pattern in ("AAGG", "AGAG", "AGGA")
    ]
    assert informative_frequencies(design, np.array([0.2]))[0, 0] == pytest.approx(expected)


def test_posterior_weights_give_no_probabilities():
    first, second = map(site_probabilities, HeterotachyDesign("AC+BD").lengths(0.1))
    total = infinite_sites("AC+BD", 0.1).posterior_weighted_total
    assert total == pytest.approx(((first**2 + second**2) / (first + second)).sum())
    assert total > 1.4
    assert infinite_sites("AC", 0.1).posterior_weighted_total == pytest.approx(1)


def test_partitions_have_fixed_sizes_and_the_expected_patterns():
    design = HeterotachyDesign("AB+AC+CD", proportions=[1, 2, 4])
    counts = simulate_counts(design, 0.2, sites=1000, replicates=500, seed=3)
    assert (counts.sum(axis=2) == [143, 286, 571]).all()
    for seen, chances in zip(
        counts.sum(axis=0), design.probabilities(design.lengths(0.2)), strict=True
    ):
        assert stats.chisquare(seen, chances * seen.sum()).pvalue > 0.001


@pytest.mark.slow
def test_figure_4():
    (result,) = heterotachy_figure(4, inner=[0.1, 0.25, 0.35], replicates=20)
    assert result.correct["parsimony"] == pytest.approx([0, 0.96, 1], abs=0.12)
    assert list(result.correct["likelihood"]) == [0, 0, 1]
    assert list(result.correct["mixture"]) == list(result.correct["known"]) == [1, 1, 1]


def test_figure_3_has_both_models_on_12000_sites():
    panels = heterotachy_figure(3, inner=0.1, replicates=5)
    assert [(p.design.model, p.sites) for p in panels] == [("jc", 12_000), ("k2p+g", 12_000)]
    assert all(p.correct["parsimony"] == p.correct["likelihood"] == 1 for p in panels)


@pytest.mark.parametrize("model", ["jc", "k2p+g"])
def test_identical_sequences_tie_three_ways(model):
    design = HeterotachyDesign(long=0, short=0, model=model)
    result = heterotachy_accuracy(design, inner=0, replicates=3, methods=list(METHODS))
    assert np.concatenate([*result.correct.values()]) == pytest.approx([1 / 3] * 4)


@pytest.mark.parametrize("model", ["jc", "k2p+g"])
@pytest.mark.parametrize(("long", "short", "sites"), [(3, 0, 2), (3, 3, 50), (1e-6, 0, 10**7)])
@pytest.mark.slow
def test_extreme_designs_give_fractions(model, long, short, sites):
    design = HeterotachyDesign(long=long, short=short, model=model)
    result = heterotachy_accuracy(
        design, inner=[0, 3], sites=sites, replicates=2, methods=list(METHODS)
    )
    assert all(((found >= 0) & (found <= 1)).all() for found in result.correct.values())


def test_data_depend_on_the_seed_but_not_on_the_other_points_or_methods():
    def at_the_threshold(**options):
        return heterotachy_accuracy(replicates=300, **options).correct["parsimony"][-1]

    alone = at_the_threshold(inner=0.224, methods="parsimony")
    assert alone == at_the_threshold(inner=[0.1, 0.224], methods="known,parsimony")
    assert alone != at_the_threshold(inner=0.224, methods="parsimony", seed=1)
    assert alone == pytest.approx(0.5, abs=0.1)


def test_bands_are_wilson_intervals():
    result = heterotachy_accuracy(inner=[0.1, 0.28, 0.4], replicates=50)
    for fraction, *band in zip(
        result.correct["likelihood"], *result.band("likelihood"), strict=True
    ):
        expected = stats.binomtest(round(fraction * 50), 50).proportion_ci(method="wilson")
        assert band == pytest.approx(list(expected))


def test_progress_rises_and_cancels():
    seen = []
    heterotachy_figure(4, inner=[0.1, 0.2], replicates=5, progress=seen.append)
    assert seen[0] == 0 and seen[-1] == 1
    assert all(0 <= later - earlier < 0.2 for earlier, later in pairwise(seen))

    def cancel(fraction):
        if fraction > 0.01:
            raise Cancelled

    with pytest.raises(Cancelled):
        heterotachy_figure(4, progress=cancel)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HeterotachyDesign("AC+XY"), "not 'XY'"),
        (lambda: HeterotachyDesign("AC+ca"), "twice"),
        (lambda: HeterotachyDesign([]), "at least one"),
        (lambda: HeterotachyDesign(long=math.nan), "not nan"),
        (lambda: HeterotachyDesign(short=1), "must not exceed"),
        (lambda: HeterotachyDesign(proportions=[1]), "2, not 1"),
        (lambda: HeterotachyDesign(proportions=[1, 0]), "positive"),
        (lambda: HeterotachyDesign(model="gtr"), "not 'gtr'"),
        (lambda: heterotachy_accuracy(inner=[-1]), "not -1"),
        (lambda: heterotachy_accuracy(inner=[]), "1 to 100"),
        (lambda: heterotachy_accuracy(sites=10**9), "10,000,000"),
        (lambda: heterotachy_accuracy(replicates=2.5), "whole number"),
        (lambda: heterotachy_accuracy(seed=-1), "seed"),
        (lambda: heterotachy_accuracy(methods="bayes"), "not 'bayes'"),
        (lambda: heterotachy_figure(5), "not 5"),
        (lambda: site_pattern_scores(tau=0), "τ"),
        (lambda: heterotachy_plot([]), "nothing to plot"),
        (lambda: partition_svg("AC+BD"), "one partition"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def as_sites(patterns):
    return [pattern.translate(str.maketrans("xyzw", "AGCT")) for pattern in patterns]


@pytest.mark.slow
def test_maximising_each_sites_lengths_is_parsimony():
    scores = site_pattern_scores()
    assert scores.maximised == pytest.approx(0.25 ** (scores.changes + 1))
    grid = product([0, 0.5, 50], repeat=5)
    best = np.max([site_probabilities(lengths, tree=1) for lengths in grid], axis=0)
    assert scores.maximised[:, 1] == pytest.approx(at_examples(best, as_sites(scores.patterns)))


@pytest.mark.slow
@pytest.mark.parametrize(("tau", "prior_mean"), [(math.inf, 1), (0.5, 1), (0.5, 0.3)])
def test_integrating_them_is_the_mean_over_the_prior(tau, prior_mean):
    scores = site_pattern_scores(tau=tau, prior_mean=prior_mean)
    prior = stats.truncexpon(min(tau / prior_mean, 50), scale=prior_mean)
    draws = prior.ppf(stats.qmc.Sobol(5, seed=1).random(1024))
    mean = np.mean([site_probabilities(lengths, tree=2) for lengths in draws], axis=0)
    expected = at_examples(mean, as_sites(scores.patterns))
    assert scores.integrated[:, 2] == pytest.approx(expected, rel=0.01)


def test_three_sites_part_integration_from_parsimony():
    scores = site_pattern_scores()
    rows = scores.smallest_conflict()
    assert [scores.patterns[row] for row in rows] == ["xxyy", "xyxz", "xyxz"]
    assert list(scores.changes[rows].sum(axis=0)) == [5, 6, 6]
    assert scores.integrated[rows].prod(axis=0).argmax() == 1
    assert site_pattern_scores(tau=1e-300).smallest_conflict() is None


def test_accuracy_plot_shows_the_results_and_thresholds():
    result = heterotachy_accuracy(replicates=5)
    layout = heterotachy_plot(result)
    assert not check_integrity(layout.references()).error
    shown = layout.select_one({"name": "Likelihood"}).data_source.data
    assert list(shown["f"]) == list(result.correct["likelihood"])
    spans = [r for r in layout.children[1].children[0].renderers if isinstance(r.glyph, VSpan)]
    assert [span.data_source.data["x"][0] for span in spans] == list(result.thresholds)


@pytest.mark.slow
def test_figure_1_is_grouped_by_verdict():
    layout = heterotachy_plot(heterotachy_figure(1, inner=0.1, replicates=1))
    titles = [plot.title.text for row in layout.children[1:] for plot in row.children]
    assert [title.split()[1] for title in titles] == (
        ["both"] * 9 + ["parsimony"] * 2 + ["likelihood"] * 4
    )


def test_pattern_plot_has_each_partition_and_their_mixture():
    layout = site_pattern_plot(HeterotachyDesign("AC+BD", proportions=[3, 1]), inner=0.2)
    assert not check_integrity(layout.references()).error
    marks = layout.select_one({"type": ColumnDataSource, "name": "marks"}).data
    first, second = (
        12 * site_probabilities(lengths)[0, 1, 0, 1]
        for lengths in ([0.75, 0.05, 0.75, 0.05, 0.2], [0.05, 0.75, 0.05, 0.75, 0.2])
    )
    assert marks["xyxy"] == pytest.approx([first, second, 0.75 * first + 0.25 * second])


def test_each_partition_has_its_own_picture():
    drawings = [ElementTree.fromstring(partition_svg(pair)) for pair in PARTITIONS]
    assert len({tuple(child.get("d") for child in drawing) for drawing in drawings}) == 6


def test_command_gives_thresholds(capsys):
    assert main(["heterotachy", "--partitions", "AC+AD", "--thresholds", "--json"]) == 0
    expected = {"parsimony": 0.120, "likelihood": 0.065}
    assert json.loads(capsys.readouterr().out) == pytest.approx(expected, abs=0.001)
    assert main(["heterotachy", "--figure", "1", "--thresholds"]) == 0
    assert capsys.readouterr().out.count("likelihood ahead") == 4


def test_command_simulates_and_plots(capsys, tmp_path):
    words = ["heterotachy", "--inner", "0.1,0.4", "--replicates", "10", "--long", "0.7"]
    assert main([*words, "--json", "--plot", str(tmp_path / "plot.html")]) == 0
    (panel,) = json.loads(capsys.readouterr().out)["panels"]
    assert (panel["long"], panel["correct"]["likelihood"]) == (0.7, [0, 1])
    assert "Fraction of correct trees" in (tmp_path / "plot.html").read_text(encoding="utf-8")
    assert main(words) == 0
    assert capsys.readouterr().out.splitlines()[3].split() == ["0.4", "1.000", "1.000"]


@pytest.mark.parametrize(
    "words",
    ["--partitions AX", "--figure 1 --long 1", "--thresholds --sites 5", "--plot missing/a.html"],
)
def test_command_refuses_bad_input(words, capsys):
    assert main(["heterotachy", *words.split()]) == 2
    assert capsys.readouterr().err.startswith("ncmviz: ")


def test_importing_the_lab_loads_no_heavy_library():
    code = (
        "import sys, ncmviz.heterotachy.accuracy, ncmviz.figures.plots.site_patterns;"
        "print({'numba', 'scipy', 'bokeh'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
