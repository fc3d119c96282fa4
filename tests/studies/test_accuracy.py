import csv
import errno
import io
import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from ncmviz.cli.main import main
from ncmviz.coalescent.criteria import ALL_CRITERIA
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.errors import InputError
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.exports.tables import accuracy_csv
from ncmviz.figures.plots.accuracy import accuracy_columns
from ncmviz.formats.networks import parse_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.search import search
from ncmviz.phylo.properties import distance
from ncmviz.progress import Cancelled
from ncmviz.studies.accuracy.designs import dated_experiments, paper_experiments
from ncmviz.studies.accuracy.run import accuracy, run_experiments
from ncmviz.studies.limits.infinite_data import infinite_data


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "t", "truth_score", "best_score", "figure"),
    [
        ("I", 1, -1.971547, -1.971547, None),
        ("I", 2, -1.497533, -1.495582, "4a"),
        ("II", 1, -3.893586, -3.843313, "4b"),
        ("II", 2, -3.093966, -2.884939, "4b"),
        ("III", 1, -3.112295, -3.112295, None),
        ("III", 2, -2.486263, -2.412712, "4c"),
        ("IV", 1, -4.223447, -4.223447, None),
        ("IV", 2, -3.185213, -3.185213, None),
    ],
)
def test_the_eight_cases_with_infinite_data(name, t, truth_score, best_score, figure):
    limit = infinite_data(scenario(name, times=[t] * 4))
    assert limit.truth_scores["ncm"] == pytest.approx(truth_score, abs=1e-6)
    assert limit.optima["ncm"].score == pytest.approx(best_score, abs=1e-6)
    assert (paper_network(figure) if figure else scenario(name)) in limit.winners("ncm")
    assert limit.truth_wins("ncm") == (figure is None)
    assert limit.winners("mdc") == [scenario(name)]


def test_ncm_wins_on_its_own_prior_and_rewards_reticulations_on_a_tree():
    assert infinite_data(scenario("III"), mechanism="prior", tau=0.5).truth_wins("ncm")
    limit = infinite_data("(((A,B):0.3,C):0.3,D);", reticulations=2)
    assert limit.optima["ncm"].score == pytest.approx(-2.4979, abs=1e-4)
    assert limit.truth_scores["ncm"] == pytest.approx(-2.5518, abs=1e-4)
    with pytest.raises(InputError, match="Simulate"):
        infinite_data(scenario("I"), mechanism="uniform")


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"mechanism": "uniform", "individuals": {"B": 2}}])
def test_the_study_equals_scoring_every_candidate_and_averaging_ties(options):
    truth, networks = scenario("I"), list(candidates("ABCD", 1))
    result = accuracy(truth, loci=[3, 40], replicates=12, tau=2.0, **options)
    most_ties = 0
    for place, loci in enumerate((3, 40)):
        data_sets = [result.experiment.data_set(loci, number) for number in range(12)]
        losses = {
            "ncm": [-log_likelihoods(networks, genes, tau=2.0) for genes in data_sets],
            "mdc": [mdc_costs(networks, genes) for genes in data_sets],
        }
        for criterion, rows in losses.items():
            optima = [[networks[i] for i in np.flatnonzero(r < r.min() + 1e-8)] for r in rows]
            errors = [np.mean([distance(found, truth) for found in tied]) for tied in optima]
            assert result.mean(criterion)[place] == pytest.approx(np.mean(errors))
            spread = np.std(errors, ddof=1) / math.sqrt(12)
            assert result.standard_error(criterion)[place] == pytest.approx(spread)
            wrong = result.wrong_networks(criterion, loci, top=243)
            assert sum(w.share for w in wrong) == pytest.approx(
                1 - result.correct(criterion)[place]
            )
            for found in wrong:
                shares = [(found.network in tied) / len(tied) for tied in optima]
                assert found.share == pytest.approx(np.mean(shares))
                assert found.replicate == np.flatnonzero(shares)[0]
            most_ties = max(most_ties, *map(len, optima))
    assert most_ties > 1


def test_reversals_are_told_from_other_errors():
    result = accuracy(scenario("I", times=[2] * 4), loci=[5, 2000], replicates=20)
    for loci in (2000, math.inf):
        wrong = result.wrong_networks("ncm", loci)
        assert paper_network("4a") in [found.network for found in wrong]
        assert [(found.reversals, found.same_displayed_trees) for found in wrong] == [(1, True)] * 2
    assert result.wrong_networks("mdc", 2000) == []
    assert any(not found.reversals for found in result.wrong_networks("mdc", 5))
    columns = accuracy_columns(result, "ncm")
    assert columns["label"] == ["5", "2k", "∞"]
    assert list(columns["mean"]) == [*result.mean("ncm"), 4]
    assert "mere reversal" in columns["error"][-1]


