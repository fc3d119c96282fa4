"""Networks and species trees as other programs write them."""

import numpy as np
import pytest

from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import network_summary, parse_network, read_network, read_networks
from tests.formats.test_pipelines import EF, INPUTS, N, read
from tests.formats.test_reading_gene_trees import AB


@pytest.mark.parametrize(
    ("name", "gamma"),
    [("bpp_msci.nwk", 0.7), ("hybrid_lambda.nwk", 0.7), ("phylonet_screen.txt", 0.6)],
)
def test_networks_of_other_programs(name, gamma):
    (network,) = read_networks(INPUTS / name)
    assert network == N
    shares = {min(network.clusters[p] - {"fir"}): g for (p, _), g in network.gammas.items()}
    assert shares == pytest.approx({"elm": gamma, "oak": 1 - gamma})


@pytest.mark.parametrize("tag", ["#Hyb", "#H1a", "#H_1"])
def test_any_tag_marks_a_reticulation(tag):
    assert parse_network(f"((elm,(fir){tag}),(({tag},oak),ash));") == N
    with pytest.raises(InputError, match="used once"):
        parse_network(f"((elm,fir{tag}),oak);")


@pytest.mark.slow
def test_toytree_takes_a_tag_for_a_name():
    import toytree

    text = "((A,(B)#H1),(#H1,C));"
    assert read_network(toytree.tree(text)) == parse_network(text)


def test_the_summary_of_a_network_names_what_was_interpreted():
    assert read_network(INPUTS / "speciesnetwork.trees") == N
    assert "in 2 of 3 draws" in network_summary(INPUTS / "speciesnetwork.trees")
    assert read_network(INPUTS / "bpp_theta.nwk") == parse_network(EF)
    assert "population sizes" in network_summary(INPUTS / "bpp_theta.nwk")
    assert "same names: A" in network_summary("((A,B)A,C);")
    assert "negative (-1)" in network_summary("((A:-1,B),C);")
    assert "(not a network): 'B -> C'" in network_summary(f"{AB}\nB -> C")
    assert network_summary("((1,2)1,3);") == "((1,2),3);"
    for name in ("treemix.treeout", "treemix_clade.treeout"):
        with pytest.raises(InputError, match="TreeMix"):
            read_network(INPUTS / name)


@pytest.mark.parametrize(
    ("network", "genes", "options", "scores"),
    [
        ("astral_root.tre", "unrooted.nwk", {"outgroup": "out"}, (-4.29469717701, 0)),
        ("wider_network.nwk", "wider_genes.nwk", {"keep": "elm,fir,oak,ash"}, (-4.98168224832, 1)),
    ],
)
def test_a_network_is_rooted_and_pruned_as_the_genes_were(network, genes, options, scores):
    genes = read(genes, **options)
    matched = read_network(INPUTS / network, genes=genes)
    assert np.allclose((log_likelihood(matched, genes), mdc_cost(matched, genes)), scores)


def test_an_outgroup_that_is_a_donor_keeps_its_place():
    network = parse_network("((O,#H1),(A,((B)#H1,C)));")
    kept = read_gene_trees("(O,A,(B,C));", outgroup="O", keep_outgroup=True)
    assert read_network(network, genes=kept) == network
    dropped = read_gene_trees("(O,A,(B,C));", outgroup="O")
    assert read_network(network, genes=dropped) == parse_network("(#H1,(A,((B)#H1,C)));")
