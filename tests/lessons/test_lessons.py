"""The built-in lessons: each is played through, and what its words claim is checked."""

import json
import math
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import ncmviz
from ncmviz.coalescent.distribution import ncm_expected_gene_trees
from ncmviz.formats.schema import Field
from ncmviz.lessons import game
from ncmviz.lessons.catalog import LESSONS, lesson_source
from ncmviz.lessons.checking import answer_key, dead_ends
from ncmviz.lessons.format import Question
from ncmviz.lessons.place import read_place
from ncmviz.lessons.position import position_at
from ncmviz.lessons.script import Script
from ncmviz.phylo import moves
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.network import Network
from ncmviz.progress import silent
from ncmviz.state.scene import DataSet
from ncmviz.studies.contributions import gene_tree_pulls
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


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_guide_has_each_lessons_answers(name):
    assert script(name).title == LESSONS[name]
    assert script(name).objectives and script(name).recap and script(name).references
    guide = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8").replace("\\|", "¦")
    key = answer_key(name)
    if name == "game":
        for network, score in (answer.split(" scores ") for answer in key):
            assert f"| {score} | `{network}` |" in guide
        return
    if name == "homework":
        return
    row = next(line for line in guide.splitlines() if line.startswith(f"| {LESSONS[name]} |"))
    given = re.split(r"\*\*\d\*\*", row.split("|")[4].replace("¦", "|"))[1:]
    assert len(given) == len(key)
    for words, answer in zip(given, key, strict=True):
        assert answer.startswith("(") or words.strip(" .") == answer.replace(
            "0.666666666667", "2/3"
        )


RIGHT_CHOICES_IN_VERSION_1 = {
    "gene_trees": [3, 2, 1, 3, None],
    "counting": [3, None, 3, None],
    "figure_7": [3, 1, 3, None, 3],
    "tau": [1, 2, 2, None, 1],
    "direction": [None, 1, 2, 1, None, 2],
    "reticulations": [None, 3, 1, 2, 1],
    "mosquitoes": [2, 1, 1, 2, None, 1, 2],
    "heterotachy": [2, 4, 1, 2, 3, None],
    "game": [None] * 5,
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "choices"), RIGHT_CHOICES_IN_VERSION_1.items())
def test_a_stored_step_of_version_1_still_asks_the_same(name, choices):
    def opened(step, choice=None):
        place = read_place(Field({"name": name, "step": step, "choice": choice}))
        return position_at(script(name), place, silent)

    for step, choice in enumerate(choices, 1):
        position = opened(step, choice)
        assert position.page and isinstance(position.ask, Question) == bool(choice)
        assert not choice or position.outcome.is_right
    assert opened(len(choices) + 1).is_closing


def counts(facts):
    genes = facts.scene.genes
    return {Network.from_tree(t): n for t, n in zip(genes.topologies, genes.weights, strict=True)}


def minor_counts(genes, species):
    """Of the two rarer gene trees of three species."""
    return sorted(genes.keep(species).weights)[:2]


def test_the_coalescent():
    watched = before("gene_trees", 2).scene.network
    assert ncmviz.expected_gene_trees(watched, loci=600).weights == pytest.approx(
        before("gene_trees", 1).scene.genes.weights
    )
    assert before("gene_trees", 3).value("histories") == 1
    assert after("gene_trees", 5).scene.genes.weights.min() == pytest.approx(180)
    for facts, length in (
        (before("gene_trees", 1), math.log(2)),
        (after("gene_trees", 5), 0.10536),
    ):
        assert facts.value("discordant_loci") == pytest.approx(400 * math.exp(-length), rel=1e-5)
        assert commonest(facts.scene.genes, 1) == [read("((A,B),C);")]
    assert facts.value("discordant_loci") > facts.value("loci") / 2
    assert before("gene_trees", 4).value("join_chance") == pytest.approx(0.5)
    assert after("gene_trees", 4).value("probability") == Fraction(1, 2) * Fraction(1, 3)
    # The history on screen is the one in which A and B join in their own tube.
    assert after("gene_trees", 3).histories[0].extra_lineages == 0
    solved = after("gene_trees", 6)
    assert solved.value("ncm_change") == solved.value("mdc_change") == "better"


