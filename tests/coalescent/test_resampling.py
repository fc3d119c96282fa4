import numpy as np
import pytest

from ncmviz.coalescent.resampling import resampled_totals
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.phylo.gene_trees import GeneTrees, Loci

TREES = ((("A", "B"), "C"), (("A", "C"), "B"))
SCORES = np.array([[1.0, 0.0]])


def test_a_frequency_table_is_drawn_multinomially():
    genes = GeneTrees.from_frequencies(dict(zip(TREES, (30, 70), strict=True)))
    totals = resampled_totals(SCORES, genes, replicates=4000)
    assert totals.mean() == pytest.approx(30, abs=0.3)
    assert totals.var() == pytest.approx(21, rel=0.1)


def test_bootstrap_trees_move_with_their_locus():
    loci = Loci(
        names=[str(number) for number in range(100)],
        locus=np.repeat(np.arange(100, dtype=np.int32), 2),
        topology=np.tile(np.array([0, 1], np.int32), 100),
        weight=np.tile([0.3, 0.7], 100),
    )
    genes = GeneTrees(TREES, np.array([30.0, 70.0]), {name: name for name in "ABC"}, loci)
    assert resampled_totals(SCORES, genes) == pytest.approx(30)


def test_a_weight_of_600_is_600_loci():
    scores = np.array([[0.0, -1.0], [-1.0, 0.0]])
    weighted = read_gene_trees("[&W 600]((A,B),C);[&W 400]((A,C),B);")
    written = read_gene_trees(600 * "((A,B),C);" + 400 * "((A,C),B);")
    assert np.array_equal(resampled_totals(scores, weighted), resampled_totals(scores, written))


def test_redraws_that_are_kept_give_the_totals_of_fresh_ones(monkeypatch):
    genes = read_gene_trees("((A,B),C); ((A,B),C); (A,(B,C));")
    scores = np.array([[1.0, -2.0], [0.5, 3.0]])
    kept = [resampled_totals(scores, genes, seed=seed) for seed in (0, 1, 0)]
    monkeypatch.setattr("ncmviz.coalescent.resampling._MOST_COUNTS_KEPT", 0)
    assert np.allclose(kept, [resampled_totals(scores, genes, seed=seed) for seed in (0, 1, 0)])
