"""Seeded fuzzing. Set NCMVIZ_FUZZ to a larger number for a longer run."""

import bz2
import gzip
import lzma
import os
import random
from contextlib import suppress

import pytest

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees import brackets
from ncmviz.formats.gene_trees.inventory import scan_uploads
from ncmviz.formats.gene_trees.options import ANSWERS, ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of, read_gene_trees
from ncmviz.formats.gene_trees.taxon_maps import assign_species
from ncmviz.formats.networks import parse_network, parse_networks
from ncmviz.formats.syntax.newick import parse_newick
from ncmviz.phylo.rooting import root_network
from ncmviz.phylo.trees import join, leaves, newick, post_order, relabel
from tests.formats.test_pipelines import INPUTS
from tests.formats.test_reading_files import IQ_TREE_RUN, posterior, tarred, zipped
from tests.formats.test_reading_gene_trees import AB, AC, nexus
from tests.formats.test_reading_networks import SNAQ
from tests.support.generated import random_network, random_tree

ROUNDS = int(os.environ.get("NCMVIZ_FUZZ", "2000"))
SAMPLES = [
    "((A:1,B:1e-6)95/100:0.2,('C c'[&x=1],O)40);\nname\t(A,(B,O)0.5,'C c');",
    "((A,(B)I#H1:1::0.9),((#H1:1::0.1,(C)#H2[&gamma=0.3]),(O,#H2)));",
    SNAQ,
    nexus([AB, f"[&W 1/3] {AC}", "[&U] (A,B,(C,O));"], "X ({g1-g2}, g3) -a <X:A,B; C:C>"),
    "#NEXUS\nbegin networks; network n = ((A,B#H1),(#H1,C)); network g = (A,B); end;\n"
    "begin phylonet; CalGTProb n (all); end;",
    posterior(["((1,2),3);"] * 4).replace("trees;", "trees; translate 1 A, 2 'B', 3 O;"),
    f"ms 3 2 -T\n\n//\n[30]{AB}\n[10]{AC}\n//\n[5]{AB}",
]
PIPELINES = [path.read_text() for path in sorted(INPUTS.glob("*.*")) if path.suffix != ".bz2"]
FRAGMENTS = [
    *"(),;:[]'\"#<>{}=-/\\ \t\n\r\0.019eABOü²\u2028\x1c\ud800",
    *[
        "#H1",
        "[&W 0]",
        "[&W 1e-320]",
        "[0]",
        "[&R]",
        "nan",
        "1e999",
        "''",
        "//",
        "end;",
        "tree ",
        ")0",
        ":1e-6",
        "[95]",
        "#0.5",
        "NA",
        "^",
    ],
]
OPTIONS = {
    "outgroup": ["O", "O,A"],
    "keep": ["A,B", "A,B,C"],
    "collapse": [0.7, 50],
    "rooted": [True],
    "locus_per": ["tree", "file"],
    "taxon_map": ["X:A,B"],
}
PIPELINE_OPTIONS = {
    "taxon_map": ["auto", "{species}_*", "*_{species}"],
    "outgroup": ["ash", "ash,oak"],
    "collapse": [0.7],
    **{option: list(answers) for option, answers in ANSWERS.items()},
    "collapse_length": [0, 0.5],
    "burn_in": [0.5],
    "column": ["rooted"],
    "keep_outgroup": [True],
    "rank_outgroup": [True],
}


def mutated(rng, text, fragments=FRAGMENTS):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(text) + 1)
        elsewhere = rng.randrange(len(text) + 1)
        insert = rng.choice([text[:0], rng.choice(fragments), text[elsewhere : elsewhere + 9]])
        text = text[:start] + insert + text[start + rng.choice([0, 0, 1, 1, 7]) :]
    return text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("samples", "choices"), [(SAMPLES, OPTIONS), (PIPELINES, PIPELINE_OPTIONS)]
)
def test_damaged_text_is_read_soundly_or_refused(samples, choices):
    rng = random.Random(1)
    read = 0
    for _ in range(ROUNDS):
        text = mutated(rng, rng.choice(samples))
        options = {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.2}
        genes = None
        with suppress(InputError):
            genes = gene_trees_of(scan_uploads(text), ReadOptions(**options))
        if genes:
            read += 1
            assert (genes.weights > 0).all(), text
            assert genes.summary()
            assert genes._repr_html_()
            written = "".join(map(newick, genes.topologies))
            again = read_gene_trees(written, rooted=True, taxon_map={})
            assert again.topologies == genes.topologies, text
        networks = []
        with suppress(InputError):
            networks = parse_networks(text)
            networks.append(root_network(networks[0], ["O"]))
        for network in networks:
            assert parse_network(str(network)) == network, text
    assert read > ROUNDS / 10