def test_counting_against_summing():
    terms = [history.probability for history in after("counting", 1).histories]
    assert terms == pytest.approx([1 / 2, 1 / 6])
    assert before("counting", 2).histories[0].extra_lineages == 1
    assert before("counting", 3).value("histories") == 1
    scene = before("counting", 3).scene
    numbers = [
        replace(before("counting", 3), scene=replace(scene, gene_tree=tree)).value("histories")
        for tree in scene.genes.topologies
    ]
    assert sorted(numbers)[-2] < max(numbers) == after("counting", 3).value("histories")
    assert after("counting", 3).histories[0].extra_lineages == 0
    assert after("counting", 4).value("extra_lineages") == 1
    assert before("counting", 4).value("extra_lineages") == 1
    edited = after("counting", 5)
    assert (edited.value("extra_lineages"), edited.value("probability_change")) == (0, "higher")
    assert edited.value("ncm_change") == edited.value("mdc_change") == "worse"
    assert edited.scene.genes.weights.max() > 500  # The matching tree, which now fits less well.


def test_figure_7():
    start, ladder = before("figure_7", 1), after("figure_7", 3)
    assert start.value("log_l") == pytest.approx(math.log(1 / 11664))
    assert ladder.value("log_l") == pytest.approx(math.log(5 / 46656))
    assert (start.value("discordant_loci"), ladder.value("discordant_loci")) == (2, 3)
    assert best(start, "mdc") == {start.scene.network}
    assert best(start, "ncm") == {ladder.scene.network, after("figure_7", 4).scene.network}
    table = script("figure_7").board(2, answered=True).striptags()
    assert all(cell in table for cell in ("MDC 0NCM 4/9", "MDC 4NCM 1/11664", "MDC 5NCM 5/46656"))
    assert "11664" not in script("figure_7").board(2) and "4/9" not in script("figure_7").board(0)
    one = before("figure_7", 2)
    assert one.scene.gene_tree == start.scene.genes.topologies[2]
    assert one.value("histories") == 1
    assert one.value("extra_lineages") == after("figure_7", 2).value("extra_lineages")
    genes = start.scene.genes
    swapped = genes.rename_species("A", "X").rename_species("B", "A").rename_species("X", "B")
    assert set(swapped.topologies) == set(genes.topologies)
    pulls = gene_tree_pulls(after("figure_7", 5).scene.network, start.scene.network, genes)
    assert not pulls.ncm.clear and not pulls.mdc.clear


def test_no_common_mechanism():
    rows = [
        re.findall(r"[\d.]+", row) for row in script("mechanism").steps[1].board.source.split("\n")
    ]
    for length, chance, share in zip(rows[0], rows[2], rows[3], strict=True):
        minor = ncmviz.expected_gene_trees(f"((A,B):{length},C);", loci=100).weights.min()
        assert int(chance) == round(100 - 3 * minor)
        assert int(share) == round(100 * scipy.stats.expon.cdf(float(length)))
    assert after("mechanism", 2).value("join_chance") == pytest.approx(0.5)
    assert after("mechanism", 1).scene.option("coalescent.mechanism") == "prior"


@pytest.mark.slow
def test_where_each_criterion_fails():
    truth, balanced = read("(((A,B),C),D);"), read("((A,B),(C,D));")
    anomalous, shorter = before("failures", 2), after("failures", 3)
    assert commonest(anomalous.scene.genes, 1) == [balanced]
    assert (best(anomalous, "mdc"), best(anomalous, "ncm")) == ({balanced}, {truth})
    assert best(shorter, "mdc") == best(shorter, "ncm") == {balanced}
    fits = {t: ncmviz.fit(t, shorter.scene.genes).log_likelihood for t in counts(shorter)}
    assert max(fits, key=fits.get) == truth
    for criterion, wrong, right in (("mdc", 0.22, 0.225), ("ncm", 0.0675, 0.0685)):
        for length, winner in ((wrong, balanced), (right, truth)):
            genes = ncmviz.expected_gene_trees(f"(((A,B):{length},C):{length},D);")
            facts = replace(shorter, scene=replace(shorter.scene, data=DataSet(genes, "")))
            assert best(facts, criterion) == {winner}


def test_what_tau_does():
    assert after("tau", 3).value("probability_change") == "higher"
    assert after("tau", 1).value("probability") == pytest.approx(0.5440402)
    assert before("tau", 4).rank("ncm") == before("tau", 4).rank("mdc") == 1
    assert after("tau", 4).value("ncm_change") != "the same"
    lowered = after("tau", 5)
    assert lowered.value("tau_switch") == pytest.approx(1.1668, abs=1e-4)
    assert best(lowered, "ncm") == set(moves.reversals(lowered.scene.network))
    assert lowered.rank("mdc") == 1
    assert len(tau_curves(lowered.scene.genes, reticulations=1).crossings) == 2
    for tau, is_done in ((1.17, False), (1.16, True), (0.01, True)):
        assert bool(script("tau").attempt(4, replace(lowered.scene, tau=tau))) == is_done
    # A poor network is not first either, but that is not what was asked.
    assert not script("tau").attempt(4, replace(lowered.scene, network=read("((A,B),(C,D));")))