@pytest.mark.slow
def test_a_panel_does_not_depend_on_its_company_or_its_executor():
    experiments = paper_experiments(scenarios=["I", "III"], loci=[10, 50], replicates=3)
    with ThreadPoolExecutor(3) as executor:
        together = run_experiments(experiments, executor=executor)
    alone = [run_experiments([experiment])[0] for experiment in experiments]
    assert accuracy_csv(together) == accuracy_csv(alone)
    other_seed = paper_experiments(scenarios=["I", "III"], loci=[10, 50], replicates=3, seed=1)
    assert accuracy_csv(run_experiments(other_seed)) != accuracy_csv(alone)


@pytest.mark.parametrize(
    ("truth", "ncm", "mdc"),
    [
        (scenario("I", times=[2] * 4), "is misled", "finds the truth"),
        ("((A:1,(B:1)#H1:0):1,(#H1:0,C:1):1);", *["ties the truth with 2 reversals"] * 2),
        ("((A,B):0,C);", *["ties the truth with 2 other networks"] * 2),
    ],
)
def test_a_tie_in_the_limit_is_called_one(truth, ncm, mdc):
    result = accuracy(truth, loci=1, replicates=1)
    assert (result.limit_verdict("ncm"), result.limit_verdict("mdc")) == (ncm, mdc)


@pytest.mark.slow
def test_each_random_network_is_judged_by_a_search_of_its_own_data():
    (experiment,) = dated_experiments(species=4, gammas=0.1, mechanisms="lengths", replicates=5)
    (result,) = run_experiments([experiment])
    truths = [experiment.truth_of(number) for number in range(5)]
    assert len({truth.key for truth in truths}) == 5 and not result.limit
    assert {round(gamma, 9) for truth in truths for gamma in truth.gammas.values()} == {0.1, 0.9}
    options = {"ncm-fit": {"prior_mean": "fit"}} | {c: {"criterion": c} for c in ALL_CRITERIA}
    table = list(csv.DictReader(io.StringIO(accuracy_csv(result))))
    for criterion, chosen in options.items():
        winners = []
        for number in range(5):
            found = search(experiment.data_set(1000, number), reticulations=1, top=50, **chosen)
            winners.append([scored.network for scored in found.best[: found.ties]])
        pairs = list(zip(truths, winners, strict=True))
        assert result.found(criterion)[0] == np.mean([truth in tied for truth, tied in pairs])
        errors = [np.mean([distance(one, truth) for one in tied]) for truth, tied in pairs]
        assert result.mean(criterion)[0] == pytest.approx(np.mean(errors))
        wrong = {(w.replicate, w.network) for w in result.wrong_networks(criterion, 1000, top=99)}
        assert wrong == {(n, w) for n, tied in enumerate(winners) for w in tied if w != truths[n]}
        rows = [row for row in table if row["criterion"] == criterion]
        assert [row["truth"] for row in rows] == list(map(str, truths))
        assert all(parse_network(r["network"]) in w for r, w in zip(rows, winners, strict=True))


@pytest.mark.slow
def test_the_fitted_prior_and_ml_undo_a_reversal():
    truth = scenario("I", times=[3] * 4)
    result = accuracy(truth, loci=5000, replicates=2, criteria="ncm, ncm-fit, ml")
    found = dict(zip(*result.to_pandas()[["criterion", "found"]].T.values, strict=True))
    assert found == {"ncm": 0, "ncm-fit": 1, "ml": 1}


def test_weak_gene_flow_keeps_the_papers_times():
    for experiment in paper_experiments(gammas=0.1):
        truth = scenario(experiment.scenario, times=[experiment.setting] * 4)
        assert experiment.truth == truth and experiment.truth.lengths == truth.lengths
        assert sorted(experiment.truth.gammas.values()) == sorted(
            [0.1, 0.9] * len(truth.reticulations)
        )
    titles = [
        e.title for e in paper_experiments(mechanisms="common,uniform,lengths,prior", settings=1)
    ]
    assert len(set(titles)) == len(titles)


