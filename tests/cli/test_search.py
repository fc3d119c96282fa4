import json
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from ncmviz.cli.commands import search as command
from ncmviz.cli.main import main
from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.inference import planning, results

GENES = str(Path(__file__).parents[2] / "benchmarks" / "workloads" / "search1" / "genes.nwk")


def test_json_has_the_proof_and_both_scores(capsys):
    words = ["--reticulations", "1", "--criterion", "mdc", "--tau", "2", "--top", "3", "--json"]
    assert main(["search", GENES, *words]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["exhaustive"], found["candidates"], len(found["best"])) == (True, 243, 3)
    assert found["best"][0]["mdc_cost"] == 440
    for row in found["best"]:
        assert row["log_likelihood"] == pytest.approx(log_likelihood(row["network"], GENES, tau=2))
        assert row["mdc_cost"] == mdc_cost(row["network"], GENES)


def test_local_options_reach_the_search(capsys):
    words = ["--backbone", "((A,B),(C,D));", "--hybrids", "A,D", "--restarts", "1", "--top", "1"]
    assert main(["search", GENES, "--reticulations", "1", *words]) == 0
    verdict, _, row = capsys.readouterr().out.splitlines()
    assert "Not proved" in verdict
    assert "(A)#H1" in row or "(D)#H1" in row


def test_a_local_search_counts_its_climbs_and_tells_of_a_long_wait(capsys, monkeypatch):
    words = ["search", GENES, "--reticulations", "1", "--local", "--restarts", "3", "--json"]
    assert main(words) == 0
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert 1 <= found["climbs_agreeing"] <= found["climbs"] == 4 and "take" not in printed.err
    monkeypatch.setattr(planning, "SECONDS_TO_BUILD", 2.0)
    assert main(words) == 0
    assert "minutes on one core" in capsys.readouterr().err


def test_an_idle_reticulation_is_pointed_out(capsys):
    assert main(["search", "(((A,B),C),D);", "--reticulations", "1"]) == 0
    assert "no displayed tree" in capsys.readouterr().err


def test_ctrl_c_prints_the_best_so_far(capsys, monkeypatch):
    @contextmanager
    def interrupting(label):
        yield lambda fraction: fraction > 0.5 and signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(command, "progress_bar", interrupting)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert main(["search", GENES, "--reticulations", "2", "--json"]) == 130
    finally:
        signal.signal(signal.SIGINT, handler)
    printed = capsys.readouterr()
    assert "best so far" in printed.err
    found = json.loads(printed.out)
    assert (found["exhaustive"], len(found["best"])) == (False, 10)


def test_a_search_by_mdc_is_not_held_up_by_ncm(capsys, monkeypatch):
    monkeypatch.setattr(results, "_INTERIM_SECONDS", -1)
    monkeypatch.setattr(results, "_FINAL_SECONDS", -1)
    tree = "(((A,B),(C,D)),((E,F),(G,H)));"
    words = ["--reticulations", "0", "--criterion", "mdc", "--local", "--restarts", "0", "--json"]
    assert main(["search", tree, *words]) == 0
    best = json.loads(capsys.readouterr().out)["best"][0]
    assert best == {"network": tree, "reticulations": 0, "log_likelihood": None, "mdc_cost": 0}


def test_bad_input_exits_2_with_a_message(capsys):
    assert main(["search", GENES, "--reticulations", "9"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, "at most 12 species and 4" in printed.err) == ("", True)


def test_ml_and_the_fit_command_agree(capsys):
    assert main(["search", GENES, "--reticulations", "1", "--criterion", "ml", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert not found["exhaustive"] and found["fitted"] >= len(found["best"]) == 10
    best = found["best"][0]
    assert main(["fit", best["network"], GENES, "--json"]) == 0
    fitted = json.loads(capsys.readouterr().out)
    assert fitted["fitted_log_likelihood"] == pytest.approx(best["fitted_log_likelihood"])
    assert any(edge["gamma"] for edge in fitted["edges"])


def test_fit_says_what_the_data_leave_open(capsys):
    assert main(["fit", "((A,(B)#H1),(#H1,C));", 5 * "((A,B),C); (A,(B,C));" + "((A,C),B);"]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[2].split() == ["Identified", "((A,(B)#H1),(#H1,C));"]
    assert "do not determine" in printed.err


def test_the_priors_mean_reaches_the_search(capsys):
    assert main(["search", GENES, "--reticulations", "0", "--prior-mean", "fit", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    best = found["best"][0]
    expected = log_likelihood(best["network"], GENES, prior_mean=found["prior_mean"])
    assert found["prior_mean"] != 1 and best["log_likelihood"] == pytest.approx(expected)