def by_the_grammar(node):
    return join(map(by_the_grammar, node.children)) if node.children else node.label + node.tag


@pytest.mark.slow
def test_the_bulk_reader_agrees_with_the_grammar():
    rng = random.Random(2)
    compared = 0
    for _ in range(ROUNDS):
        text = mutated(rng, "((A:1,B:1e-6)95/100:0.2,('C c'[&x=1],(O,\n7)n)40);")
        with suppress(InputError):
            file = scan_uploads(text).gene_files
            if len(file) != 1 or len(file[0]) != 1:
                continue
            expected = by_the_grammar(parse_newick(file[0].newick(0)))
            assert gene_trees_of(
                scan_uploads(text), ReadOptions(rooted=True, collapse_length=0)
            ).topologies == (expected,), text
            compared += 1
    assert compared > ROUNDS / 10


def splits(tree):
    """Each inner edge of the unrooted tree, as its two sides."""
    everything = frozenset(leaves(tree))
    sides = {frozenset(leaves(subtree)) for subtree in post_order(tree)}
    return {frozenset((s, everything - s)) for s in sides if 1 < len(s) < len(everything) - 1}


# A cluster is a machine word for up to 64 names.
@pytest.mark.parametrize("size", [5, 64, 65])
def test_trees_of_mixed_sizes_are_read_rooted_and_pruned_across_batches(size, monkeypatch):
    monkeypatch.setattr(brackets, "_BATCH_CLUSTERS", 3 * size)
    rng = random.Random(size)
    names = [f"n{number:02}" for number in range(size)]
    samples = [names[:3] + rng.sample(names[3:], rng.randrange(size - 2)) for _ in range(9)]
    trees = [random_tree(rng, sample, polytomies=0.2) for sample in [*samples, names]]
    text = "\n".join(map(newick, trees))

    def read(**options):
        genes = read_gene_trees(text, **options)
        return [genes.topologies[number] for number in genes.by_locus.topology]

    assert read(rooted=True) == trees
    kept = {name: name for name in names[::2]}
    assert read(rooted=True, keep=kept) == [relabel(tree, kept) for tree in trees]
    rerooted = read(outgroup="n00", keep_outgroup=True)
    assert list(map(splits, rerooted)) == list(map(splits, trees))
    assert {(len(tree), tree[0]) for tree in rerooted} == {(2, "n00")}
    with pytest.raises(InputError, match=r"Tree 11, line 11, .*'n01' appears twice"):
        read_gene_trees(f"{text}\n(n01,(n00,n01));\n(n00,n01));")


def test_brackets_round_one_leaf_do_not_make_a_root_binary():
    with pytest.raises(InputError, match="look unrooted"):
        read_gene_trees("((A),B,C);")


def compressed(module):
    return lambda _: module.compress(AB.encode())


@pytest.mark.parametrize(
    "pack",
    [
        zipped,
        tarred,
        lambda _: gzip.compress(AB.encode(), mtime=0),
        compressed(bz2),
        compressed(lzma),
    ],
)
@pytest.mark.slow
def test_damaged_archives_are_read_or_refused(pack):
    rng = random.Random(3)
    archive = pack(dict(list(IQ_TREE_RUN.items())[:3]))
    if pack is tarred:
        archive = gzip.decompress(archive)[:4096]
    refused = 0
    for _ in range(ROUNDS // 4):
        content = bytearray(archive)
        for _ in range(3):
            content[rng.randrange(len(content))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            gene_trees_of(scan_uploads({"upload": bytes(content)}), ReadOptions())
        except InputError:
            refused += 1
    assert refused


def test_damaged_maps_are_read_or_refused():
    rng = random.Random(4)
    labels = {"a1", "a2", "b 1", "C"}
    for _ in range(ROUNDS // 2):
        text = rng.choice(["<A:a1,a2; B:'b 1'>", 'species,individual\nA,a1\nA,a2\nB,"b 1"'])
        with suppress(InputError):
            assert assign_species(labels, mutated(rng, text)).keys() == labels


@pytest.mark.parametrize("seed", range(50))
def test_what_is_written_reads_back(seed):
    rng = random.Random(seed)
    printable = [fragment for fragment in FRAGMENTS if fragment.isprintable()]
    names = sorted({"".join(rng.choices(printable, k=3)) for _ in range(6)})
    network = random_network(rng, names, seed % 5, polytomies=0.2)
    again = parse_network(str(network))
    assert again == network
    assert sorted(again.lengths.values()) == pytest.approx(sorted(network.lengths.values()))
    assert sorted(again.gammas.values()) == pytest.approx(sorted(network.gammas.values()))
    tree = random_tree(rng, names, polytomies=0.2)
    assert read_gene_trees(newick(tree), rooted=True).topologies == (tree,)
