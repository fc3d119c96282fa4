import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import EdgeFactor
from ncmviz.coalescent.histories.listing import histories, histories_of
from ncmviz.coalescent.histories.narrowing import narrowed
from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import count_resolutions, resolutions
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Cancelled
from tests.support import naive
from tests.support.generated import random_network, random_tree

REFERENCE = json.loads((Path(__file__).parents[1] / "data/gene_tree_scores.json").read_text())
WORKLOADS = Path(__file__).parents[2] / "benchmarks/workloads"
seeds = st.integers(0, 10**6)
taus = st.sampled_from([1e-4, 0.3, 2.0, math.inf])


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def small_case(seed, polytomies=0.0):
    """Species may have several individuals or none, and the network may have a polytomy."""
    rng = random.Random(seed)
    network = random_network(rng, "ABCD"[: rng.randint(2, 4)], rng.randint(0, 2), polytomies=0.2)
    species_of = {f"x{i}": rng.choice(network.species) for i in range(rng.randint(2, 4))}
    return network, random_tree(rng, species_of, polytomies=polytomies), species_of


@given(seeds)
@pytest.mark.slow
def test_the_histories_are_those_of_the_naive_listing(seed):
    network, tree, species_of = small_case(seed, polytomies=0.2)
    found = histories_of(network, tree, species_of)
    expected = [
        history
        for resolved in naive.resolutions(tree)
        for history in naive.histories(network, resolved, species_of)
    ]
    assert Counter((h.fraction, h.extra_lineages) for h in found) == Counter(expected)
    cheapest = [p for p, extra in expected if extra == found.mdc_cost]
    assert [h.fraction for h in found.mdc_optimal] == sorted(cheapest, reverse=True)
    assert found.mdc_optimal.probability == close(float(sum(cheapest)))


@given(seeds, taus)
def test_histories_sum_to_the_scores_and_factors_multiply_to_each(seed, tau):
    network, tree, species_of = small_case(seed, polytomies=0.2)
    genes = GeneTrees.from_frequencies({tree: 1}, species_of=species_of)
    found = histories_of(network, tree, species_of).at(tau)
    chances = [history.probability for history in found]
    assert chances == sorted(chances, reverse=True)
    assert len(set(found)) == len(found)
    assert sum(chances) == close(math.exp(log_likelihood(network, genes, tau=tau)))
    assert found.probability == close(sum(chances))
    assert min(h.extra_lineages for h in found) == found.mdc_cost == mdc_cost(network, genes)
    assert found.remaining(1) == pytest.approx(sum(chances[1:]), abs=1e-12)
    for history in found[:30]:
        assert math.prod(factor.value for factor in history.factors) == close(history.probability)


@given(seeds)
def test_lineages_run_unbroken_from_the_samples_to_the_root(seed):
    network, tree, species_of = small_case(seed)
    for history in histories_of(network, tree, species_of)[:20]:
        for node, name in enumerate(network.names):
            arriving = [x for x in species_of if species_of[x] == name]
            for child in network.children[node]:
                arriving += history.passages[node, child].leaving
            above = [history.passages[parent, node] for parent in network.parents[node] or [-1]]
            assert Counter(x for ends in above for x in ends.entering) == Counter(arriving)
        for entering, leaving in history.passages.values():
            assert sorted(leaves(entering)) == sorted(leaves(leaving))
        assert history.passages[-1, network.root].leaving == (tree,)


@pytest.mark.slow
def test_counts_and_fractions_match_the_reference():
    summed = 0
    for case in (case for case in REFERENCE if case["histories"] is not None):
        found = histories(case["network"], case["gene_tree"], taxon_map=case["taxon_map"])
        assert (found.count, found.mdc_cost) == (case["histories"], case["mdc"])
        assert found.at(case["tau"]).probability == close(case["ncm_at_tau"])
        if found.count <= 60:
            assert found.fraction == Fraction(case["ncm_fraction"])
            summed += 1
    assert summed > 100


def test_join_orders_are_counted_as_in_the_textbook():
    balanced = histories("(A,B,C,D);", "((A,B),(C,D));")[0]
    assert balanced.factors[-1] == EdgeFactor((-1, 4), u=4, v=1, p=1, w=2, d=18, extra_lineages=0)


