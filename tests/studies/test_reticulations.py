import pytest

from ncmviz.analysis.infer import infer
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.examples.networks import scenario
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.inference.search import search
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.studies.reticulations import best_up_to, reticulation_curves, reticulation_test


def rejections(network, loci, data_sets):
    tests = [
        reticulation_test(simulate(network, loci=loci, seed=(1, seed)), replicates=39, seed=seed)
        for seed in range(data_sets)
    ]
    return [sum(test.p_value(criterion) <= 0.05 for test in tests) for criterion in CRITERIA]


@pytest.mark.slow
def test_trees_are_seldom_rejected():
    # At a true rate of 5%, more than 7 of 60 has a chance under 1%.
    assert max(rejections("(((A,B):0.3,C):0.3,D);", 200, 60)) <= 7


@pytest.mark.slow
def test_scenario_one_is_detected():
    assert min(rejections(scenario("I"), 500, 20)) >= 19


@pytest.mark.slow
def test_gains_are_those_of_two_separate_searches():
    genes = simulate(scenario("I"), loci=80, seed=2)
    test = reticulation_test(genes, reticulations=2, replicates=5, tau=1.5)
    curves = reticulation_curves(genes, reticulations=2, tau=1.5)
    for criterion in CRITERIA:
        scores = [
            search(genes, reticulations=k, criterion=criterion, tau=1.5).score for k in (0, 1, 2)
        ]
        assert test.gains[criterion] == pytest.approx(abs(scores[2] - scores[1]))
        assert [s.score(criterion) for s in best_up_to(curves[criterion])] == pytest.approx(scores)


def test_a_reticulation_that_only_hurts_gains_nothing():
    genes = read_gene_trees("((A,B),C);")
    test = reticulation_test(genes, replicates=9)
    assert test.gains["mdc"] == 0 and test.p_value("mdc") == 1
    assert not best_up_to(reticulation_curves(genes)["mdc"])[-1].network.reticulations


def test_the_null_is_not_the_reversal_that_ncm_prefers():
    genes = expected_gene_trees(scenario("I", times=[2] * 4), loci=2000)
    assert search(genes, reticulations=1).network != scenario("I")
    test = reticulation_test(genes, reticulations=2, replicates=39)
    assert test.null == scenario("I")
    assert min(map(test.p_value, CRITERIA)) > 0.1


@pytest.mark.slow
def test_it_is_the_test_that_infer_uses():
    genes = simulate("(((A,(B)#H1:::0.93):1,(#H1,C):1):1,D);", loci=300, seed=3)
    test, result = reticulation_test(genes, replicates=3), infer(genes, bootstrap=0)
    assert 0.001 < test.p_value("ncm") == test.p_value("mdc") == result.by_reticulations[1].p_value


def test_lengths_that_differ_are_part_of_the_gain_from_nothing():
    genes = simulate("(((A,B):3,C):3,D);", loci=2000, seed=1, second="(((A,B):0,C):0,D);")
    test = reticulation_test(genes, replicates=99)
    assert test.p_value() > 0.05
    for criterion in CRITERIA:
        low, high = test.band(criterion)
        assert 0.8 * low <= test.gains[criterion] <= 1.2 * high


def test_gene_flow_is_no_part_of_the_gain_from_nothing():
    test = reticulation_test(simulate(scenario("I"), loci=500, seed=0), replicates=39)
    assert all(test.gains[criterion] > test.band(criterion)[1] for criterion in CRITERIA)


def test_missing_species_individuals_and_polytomies_are_taken():
    text = 7 * "(((a1,a2),B),C);" + 4 * "((a2,B),C);" + 2 * "((a1,a2,B),C);"
    test = reticulation_test(read_gene_trees(text, taxon_map={"A": ["a1", "a2"]}), replicates=3)
    assert test.null.species == ("A", "B", "C") and test.p_value() == 1


def test_several_trees_a_locus_are_mentioned():
    genes = mosquitoes().keep(["ara", "col", "gam"])
    assert "several trees a locus" in str(reticulation_test(genes, replicates=3))


@pytest.mark.parametrize(
    ("genes", "options", "message"),
    [
        ("(A,B);", {}, "3 to 12 species"),
        ("(((A,B),(C,D)),((E,F),(G,H)));", {}, "not 8"),
        ("((A,B),C);", {"reticulations": 0}, "reticulations"),
        ("((A,B),C);", {"replicates": 0}, "replicates"),
        ("((A,B),C);", {"tau": -1}, "τ"),
        ("(((A,B),C),((D,E),(F,G)));", {"reticulations": 3}, "over an hour"),
        (GeneTrees.from_frequencies({(("A", "B"), "C"): 0.2}), {}, "count loci"),
    ],
)
def test_what_cannot_be_tested_is_refused(genes, options, message):
    with pytest.raises(InputError, match=message):
        reticulation_test(genes, **options)