@pytest.mark.slow
def test_direction():
    turned = after("direction", 1)
    assert round((turned.value("log_l:before") - turned.value("log_l")) / math.log(10)) == 22
    drawn = re.findall(r"newick:(\S+)\)", script("direction").steps[1].board.source)
    assert {*map(read, drawn[2:])} == {*ncmviz.displayed_trees(read(drawn[0]))}
    first, second = before("direction", 3).scene, before("direction", 4).scene
    assert first.second in moves.reversals(first.network)
    assert read("(A,((B,C),D));") in ncmviz.displayed_trees(first.network)
    assert read("((A,(B,C)),D);") in ncmviz.displayed_trees(first.second)
    gaps = [
        ncmviz.fit(s.network, s.genes).log_likelihood - ncmviz.fit(s.second, s.genes).log_likelihood
        for s in (first, second)
    ]
    assert gaps[0] > gaps[1] > 1
    assert after("direction", 8).value("ncm_change") == "better"
    assert after("direction", 1).scene.network == ncmviz.paper_network("4a")
    for step in (4, 6):
        variation = after("direction", step).value("total_variation:second")
        assert variation == pytest.approx(0.086458, abs=1e-6)
    single = before("direction", 5).scene
    assert single.second in moves.reversals(single.network)
    assert before("direction", 7).rank("ncm") == before("direction", 7).rank("mdc") == 1
    long = after("direction", 7)
    doubled = ncmviz.expected_gene_trees(ncmviz.scenario("I", times=(2, 2, 2, 2)), loci=1000)
    assert long.scene.genes.weights == pytest.approx(doubled.weights)
    assert best(long, "ncm") == set(moves.reversals(long.scene.network))
    assert best(long, "mdc") == {long.scene.network}


@pytest.mark.slow
def test_reticulations_that_are_not_there():
    short, long = before("reticulations", 2), before("reticulations", 3)
    tree = short.scene.network
    assert best(short, "ncm") == {tree}
    expected = 1000 - ncm_expected_gene_trees(tree, loci=1000).weights.max()
    assert long.value("discordant_loci") < expected < short.value("discordant_loci")
    idle = after("reticulations", 3).scene.network
    assert best(long, "ncm") == {idle}
    assert list(ncmviz.displayed_trees(idle)) == [tree] and idle_reticulations(idle)
    hybrid = before("reticulations", 6)
    assert hybrid.scene.network in best(
        replace(hybrid, scene=replace(hybrid.scene, reticulations=0)), "ncm"
    )
    assert len(ncmviz.infer(hybrid.scene.genes, bootstrap=0).gene_flow) == 1
    triplet = counts(hybrid.with_network(read("((A,B),D);")))
    assert 2 * triplet.pop(read("((A,D),B);")) < min(triplet.values())

    mixture = before("reticulations", 5).scene.genes
    for genes in (long.scene.genes, mixture):
        assert ncmviz.infer(genes, bootstrap=0).network == tree
        for species in combinations("ABCD", 3):
            assert minor_counts(genes, species) == pytest.approx(minor_counts(genes, species)[::-1])
    plain, more = ncmviz.infer(mixture, reticulations=1, bootstrap=0).by_reticulations
    assert more.log_likelihood - plain.log_likelihood == pytest.approx(100, abs=5)
    assert more.bic < plain.bic


@pytest.mark.slow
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
    network = two.scene.network
    assert set(network.children[network.root]) & set(network.reticulations)  # The ghost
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


@pytest.mark.slow
@pytest.mark.parametrize("student", "abcdef")
def test_the_homework_works_on_anyones_data(student):
    own = script("homework").for_student(student)
    assert dead_ends(own) == []
    pairs = counts(own.facts(0, own.starts[0], silent))
    matching, guessed = pairs[read("((A,B),C);")], pairs[read("((A,C),B);")]
    by_hand = matching * math.log(2 / 3) + (300 - matching) * math.log(1 / 6)
    for step, reply in enumerate((300 - matching, 300 - guessed, round(by_hand))):
        assert own.is_right(step, str(reply))
    assert own.is_right(4, "(((A,(B)#H1),E),((#H1,C),D));")
    assert own.facts(5, own.starts[5], silent).value("gene_flow_found") == "yes"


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
