"""The built-in lessons: each is played through, and what its words claim is checked."""

import json
import math
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ncmviz
from ncmviz.coalescent.distribution import ncm_expected_gene_trees
from ncmviz.lessons import game
from ncmviz.lessons.catalog import LESSONS, lesson_source
from ncmviz.lessons.checking import answer_key
from ncmviz.lessons.script import Script
from ncmviz.phylo import moves
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.network import Network
from ncmviz.progress import silent
from ncmviz.studies.contributions import gene_tree_pulls
from ncmviz.studies.reticulations import reticulation_test
from ncmviz.studies.tau_curves import tau_curves

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
read = ncmviz.read_network


@cache
def script(name):
    return Script(lesson_source(name))


def before(name, step):
    return script(name).facts(step - 1, script(name).starts[step - 1], silent)


def after(name, step):
    return script(name).facts(step - 1, script(name).ends[step - 1], silent)


def commonest(genes, count):
    return [Network.from_tree(genes.topologies[i]) for i in np.argsort(-genes.weights)[:count]]


def best(facts, criterion):
    return {facts.table[index].network for index in facts.table.optima(criterion)}


@pytest.mark.parametrize("name", LESSONS)
def test_the_guide_has_each_lessons_answers(name):
    assert script(name).title == LESSONS[name]
    guide = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8").replace("\\|", "¦")
    key = answer_key(name)
    if name == "game":
        for network, score in (answer.split(" scores ") for answer in key):
            assert f"| {score} | `{network}` |" in guide
        return
    row = next(line for line in guide.splitlines() if line.startswith(f"| {LESSONS[name]} |"))
    given = re.split(r"\*\*\d\*\*", row.split("|")[4].replace("¦", "|"))[1:]
    assert len(given) == len(key)
    for words, answer in zip(given, key, strict=True):
        assert answer.startswith("(") or words.strip(" .") == answer


def test_why_gene_trees_disagree():
    for facts, length in (
        (before("gene_trees", 1), math.log(2)),
        (after("gene_trees", 4), 0.10536),
    ):
        assert facts.value("discordant_loci") == pytest.approx(400 * math.exp(-length), rel=1e-5)
        assert commonest(facts.scene.genes, 1) == [read("((A,B),C);")]
    assert facts.value("discordant_loci") > facts.value("loci") / 2
    assert before("gene_trees", 3).value("join_chance") == pytest.approx(0.5)
    assert after("gene_trees", 3).value("probability") == Fraction(1, 2) * Fraction(1, 3)
    # The history on screen is the one in which A and B join in their own tube.
    assert after("gene_trees", 2).histories[0].extra_lineages == 0
    solved = after("gene_trees", 5)
    assert solved.value("ncm_change") == solved.value("mdc_change") == "better"


def test_counting_against_summing():
    assert before("counting", 1).histories[0].extra_lineages == 1
    assert before("counting", 2).value("histories") == 1
    scene = before("counting", 2).scene
    counts = [
        replace(before("counting", 2), scene=replace(scene, gene_tree=tree)).value("histories")
        for tree in scene.genes.topologies
    ]
    assert sorted(counts)[-2] < max(counts) == after("counting", 2).value("histories")
    assert after("counting", 2).histories[0].extra_lineages == 0
    assert after("counting", 3).value("extra_lineages") == 1
    assert before("counting", 3).value("extra_lineages") == 1
    edited = after("counting", 4)
    assert (edited.value("extra_lineages"), edited.value("probability_change")) == (0, "higher")
    assert edited.value("ncm_change") == edited.value("mdc_change") == "worse"
    assert edited.scene.genes.weights.max() > 500  # The matching tree, which now fits less well.


def test_figure_7():
    start, ladder = before("figure_7", 1), after("figure_7", 2)
    assert start.value("log_l") == pytest.approx(math.log(1 / 11664))
    assert ladder.value("log_l") == pytest.approx(math.log(5 / 46656))
    assert (start.value("discordant_loci"), ladder.value("discordant_loci")) == (2, 3)
    assert best(start, "mdc") == {start.scene.network}
    assert best(start, "ncm") == {ladder.scene.network, after("figure_7", 4).scene.network}
    one = before("figure_7", 3)
    assert one.value("histories") == 1
    assert one.value("extra_lineages") == after("figure_7", 3).value("extra_lineages")
    genes = start.scene.genes
    swapped = genes.rename_species("A", "X").rename_species("B", "A").rename_species("X", "B")
    assert set(swapped.topologies) == set(genes.topologies)
    pulls = gene_tree_pulls(after("figure_7", 5).scene.network, start.scene.network, genes)
    assert not pulls.ncm.clear and not pulls.mdc.clear


def test_what_tau_does():
    assert after("tau", 1).value("probability") == pytest.approx(0.5440402)
    assert before("tau", 3).rank("ncm") == before("tau", 3).rank("mdc") == 1
    assert after("tau", 3).value("ncm_change") != "the same"
    lowered = after("tau", 4)
    assert lowered.value("tau_switch") == pytest.approx(1.1668, abs=1e-4)
    assert best(lowered, "ncm") == set(moves.reversals(lowered.scene.network))
    assert lowered.rank("mdc") == 1
    assert len(tau_curves(lowered.scene.genes, reticulations=1).crossings) == 2
    for tau, is_done in ((1.17, False), (1.16, True), (0.01, True)):
        assert bool(script("tau").attempt(3, replace(lowered.scene, tau=tau))) == is_done
    # A poor network is not first either, but that is not what was asked.
    assert not script("tau").attempt(3, replace(lowered.scene, network=read("((A,B),(C,D));")))


