from ncmviz.coalescent.prior import Prior
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import silent
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.scores import ScoreCache

FIRST, SECOND = (("A", "B"), "C"), ("A", ("B", "C"))
GENES = GeneTrees.from_frequencies({FIRST: 0.3, SECOND: 0.1 + 0.2})


def test_rounding_error_does_not_choose_the_open_gene_tree():
    network, data = parse_network("((A,B),C);"), DataSet(GENES, "")
    assert Scene(network, data).open_gene_tree == FIRST
    assert Scene(network, data, gene_tree=SECOND).open_gene_tree == SECOND


def test_a_remembered_score_comes_with_the_lengths_that_were_asked_about():
    scored = ScoreCache(ResultCache()).both
    for text in ("((A,B):1,C);", "((A,B):2,C);"):
        assert str(scored(parse_network(text), GENES, Prior(1.0), silent).network) == text
