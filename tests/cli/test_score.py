import json
import math

import pytest

from ncmviz.cli.main import main
from tests.formats.test_pipelines import INPUTS


def score(capsys, *words):
    status = main(["score", *map(str, words)])
    return status, *capsys.readouterr()


@pytest.mark.parametrize(("tau", "probability"), [("inf", 2 / 3), ("1", 0.5440402)])
def test_json_goes_to_stdout_and_the_summary_to_stderr(capsys, tau, probability):
    status, out, err = score(capsys, "((A,B),C);", "((A,B),C);", "--tau", tau, "--json")
    expected = {"log_likelihood": math.log(probability), "mdc_cost": 0, "loci": 1}
    assert (status, json.loads(out)) == (0, pytest.approx(expected))
    assert "1 locus, 1 distinct topology, 3 species" in err


def test_every_reading_option(capsys, tmp_path):
    (tmp_path / "one.tre").write_text("(o,(a,c)10/99,(b,d)99/99);\n" * 2)
    (tmp_path / "two.tre").write_text("(o,(a,c)99/10,(b,d)99/99);\n" * 2)
    (tmp_path / "names").write_text("A:a\nB:b\nC:c\nD:d\nO:o")
    files = [tmp_path / "one.tre", tmp_path / "two.tre", "--map", tmp_path / "names"]
    options = ["--outgroup=O", "--keep=A,B,C", "--collapse=50", "--support=1", "--locus-per=file"]
    status, out, _ = score(capsys, "((A,B),C);", *files, *options)
    assert status == 0
    assert [float(line.split()[-1]) for line in out.splitlines()] == pytest.approx(
        [math.log(1 / 6), 1, 2]
    )


def test_a_three_way_network_is_rooted_on_the_outgroup_or_remarked_on(capsys):
    network = "(A,B,(C,O)); -Ploglik = 1"
    _, out, err = score(capsys, network, "(A,B,(C,O));", "--outgroup", "O", "--json")
    assert "Rooted the network: (((A,B),C),O);" in err
    assert json.loads(out)["log_likelihood"] == pytest.approx(math.log(2 / 3))
    assert "scored as a polytomy" in score(capsys, network, "((A,B),C);")[2]
    assert "Rooted the network" in score(capsys, network, "((A,B),C);", "--network-outgroup=O")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["((A,B),C);", "--tau", "0"], "τ must be above 0"),
        (["((A,B),C);", "--tau", "nan"], "τ must be above 0"),
        (["(A,B,C);"], "--outgroup"),
        (["((a,B),C);"], "'A'"),
        (["absent.tre"], "No such file"),
    ],
)
def test_bad_input_exits_2_with_a_message(capsys, words, message):
    status, out, err = score(capsys, "((A,B),C);", *words)
    assert (status, out) == (2, "")
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("network", "genes", "options", "expected", "said"),
    [
        ("astral_root.tre", "unrooted.nwk", "--outgroup=out", [-4.29469717701, 0, 5], "Rooted the"),
        (
            "wider_network.nwk",
            "wider_genes.nwk",
            "--keep=elm,fir,oak,ash",
            [-4.98168224832, 1, 4],
            "Pruned yew from the network",
        ),
        (
            "bpp_msci.nwk",
            "genes.nwk",
            "--collapse-length=off",
            [-18.9693855428, 5, 8],
            "as reticulations",
        ),
    ],
)
def test_the_users_network_matches_the_genes(capsys, network, genes, options, expected, said):
    _, out, err = score(capsys, INPUTS / network, INPUTS / genes, options, "--json")
    assert list(json.loads(out).values()) == pytest.approx(expected)
    assert said in err


def test_a_question_is_answered_by_the_option_that_it_names(capsys):
    words = "((Abies_alba,Abies_grandis),(Ulmus_glabra,Ulmus_minor));", INPUTS / "hybpiper.nwk"
    assert "--paralogs skip" in score(capsys, *words, "--map=auto")[2]
    _, out, _ = score(capsys, *words, "--map=auto", "--paralogs=skip", "--prior-mean=fit", "--json")
    assert json.loads(out)["loci"] == 1
    assert json.loads(out)["prior_mean"] == 64
