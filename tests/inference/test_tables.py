"""The tables of exhaustive search, against the ordinary scorer."""

import random

import numpy as np
import pytest

from ncmviz.coalescent.criteria import MDC, NCM
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.coalescent.scores import scores_by_topology
from ncmviz.inference import sizes
from ncmviz.inference.exhaustive import batch_scorer, tables
from ncmviz.inference.exhaustive.batch_scorer import BatchScorer
from ncmviz.inference.exhaustive.candidates import (
    Candidates,
    Shapes,
    candidates,
    network_from_arrays,
    shapes,
)
from ncmviz.inference.exhaustive.clusters import binary_trees, tree_finder, tree_keys
from ncmviz.inference.exhaustive.columns import table_columns, tree_clusters
from ncmviz.inference.exhaustive.top_down import score_shapes
from ncmviz.inference.landscape import landscape
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import resolutions
from ncmviz.progress import Cancelled, silent
from tests.support.generated import random_tree
from tests.support.search_data import direct_losses, messy_genes

NAMES = "ABCDEFGH"
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """These tests make chunks of other sizes, which no other test must read."""
    monkeypatch.setenv("NCMVIZ_CACHE", str(tmp_path))


def check_some_losses(genes, space, criterion):
    blocks = BatchScorer(genes, space, 1).losses(
        criterion, Prior(0.61), any_prior=False, progress=silent
    )
    losses = np.concatenate([block for _, block in blocks])
    indices = [*np.random.default_rng(0).integers(len(space), size=100), len(space) - 1]
    expected = direct_losses([space[index] for index in indices], genes, criterion, 0.61)
    assert losses[indices] == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("leaves", range(1, 7))
def test_binary_trees_are_the_resolutions_of_a_star(leaves):
    names = tuple(NAMES[:leaves])
    expected = tree_keys(tree_clusters(list(resolutions(names)), names))
    assert sorted(tree_keys(binary_trees(leaves))) == sorted(expected)


@pytest.mark.parametrize(
    ("species", "reticulations"),
    [(2, 0), (2, 4), (3, 3), (4, 2), (5, 2), (6, 2), (7, 1)]
    + [pytest.param(*size, marks=slow) for size in [(4, 4), (6, 3), (7, 2), (8, 1), (8, 2)]],
)
def test_a_shape_scores_each_tree_as_the_engine_does(species, reticulations):
    rng, names, level = random.Random(0), NAMES[:species], shapes(species, reticulations)
    rows = rng.choices(range(len(level)), k=12)
    parents, leaves = level.parents[rows], level.leaves[rows]
    networks = [network_from_arrays(*pair, names) for pair in zip(parents, leaves, strict=True)]
    genes = GeneTrees.from_frequencies({random_tree(rng, names): 1 for _ in range(20)})
    columns = tree_finder(binary_trees(species))(tree_clusters(genes.topologies, names))
    prior, every = Prior(0.7, 2.0), np.arange(len(binary_trees(species)))
    chances, costs = (score_shapes(parents, leaves, every, one, prior) for one in (NCM, MDC))
    assert chances.sum(axis=1) == pytest.approx(1, rel=1e-12)
    expected = np.exp(scores_by_topology(networks, genes, NCM, prior))
    np.testing.assert_allclose(chances[:, columns], expected, rtol=1e-11)
    assert (costs[:, columns] == scores_by_topology(networks, genes, MDC)).all()


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
@slow
def test_eight_species_score_as_each_network_does_alone(criterion):
    """On a few tiles of shapes, with polytomies and missing species."""
    genes, level, some = messy_genes(1, NAMES, trees=12), shapes(8, 1), np.s_[::28]
    few = Shapes(8, 0, level.parents[some], level.leaves[some], level.symmetry[some], level.places)
    space = Candidates(tuple(NAMES), (few,))
    check_some_losses(genes, space, criterion)


@pytest.mark.parametrize("criterion", ["ncm", "mdc"])
def test_small_chunks_and_few_trees_at_once_change_no_score(criterion, monkeypatch):
    """Most small chunks have cherries throughout, and so are folded."""
    monkeypatch.setattr(tables, "_CHUNK_ENTRIES", 0)
    monkeypatch.setattr(batch_scorer, "_CACHED_BYTES", 0)
    monkeypatch.setattr(batch_scorer, "_TREES_AT_ONCE", 8)
    genes, space = messy_genes(3, "ABCDEF", trees=30), candidates("ABCDEF", 1)
    folds = {c.cherries for c in tables.chunks(space.levels[1], MDC, Prior(), any_prior=False)}
    assert len(folds) > 1
    check_some_losses(genes, space, criterion)


@pytest.mark.parametrize(("room", "blocks"), [(500, 5), (0, 20)])
def test_labellings_in_blocks_change_no_score(room, blocks, monkeypatch):
    genes = messy_genes(2, "ABCDE")
    whole = landscape(genes, reticulations=1)
    monkeypatch.setattr(sizes, "_MAX_RELABELLED", room)
    assert len(table_columns(genes.topologies, genes.species, silent).across) == blocks
    assert (landscape(genes, reticulations=1).log_likelihoods == whole.log_likelihoods).all()


def test_placing_incomplete_trees_can_be_cancelled():
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        table_columns([("A", "B")], "ABCDE", cancel)


def test_a_table_too_large_for_the_disk_cache_stays_out_of_it(monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 500_000)
    kept = [
        {chunk.keep for chunk in tables.chunks(shapes(5, 2), one, DEFAULT_PRIOR, any_prior=True)}
        for one in (NCM, MDC)
    ]
    assert kept == [{False}, {True}]
