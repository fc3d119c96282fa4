import numpy as np
import pytest

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.inference import landscape as landscape_module
from ncmviz.inference import score_table as scoreboard
from ncmviz.inference.landscape import landscape
from ncmviz.inference.score_table import ScoreTable
from tests.support.search_data import direct_losses, drawn_genes, messy_genes


@pytest.mark.parametrize(
    ("genes", "species", "reticulations"),
    [
        (messy_genes(0, "AB"), None, 2),
        (messy_genes(1, "ABC"), None, 3),
        (messy_genes(2, "ABCD"), None, 2),
        (messy_genes(3, "ABCDE"), None, 2),
        (messy_genes(4, "ABCDEF"), None, 1),
        (messy_genes(5, "ABCDEFG", trees=40), None, 0),
        (messy_genes(6, "ACD"), "A,B,C,D,E", 1),
        (messy_genes(7, "wxyz", species_of=dict(zip("wxyz", "DACB", strict=True))), None, 1),
        (
            messy_genes(8, "vwxyz", species_of=dict(zip("vwxyz", "CABCA", strict=True))),
            "A,B,C,D",
            1,
        ),
        (drawn_genes(9, "ABCDE", 1), None, 1),
    ],
)
@pytest.mark.slow
def test_scores_are_those_of_each_network_alone(genes, species, reticulations):
    scores = landscape(genes, reticulations=reticulations, tau=0.6, species=species)
    indices = np.random.default_rng(0).permutation(len(scores))[:150]
    networks = [scores.candidates[index] for index in indices]
    for board in (scores, scores.at(np.inf)):
        expected = -direct_losses(networks, genes, "ncm", board.tau)
        assert board.log_likelihoods[indices] == pytest.approx(expected, rel=1e-11)
    assert scores.mdc_costs[indices] == pytest.approx(direct_losses(networks, genes, "mdc"))


@pytest.fixture(params=["in memory", "in files"])
def scores(request, monkeypatch):
    if request.param == "in files":
        monkeypatch.setattr(landscape_module, "_MAX_IN_MEMORY", 0)
        monkeypatch.setattr(scoreboard, "_BLOCK", 333)
    return landscape(drawn_genes(5, "ABCD", 1, loci=12), reticulations=2)


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
def test_leaders_and_ranks_follow_a_plain_sort(scores, criterion):
    losses = np.round(scores.scores(criterion) * (-1 if criterion == "ncm" else 1), 8)
    assert scores.top(criterion, 60).tolist() == np.argsort(losses, kind="stable")[:60].tolist()
    assert scores.optima(criterion).tolist() == np.flatnonzero(losses == losses.min()).tolist()
    for index in range(0, len(scores), 97):
        rank = scores.rank(criterion, scores[index].score(criterion))
        assert rank == 1 + np.count_nonzero(losses < losses[index])
    levels = scores.candidates.reticulations(np.arange(len(scores)))
    best = scores.best_by_reticulations(criterion)
    assert losses[best].tolist() == [losses[levels == level].min() for level in range(3)]
    assert levels[best].tolist() == [0, 1, 2]


def test_pareto_front_holds_every_undominated_pair_of_scores(scores):
    pairs = list(zip(scores.mdc_costs, np.round(-scores.log_likelihoods, 8), strict=True))
    distinct = np.array(sorted(set(pairs)))
    front = [tuple(pair) for pair in distinct if (distinct <= pair).all(axis=1).sum() == 1]
    assert len(front) > 1
    assert scores.pareto_front.tolist() == [pairs.index(pair) for pair in front]


def test_density_is_a_histogram(scores):
    counts, up, across = scores.density(37)
    expected, *edges = np.histogram2d(scores.log_likelihoods, scores.mdc_costs, 37)
    assert (counts == expected).all()
    assert np.allclose([up, across], edges)


def test_data_that_say_nothing_tie_everything():
    scores = landscape(read_gene_trees("(A,B,C,D);", rooted=True), reticulations=1)
    assert len(scores.optima("ncm")) == len(scores.optima("mdc")) == 243
    assert scores.pareto_front.tolist() == [0]
    assert scores.density(5).counts[2, 2] == 243
    assert scores.rank("ncm", 0.0) == 1
    assert scores.rank("ncm", -np.inf) == 244


def test_a_scoreboard_takes_any_networks():
    board = ScoreTable(["a", "b", "c"], 1.0, np.array([-2.0, -1, -3]), np.array([1.0, 2, 2]))
    assert board.pareto_front.tolist() == [0, 1]
    assert board[board.top("ncm", 1)[0]].network == "b"
    assert board.rank("mdc", 2.0) == 2


def test_the_best_so_far_is_reported():
    reports = []
    scores = landscape(drawn_genes(1, "ABCD", 1), reticulations=1, report=reports.append)
    assert reports[0].score == pytest.approx(scores.log_likelihoods[:15].max())
    assert not reports[0].exhaustive


def test_impossible_landscapes_are_refused():
    with pytest.raises(InputError, match="local search"):
        landscape(messy_genes(0, "ABCDEFGHI"), reticulations=1)
    with pytest.raises(InputError, match="keeps only the best"):
        landscape(messy_genes(0, "ABCDEFGH"), reticulations=2)
    with pytest.raises(InputError, match="have C"):
        landscape("((A,B),C);", reticulations=0, species="A,B")
    with pytest.raises(InputError, match="τ"):
        landscape("((A,B),C);", reticulations=0).at(0)