def test_results_fill_in_and_can_be_cancelled():
    sizes, fractions = [], []

    def progress(fraction):
        fractions.append(fraction)
        if len(sizes) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        accuracy(scenario("I"), report=lambda r: sizes.append(len(r.replicates)), progress=progress)
    assert 0 < sizes[0] < sizes[1] < 100
    assert fractions == sorted(fractions) and 0 < fractions[-1] < 1


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        (scenario("I"), {"replicates": 0}, "replicates"),
        (scenario("I"), {"loci": []}, "sample sizes"),
        (scenario("I"), {"loci": [10**7]}, "100,000"),
        (scenario("I"), {"mechanism": "other"}, "mechanism"),
        ("((A,B),C);", {}, "length"),
        ("(((((((((A,B),C),D),E),F),G),H),I),J);", {"mechanism": "prior"}, "fewer species"),
    ],
)
def test_bad_studies_are_refused(truth, options, message):
    with pytest.raises(InputError, match=message):
        accuracy(truth, **options)


@pytest.mark.slow
def test_the_command_writes_the_same_with_any_number_of_workers(tmp_path, capsys):
    words = ["study", "--scenarios", "I", "--replicates", "12", "--loci", "10,100"]
    assert main([*words, "--workers", "2", "--out", str(tmp_path)]) == 0
    assert "Scenario I, each t from U(0, 4)" in capsys.readouterr().out
    text = (tmp_path / "accuracy.csv").read_text()
    here = run_experiments(paper_experiments(scenarios=["I"], replicates=12, loci=[10, 100]))
    assert text == accuracy_csv(here)
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) == 4 * 12 * 2 * 2
    for row in (row for row in rows if row["ties"] == "1"):
        assert distance(parse_network(row["network"]), scenario("I")) == float(row["distance"])
    page = (tmp_path / "accuracy.html").read_text()
    assert "Scenario I, every t = 2" in page and '<script src="http' not in page


@pytest.mark.parametrize(
    "words",
    [
        ["--scenarios", "V"],
        ["--settings", "3"],
        ["--workers", "0"],
        ["--tau", "0"],
        ["--seed=-1"],
        ["--prior-mean=0"],
        ["--criteria=ncm,map"],
        ["--gammas=1"],
        ["--gammas=0.1", "--mechanisms=uniform"],
        ["--pulses=1"],
        ["--random=5", "--scenarios=I"],
        ["--random=2"],
    ],
)
def test_the_command_refuses_before_it_makes_anything(words, tmp_path, capsys):
    assert main(["study", *words, "--out", str(tmp_path / "out")]) == 2
    assert capsys.readouterr().err.startswith("ncmviz: ")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_command_studies_random_networks(tmp_path, capsys):
    words = ["--random=4", "--gammas=0.3", "--replicates=3", "--workers=1", f"--out={tmp_path}"]
    assert main(["study", *words]) == 0
    results = run_experiments(dated_experiments(species=4, gammas=0.3, replicates=3))
    assert (tmp_path / "accuracy.csv").read_text() == accuracy_csv(results)
    *_, header, _, last = capsys.readouterr().out.splitlines()
    assert header.split() == ["NCM", "MDC", "NCM-fit", "ML", "of"]
    counts = [round(3 * found) for found in results[-1].to_pandas()["found"]]
    assert last.split()[-5:] == [*map(str, counts), "3"]


@pytest.mark.slow
def test_a_full_disk_keeps_the_old_results_and_names_the_file(tmp_path, capsys, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "accuracy.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    words = ["--scenarios=I", "--replicates=1", "--loci=10", "--workers=1", f"--out={tmp_path}"]
    assert main(["study", *words]) == 2
    out, err = capsys.readouterr()
    assert "accuracy.csv': No space left" in err and "Scenario I, every t = 1" in out
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_command_refuses_a_file_as_its_folder(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["study", "--out", str(tmp_path / "file")]) == 2
    assert "Cannot write" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_keeps_the_finished_replicates(tmp_path):
    words = ["study", "--scenarios=I", "--replicates=10000", "--workers=1", f"--out={tmp_path}"]
    with subprocess.Popen(
        [sys.executable, "-m", "ncmviz", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as study:
        try:
            parent = psutil.Process(study.pid)
            while max((child.cpu_times().user for child in parent.children()), default=0) < 4:
                assert study.poll() is None
                time.sleep(0.1)
            os.killpg(study.pid, signal.SIGINT)
            out, err = study.communicate(timeout=120)
        finally:
            if study.poll() is None:
                os.killpg(study.pid, signal.SIGKILL)
    assert study.returncode == 130
    assert "Stopped early" in err and "Traceback" not in err
    assert "Scenario I, every t = 1" in out
    assert len((tmp_path / "accuracy.csv").read_text().splitlines()) > 14
