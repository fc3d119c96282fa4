import json
from pathlib import Path

import dendropy
import numpy as np
import pytest

from ncmviz.coalescent.scores import common_log_likelihood, log_likelihood, mdc_cost
from ncmviz.examples.data_sets import figure_7, mosquitoes, yeasts
from ncmviz.formats.gene_trees.name_rules import propose_taxon_map
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network, read_networks
from ncmviz.inference.search import search
from tests.formats.test_reading_gene_trees import from_dendropy

SCORES = json.loads((Path(__file__).parents[1] / "data" / "real_data_scores.json").read_text())


@pytest.mark.parametrize("case", SCORES, ids=lambda case: case["genes"])
@pytest.mark.slow
def test_reference_scores(public_data, case):
    source = public_data / case["genes"]
    if "first_lines" in case:
        source = source.read_text().splitlines()[: case["first_lines"]]
    genes = read_gene_trees(
        source,
        taxon_map=public_data / case["taxon_map"] if "taxon_map" in case else None,
        outgroup=case.get("outgroup"),
        keep=case.get("keep"),
        collapse_length=0,  # the reference is for the trees as written
    )
    assert genes.loci == case["loci"]
    likelihood = log_likelihood(case["network"], genes, tau=case.get("tau", np.inf))
    assert likelihood == pytest.approx(case["log_likelihood"], rel=1e-9)
    assert mdc_cost(case["network"], genes) == pytest.approx(case["mdc_cost"], rel=1e-9)


def test_raxml_edges_with_no_signal_are_collapsed(public_data):
    genes = read_gene_trees(public_data / "raxml/besttrees.tre", outgroup="6")
    network = "((((1,2),(3)#H1),(4,#H1)),5);"
    assert log_likelihood(network, genes) == pytest.approx(-66.62551007)
    assert mdc_cost(network, genes) == 17


@pytest.mark.parametrize(
    ("name", "score", "expected"),
    [
        ("CalGTProbInNetwork_1", common_log_likelihood, -55.272600510310674),
        ("CalGTProbInNetwork_3", common_log_likelihood, -5.7001239725354305),
        ("Deep_Coal_Count_Network_1", mdc_cost, 3),
    ],
)
def test_phylonet_files_score_as_phylonet_scores_them(public_data, name, score, expected):
    path = public_data / "phylonet" / f"{name}.nex"
    assert score(path, path) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("path", "options", "loci", "species", "individuals"),
    [
        ("mosquito", {}, 228, 6, 6),
        ("yeast", {}, 106, 8, 8),
        ("heliconius", {}, 2909, 7, 16),
        ("alleles", {}, 16, 5, 7),
        ("raxml", {"outgroup": "6"}, 30, 5, 5),
        ("mrbayes", {"outgroup": "Candoia_aspera"}, 1, 32, 32),
        ("ms", {}, 37, 4, 4),
        ("phylonet/Infer_ST_MDC_3.nex", {}, 3, 5, 9),
        ("phylonet/InferNetwork_parsimony_2.nex", {}, 1.4, 5, 5),
    ],
)
def test_every_folder_reads(public_data, path, options, loci, species, individuals):
    genes = read_gene_trees(public_data / path, **options)
    assert (genes.loci, len(genes.species), len(genes.individuals)) == (loci, species, individuals)


def test_a_posterior_sample_agrees_with_dendropy(public_data):
    path = public_data / "mrbayes" / "pythonidae.mb.run1.t"
    trees = dendropy.TreeList.get(path=path, schema="nexus", preserve_underscores=True)
    ours = read_gene_trees(path, rooted=True, locus_per="tree")
    theirs = [from_dendropy(tree.seed_node) for tree in trees[25:]]
    assert [ours.topologies[t] for t in ours.by_locus.topology] == theirs


@pytest.mark.parametrize(
    ("name", "count", "outgroup", "reticulations"),
    [("net1.out", 11, "O", 1), ("net1.networks", 5, "O", 1), ("fish2hyb.net", 1, "Xgordoni", 2)],
)
def test_snaq_files(public_data, name, count, outgroup, reticulations):
    path = public_data / "snaq" / name
    assert len(read_networks(path)) == count
    network = read_network(path, outgroup=outgroup)
    assert (len(network.reticulations), len(network.gammas)) == (reticulations, 2 * reticulations)
    assert outgroup in [network.names[child] for child in network.children[network.root]]


def test_the_proposed_map_of_heliconius_is_the_real_one(public_data):
    genes = read_gene_trees(public_data / "heliconius")
    proposed = propose_taxon_map(genes.individuals)
    assert {name: s for s, names in proposed.items() for name in names} == genes.species_of


def by_locus(genes):
    loci = genes.by_locus
    entries = zip(loci.locus.tolist(), loci.topology, loci.weight, strict=True)
    return {(locus, genes.topologies[t]): round(weight, 12) for locus, t, weight in entries}


def test_the_mosquito_table_counts_the_public_file(public_data):
    genes = read_gene_trees(public_data / "mosquito")
    for letter, name in zip("ACGLQR", ["ara", "col", "gam", "mel", "qua", "mer"], strict=True):
        genes = genes.rename_species(letter, name)
    assert by_locus(mosquitoes()) == by_locus(genes)


def test_the_yeast_table_counts_the_public_file(public_data):
    genes = read_gene_trees(public_data / "yeast", keep="Scer,Spar,Smik,Skud,Sbay")
    assert by_locus(yeasts()) == by_locus(genes)


def test_the_built_in_data_give_the_known_scores():
    tree = "((mer,(gam,col)),((qua,ara),mel));"
    assert log_likelihood(tree, mosquitoes(), tau=1) == pytest.approx(-1224.40613289)
    assert mdc_cost("((((Scer,Spar),Smik),(Skud)#H1),(Sbay,#H1));", yeasts()) == 43
    assert log_likelihood("((A,B),(C,D));", figure_7()) == pytest.approx(-np.log(11664))


def test_the_least_mdc_cost_is_phylonets(public_data):
    genes = public_data / "phylonet/InferNetwork_parsimony_2.nex"
    assert search(genes, reticulations=1, criterion="mdc").score == pytest.approx(2.0)