@pytest.mark.parametrize("name", ["10taxa_3ret", "4species_3alleles"])
def test_the_best_of_very_many_come_without_listing_them(name):
    folder = WORKLOADS / name
    taxon_map = folder / "taxa.map" if (folder / "taxa.map").exists() else None
    genes = read_gene_trees(folder / "genes.nwk", taxon_map=taxon_map)
    network = read_network(folder / "network.nwk")
    every = (histories_of(network, tree, genes.species_of) for tree in genes.topologies[:20])
    found = max(every, key=len)
    assert found.count > 40_000
    best = list(islice(found, 50))
    assert len(set(best)) == 50
    assert [float(h.fraction) for h in best] == close([h.probability for h in best])
    assert 0 < found.remaining(50) < best[-1].probability * (found.count - 50)
    assert {h.extra_lineages for h in found.mdc_optimal[:20]} == {found.mdc_cost}


def test_a_count_beyond_the_range_of_floats_is_exact():
    # A caterpillar gene tree in the matching species tree has a Catalan number of histories.
    tree = "S00"
    for number in range(1, 32):
        tree = (tree, f"S{number:02}")
    found = histories(str(tree).replace("'", "") + ";", tree)
    assert found.count == math.comb(62, 31) // 32 > 2**53
    assert found[0].fraction == Fraction(1, 2**30)


@given(seeds)
def test_resolutions(seed):
    tree = random_tree(random.Random(seed), "ABCDE", polytomies=0.6)
    assert Counter(resolutions(tree)) == Counter(naive.resolutions(tree))
    assert count_resolutions(tree) == len(naive.resolutions(tree))


def test_a_polytomy_has_its_histories_by_resolution():
    found = histories("(((A,B),C),D);", "((A,B,C),D);")
    best, *others = found.by_resolution
    assert (best.gene_tree, len(others)) == (((("A", "B"), "C"), "D"), 2)
    assert sum(part.fraction for part in found.by_resolution) == found.fraction
    assert histories("((A,B),C);", "(A,B,C);").fraction == 1


def test_narrowing_keeps_the_clades_and_makes_the_likely_joins():
    network, tree = read_network("(((A,B),(C,D)),((E,F),(G,H)));"), (("A", "H"), *"BCDEFG")
    likely = narrowed(network, tree, {name: name for name in network.species}, tau=math.inf)
    assert count_resolutions(likely) <= 15 < count_resolutions(tree)
    assert naive.subtrees(likely) >= {("A", "H"), ("C", "D"), ("E", "F")}


def test_indexing_is_that_of_a_list():
    found = histories("((A,(B)#H1),(#H1,C));", "((A,B),C);")
    listed = list(found)
    assert (found[-1], found[1:99], found[::-1]) == (listed[-1], listed[1:], listed[::-1])
    with pytest.raises(IndexError):
        found[len(listed)]


@pytest.mark.parametrize(
    ("tree", "options", "words"),
    [
        ("((A,B),C); ((A,C),B);", {}, "one gene tree, not 2"),
        ("((A,B),Z);", {}, "'Z'"),
        ("((A,B),C);", {"tau": 0}, "τ must be above 0"),
        ("((A,B,C,D,E,F,G),H);", {}, "this one has 10,395"),
    ],
)
def test_bad_input_is_refused(tree, options, words):
    with pytest.raises(InputError, match=words):
        histories("((A,B),(C,D,E,F,G,H));", tree, **options)


def test_listing_resolutions_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        histories("((A,B),(C,D));", "((A,B,C),D);", progress=cancel)


@given(seeds, taus)
@pytest.mark.slow
def test_expected_extra_lineages_average_the_listed_histories(seed, tau):
    network, _, species_of = small_case(seed)
    rng = random.Random(seed)
    samples = (rng.sample(sorted(species_of), max(len(species_of) - n, 2)) for n in (0, 0, 1))
    weights = {random_tree(rng, names, polytomies=0.2): rng.uniform(1, 9) for names in samples}
    expected = Counter()
    for tree, weight in weights.items():
        found = histories_of(network, tree, species_of, tau=tau)
        for history in found:
            for edge, extra in history.extra_by_edge.items():
                expected[edge] += weight * extra * history.probability / found.probability
    genes = GeneTrees.from_frequencies(weights, species_of=species_of)
    by_edge = expected_extra_lineages(network, genes, tau=tau)
    assert by_edge == close({edge: expected[edge] for edge in network.edges})


def test_histories_are_tables():
    found = histories("((A,B),C);", "((A,B),C);")
    assert list(found.to_pandas()["probability"]) == pytest.approx([1 / 2, 1 / 6])
    edges = found[1].to_pandas().set_index("edge")
    assert edges["extra_lineages"]["above A, B"] == 1
    assert edges["factor"].prod() == pytest.approx(1 / 6)
