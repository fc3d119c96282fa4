import csv
import io
import math
import subprocess
import sys
from pathlib import Path

import dendropy
import pytest

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.histories.listing import histories, histories_of
from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.exports.csv_text import csv_text
from ncmviz.exports.phylonet import phylonet_nexus
from ncmviz.exports.script import python_script
from ncmviz.exports.tables import histories_csv, locus_scores_csv, ranking_csv
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.formats.workspace.file import Workspace, read_workspace
from ncmviz.inference.landscape import landscape
from tests.support.hostile import hostile_workspace


@pytest.fixture(params=["map", "hostile", "bootstrap", "frequencies"])
def work(request):
    return {
        "map": lambda: read_workspace(Path(__file__).parents[1] / "data/workspace_v1.json"),
        "hostile": lambda: hostile_workspace(tau=0.5),
        "bootstrap": lambda: Workspace(paper_network("6a"), mosquitoes()),
        "frequencies": lambda: Workspace(
            scenario("III"), expected_gene_trees(scenario("III"), loci=1)
        ),
    }[request.param]()


def rows(text):
    return list(csv.DictReader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))


def scores(network, genes, tau):
    return pytest.approx([log_likelihood(network, genes, tau=tau), mdc_cost(network, genes)])


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_a_formula_stays_text(name):
    assert rows(csv_text([name, "n"], [[name, -1.5]])) == [{f"'{name}": f"'{name}", "n": -1.5}]


def test_the_loci_add_up_to_the_scores(work):
    table = rows(locus_scores_csv(work.network, work.genes, tau=work.tau, pins=work.pins))
    loci = work.genes.by_locus
    assert len(table) == len(loci.names if loci else work.genes.topologies)
    assert sum(row["weight"] for row in table) == pytest.approx(work.genes.loci)
    for name, network in [("", work.network), *work.pins]:
        columns = [f"{score} {name}".strip() for score in ("ncm_log_likelihood", "mdc_cost")]
        totals = [sum(row[column] for row in table) for column in columns]
        assert totals == scores(network, work.genes, work.tau)
    assert not any(row.get("locus", "").startswith("=") for row in table)


def test_the_ranking_has_the_leaders_of_both_criteria():
    genes = expected_gene_trees(scenario("I"), loci=1000)
    board = landscape(genes, reticulations=1, tau=0.1)
    table = rows(ranking_csv(board, top=20))
    leaders = {str(board[i].network) for c in ("ncm", "mdc") for i in board.top(c, 20)}
    assert {row["network"] for row in table} == leaders and len(table) > 20
    for row in table:
        assert [row["ncm_log_likelihood"], row["mdc_cost"]] == scores(row["network"], genes, 0.1)
        assert row["ncm_rank"] == board.rank("ncm", row["ncm_log_likelihood"])
        assert row["mdc_rank"] == board.rank("mdc", row["mdc_cost"])
        assert row["among"] == 243


def test_the_histories_add_up_to_the_probability():
    tree = "((A,B),(C,D));"
    table = rows(histories_csv(histories(scenario("I"), tree, tau=2)))
    total = math.exp(log_likelihood(scenario("I"), tree, tau=2))
    assert sum(row["probability"] for row in table) == pytest.approx(total)
    assert min(row["extra_lineages"] for row in table) == mdc_cost(scenario("I"), tree)
    for row in table:
        lineages = [row[key].split() for key in row if key.startswith("leaving")]
        assert len(lineages) == len(scenario("I").edges)
        assert sum(max(len(group) - 1, 0) for group in lineages) == row["extra_lineages"]

    work = hostile_workspace()
    found = histories_of(work.network, work.genes.topologies[0], work.genes.species_of)
    assert len(rows(histories_csv(found, top=2))) == 2


def test_the_nexus_file_reads_back_to_the_same_scores(work):
    text = phylonet_nexus(work.network, work.genes, reticulations=2)
    network, genes = read_network(text), read_gene_trees(text, rooted=True)
    assert network == work.network and genes.species_of == work.genes.species_of
    assert [log_likelihood(network, genes), mdc_cost(network, genes)] == scores(
        work.network, work.genes, math.inf
    )
    trees = dendropy.TreeList.get(data=text, schema="nexus", store_tree_weights=True)
    assert [tree.weight for tree in trees] == work.genes.weights.tolist()


def test_the_script_prints_the_scores(work, capsys):
    script = python_script(work.network, work.genes, tau=work.tau, pins=work.pins)
    exec(script, {"__name__": "__main__"})
    printed = [line.split("\t") for line in capsys.readouterr().out.splitlines()[1:]]
    named = [("current", work.network), *work.pins]
    for (*numbers, shown), (name, network) in zip(printed, named, strict=True):
        assert shown == name
        assert list(map(float, numbers)) == scores(network, work.genes, work.tau)


@pytest.mark.slow
def test_the_script_runs_alone(tmp_path):
    path = tmp_path / "scores.py"
    path.write_text(python_script(paper_network("6a"), mosquitoes()), encoding="utf-8")
    run = subprocess.run([sys.executable, path], cwd=tmp_path, capture_output=True, text=True)
    assert f"{log_likelihood(paper_network('6a'), mosquitoes()):.6f}\t" in run.stdout, run.stderr
