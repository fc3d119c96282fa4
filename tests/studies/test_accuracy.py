import csv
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
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.errors import InputError
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.exports.tables import accuracy_csv
from ncmviz.figures.plots.accuracy import accuracy_columns
from ncmviz.formats.networks import parse_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.phylo.properties import distance
from ncmviz.progress import Cancelled
from ncmviz.studies.accuracy.designs import paper_experiments
from ncmviz.studies.accuracy.run import accuracy, run_experiments
from ncmviz.studies.limits.infinite_data import infinite_data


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


def test_a_panel_does_not_depend_on_its_company_or_its_executor():
    experiments = paper_experiments(scenarios=["I", "III"], loci=[10, 50], replicates=3)
    with ThreadPoolExecutor(3) as executor:
        together = run_experiments(experiments, executor=executor)
    alone = [run_experiments([experiment])[0] for experiment in experiments]
    assert accuracy_csv(together) == accuracy_csv(alone)
    other_seed = paper_experiments(scenarios=["I", "III"], loci=[10, 50], replicates=3, seed=1)
    assert accuracy_csv(run_experiments(other_seed)) != accuracy_csv(alone)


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
    [["--scenarios", "V"], ["--settings", "3"], ["--workers", "0"], ["--tau", "0"], ["--seed=-1"]],
)
def test_the_command_refuses_before_it_makes_anything(words, tmp_path, capsys):
    assert main(["study", *words, "--out", str(tmp_path / "out")]) == 2
    assert capsys.readouterr().err.startswith("ncmviz: ")
    assert not (tmp_path / "out").exists()


def test_the_command_refuses_a_file_as_its_folder(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["study", "--out", str(tmp_path / "file")]) == 2
    assert "Cannot write" in capsys.readouterr().err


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
        parent = psutil.Process(study.pid)
        while max((child.cpu_times().user for child in parent.children()), default=0) < 4:
            assert study.poll() is None
            time.sleep(0.1)
        os.killpg(study.pid, signal.SIGINT)
        out, err = study.communicate(timeout=120)
    assert study.returncode == 130
    assert "Stopped early" in err and "Traceback" not in err
    assert "Scenario I, every t = 1" in out
    assert len((tmp_path / "accuracy.csv").read_text().splitlines()) > 14
