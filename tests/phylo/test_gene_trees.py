import pytest

from ncmviz.examples.data_sets import figure_7, mosquitoes
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.phylo.gene_trees import GeneTrees


def test_a_cached_example_cannot_be_changed():
    genes = figure_7()
    with pytest.raises(ValueError, match="read-only"):
        genes.weights *= 2
    with pytest.raises(ValueError, match="read-only"):
        genes.by_locus.weight[0] = 2
    assert figure_7().loci == 3


def test_the_length_is_the_number_of_loci():
    assert len(mosquitoes()) == 228
    assert len(read_gene_trees("[&W 600]((A,B),C); [&W 0.4]((A,C),B);")) == 601
    assert len(GeneTrees.from_frequencies({("A", "B"): 7})) == 7


def test_gene_trees_show_themselves():
    genes = read_gene_trees("<i>\t((A,B),C);")
    assert repr(genes) == "<GeneTrees: 1 locus, 1 topology, 3 species>"
    assert "&lt;i&gt;" in genes._repr_html_()
    assert genes.to_pandas().to_numpy().tolist() == [["<i>", "((A,B),C);", 1.0]]
    assert list(GeneTrees.from_frequencies({("A", "B"): 7}).to_pandas()) == ["gene_tree", "weight"]


def test_a_rename_keeps_the_record_of_reading():
    genes = read_gene_trees("(O,C,(A,B));", outgroup="O")
    assert "Rooted on O" in genes.rename_species("A", "Z").summary()