def test_direction():
    assert after("direction", 1).scene.network == ncmviz.paper_network("4a")
    for step in (3, 5):
        variation = after("direction", step).value("total_variation:second")
        assert variation == pytest.approx(0.086458, abs=1e-6)
    single = before("direction", 4).scene
    assert single.second in moves.reversals(single.network)
    assert before("direction", 6).rank("ncm") == before("direction", 6).rank("mdc") == 1
    long = after("direction", 6)
    doubled = ncmviz.expected_gene_trees(ncmviz.scenario("I", times=(2, 2, 2, 2)), loci=1000)
    assert long.scene.genes.weights == pytest.approx(doubled.weights)
    assert best(long, "ncm") == set(moves.reversals(long.scene.network))
    assert best(long, "mdc") == {long.scene.network}


def test_reticulations_that_are_not_there():
    short, long = before("reticulations", 2), before("reticulations", 3)
    tree = short.scene.network
    assert best(short, "ncm") == {tree}
    expected = 1000 - ncm_expected_gene_trees(tree, loci=1000).weights.max()
    assert long.value("discordant_loci") < expected < short.value("discordant_loci")
    idle = after("reticulations", 3).scene.network
    assert best(long, "ncm") == {idle}
    assert list(ncmviz.displayed_trees(idle)) == [tree] and idle_reticulations(idle)
    hybrid = before("reticulations", 5)
    assert hybrid.scene.network in best(
        replace(hybrid, scene=replace(hybrid.scene, reticulations=0)), "ncm"
    )
    assert reticulation_test(hybrid.scene.genes, reticulations=2).p_value() > 0.05


def test_mosquitoes():
    start, trees, proved = before("mosquitoes", 1), after("mosquitoes", 3), after("mosquitoes", 4)
    pins = {pin.name: pin.network for pin in start.scene.pins}
    assert pins == {f"Fig. {n}": ncmviz.paper_network(n) for n in ("6a", "6b", "6c")}
    assert {len(network.reticulations) for network in pins.values()} == {3}
    assert all({"ara", "qua"} in tree.clusters for tree in commonest(start.scene.genes, 4))
    assert commonest(start.scene.genes, 1)[0] in ncmviz.displayed_trees(pins["Fig. 6a"])
    assert trees.scene.network == pins["Fig. 6a"]
    for name in pins:
        assert name == "Fig. 6a" or {"ara", "col", "gam"} in pins[name].clusters
        assert trees.value("log_l:NCM best") > trees.value(f"log_l:{name}")
        assert proved.value("cost:MDC best") < proved.value(f"cost:{name}")
    assert trees.value("cost") < trees.value("cost:MDC best")
    fewer = [
        n for n in moves.neighbours(pins["Fig. 6a"], max_reticulations=3) if not n.reticulations[2:]
    ]
    assert any(trees.with_network(n).value("ncm_change") == "better" for n in fewer)

    # The winner with three reticulations takes minutes to prove, so it is checked by its score.
    optima = json.loads((DATA / "mosquito_optima.json").read_text())
    scores = {o["reticulations"]: o["score"] for o in optima if o["criterion"] == "ncm"}
    two, three = after("mosquitoes", 5), after("mosquitoes", 6)
    assert (two.value("log_l"), three.value("log_l")) == pytest.approx((scores[2], scores[3]))
    assert two.scene.network in moves.neighbours(three.scene.network, max_reticulations=3)
    assert ncmviz.displayed_trees(two.scene.network) == ncmviz.displayed_trees(three.scene.network)
    for facts in (two, three):
        network = facts.scene.network
        real = set(network.reticulations) - set(idle_reticulations(network))
        assert [network.clusters[node] for node in real] == [{"col", "gam"}] * 2


def test_heterotachy():
    assert before("heterotachy", 1).value("right_method") == "both"
    assert after("heterotachy", 1).value("likelihood_tree") == "AB|CD"
    mixed = after("heterotachy", 2)
    assert mixed.value("parsimony_tree") == mixed.value("likelihood_tree") == "AC|BD"
    for step, known in ((3, ["0.224", "0.282"]), (4, ["0.120", "0.065"])):
        facts = after("heterotachy", step)
        assert [facts.text(f"{m}_threshold") for m in ("parsimony", "likelihood")] == known
    assert ncmviz.site_pattern_scores().smallest_conflict()


def test_the_games_rounds():
    yeasts = before("game", 1)
    assert best(yeasts, "mdc") == {*commonest(yeasts.scene.genes, 1)}
    assert best(yeasts, "ncm") == {before("game", 2).scene.network}
    (network,) = best(before("game", 2), "ncm")
    assert {*ncmviz.displayed_trees(network)} == {*commonest(yeasts.scene.genes, 2)}
    assert best(before("game", 3), "ncm") == {read(script("game").steps[2].setting.data.texts[0])}
    assert before("game", 4).value("criteria_agree") == "no"
    assert before("game", 5).scene.network in best(after("mosquitoes", 3), "ncm")


def test_the_games_rules():
    opening = before("game", 2)
    scene = opening.scene

    def standing(**fields):
        return game.standing("ncm", opening, replace(scene, **fields))

    assert (standing().share, standing().is_won) == (0, False)
    winner = game.best_move("ncm", opening)
    assert standing(network=winner).is_won
    assert game.best_move("ncm", opening.with_network(winner)) is None
    # Neither another τ, nor more reticulations, nor fewer species is a way to a better score.
    assert standing(tau=0.1).score == standing().score and "τ = ∞" in standing(tau=0.1).note
    more = next(n for n in moves.neighbours(winner, max_reticulations=2) if n.reticulations[1:])
    assert standing(network=more, reticulations=2).score is None
    assert standing(network=read("((Scer,Spar),Smik);")).score is None
