import random

import dendropy
import numpy as np
import pytest

from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network, read_network
from ncmviz.formats.syntax.scanning import NoGeneTreesError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import join, newick
from ncmviz.progress import Cancelled
from tests.support.generated import random_tree

AB, AC, BC = "((A,B),C);", "((A,C),B);", "(A,(B,C));"


def table(source, **options):
    genes = read_gene_trees(source, **options)
    return dict(zip(map(newick, genes.topologies), genes.weights.round(12).tolist(), strict=True))


def nexus(trees, command=""):
    lines = [f"Tree g{number} = {tree}" for number, tree in enumerate(trees, 1)]
    block = f"BEGIN PHYLONET;\n{command};\nEND;" if command else ""
    return "\n".join(["#NEXUS", "BEGIN TREES;", *lines, "END;", block])


@pytest.mark.parametrize(
    "text",
    [
        "((A:1,B:1e-6):-0.2,C:2)",
        "((A,B)n1,C)n0;",
        "(C,(B,A)100)100:0.0;",
        "(((A,B)),(C));",
        "( ( A : 1 , B : 2 ) 95 : 1 , C ) ;",
        "((A:1:90:0.5,B::.5):nan,C:);",
        "[&R] ((A:1[&h={1,2}],B:1):0.04[q:0.3;x:1],C);",
        "((A[it's (odd), [nested]],B)'x;y':1,\"C\");",
        "\ufeff((A,B),C);\r\n\r\n",
        "# made by (me, you);\n((A,B),C);\n# ((A,C),B);",
        "Gene trees (rooted, 2020)\n\n((A,B),C);",
        "(\n  (A,\n   B\n  )\n  ,C\n):0.0\n;",
        "((A:0.12\n34,B),C);",
        "locus 1\t((A,B),C);",
        "locus_1 ((A,B),C);",
        'locus1,"((A,B),C);"',
    ],
)
def test_decoration_changes_nothing(text):
    assert table(text) == {AB: 1}


def test_trees_may_share_a_line_or_lack_semicolons():
    expected = {AB: 2, AC: 1}
    assert table(AB + AC + AB) == table("((A,B),C)\n((A,C),B)\nx\t((A,B),C)") == expected


def test_awkward_names_survive_a_round_trip():
    names = [
        "An. gambiae",
        "O'Hara",
        "Müller",
        "a;b",
        "(c,d):1",
        "[e]",
        "#H1",
        "50%41",
        '"q"',
        "s#1",
    ]
    tree = random_tree(random.Random(0), names)
    assert read_gene_trees(newick(tree)).topologies == (tree,)
    assert read_gene_trees("((s#1,s#2),50%41);").species == ("50%41", "s#1", "s#2")


def test_names_before_trees_name_the_loci_and_other_lines_are_reported():
    genes = read_gene_trees(f"My trees\nadh\t{AB}\n{AC}")
    assert genes.by_locus.names == ["adh", "2"]
    assert "Left out 1 line (not a tree): 'My trees'." in genes.summary()


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_nexus_with_translate_and_weights(case):
    words = map(case, ["#Nexus", "Begin Trees", "Translate", "Tree", "W", "End"])
    text = """{0} [a comment; with (brackets)]
        {1}; {2} 1 A, 2 'B', 3 C;
        {3} * one = [&{4} 0.4] ((1,2)3,3);
        {3} 'two words' [p = 0.1] = [&R] [&{4} 1/4] ((1:1,3:2):3,2);
        {5};""".format(*words)
    assert table(text) == {AB: 0.4, AC: 0.25}


def test_nexus_blocks_keep_their_own_translations():
    text = """#NEXUS
        begin taxa; taxlabels A B C; end;
        begin notes; text it's free; end;
        begin trees; tree t = ((1,2),C); end;
        begin trees; translate 1 A, 2 C, 3 B; tree t = ((1,2),3); end;"""
    assert table(text) == {AB: 1, AC: 1}


def test_gene_trees_in_a_networks_block():
    text = f"#NEXUS\nbegin networks; network n = ((A,(B)#H1),(#H1,C)); network g = {AB} end;"
    assert table(text) == {AB: 1}
    assert len(read_network(text).reticulations) == 1


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("(all)", {AB: 2, AC: 1, BC: 1}),
        ("(g2-g4)", {AB: 1, AC: 1, BC: 1}),
        ("(g1, g3)", {AB: 1, AC: 1}),
        ("({g1-g2},{g3 - g4})", {AB: 1, AC: 0.5, BC: 0.5}),
        ("({g1,g3}, g4)", {AB: 0.5, AC: 0.5, BC: 1}),
    ],
)
def test_phylonet_command_chooses_trees_and_loci(choice, expected):
    assert table(nexus([AB, AB, AC, BC], f"InferNetwork_MP {choice} 1")) == expected


def test_phylonet_command_gives_the_map_unless_the_user_does():
    text = nexus(
        ["((a1,b1),a2);", "((a1,a2),b1);"], "InferNetwork_MP (g1) 1 -a <A:a1,a2; B:b1> -x 5"
    )
    genes = read_gene_trees(text)
    assert genes.species_of == {"a1": "A", "a2": "A", "b1": "B"}
    assert "Left out 1 tree (not in the PhyloNet command)." in genes.summary()
    assert read_gene_trees(text, taxon_map={"X": ["a1", "b1"]}).species == ("X", "a2")


def test_ms_blocks_are_loci_weighted_by_segment_length():
    segments = f"[300]{AB}\n[100]{AC}\n"
    text = f"ms 3 2 -T -r 1 400\n1 2 3\n\n//\n{segments}segsites: 1\n0\n1\n0\n\n//\n[400]{AC}\n"
    assert table(text) == {AB: 0.75, AC: 1.25}
    assert read_gene_trees(text).report.left_out == []
    assert table(segments) == {AB: 1, AC: 1}
    assert table(text, locus_per="tree") == {AB: 1, AC: 2}
    assert table(text, locus_per="file") == {AB: 0.375, AC: 0.625}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("(O,C,(A,B)95.2/100:0.5);", {"collapse": 99}, AB),
        ("(O,C,(A,B)95.2/100:0.5);", {"collapse": 99, "support": 1}, "(A,B,C);"),
        ("(O,C,(A,B)50);", {"collapse": 50}, AB),
        ("((A,O)30,B,(C,D)90);", {"collapse": 50}, "(A,B,(C,D));"),
        ("((A,B)30,(C,O));", {"collapse": 50}, "(A,B,C);"),
        ("((A,B),(C,O)30);", {"collapse": 50}, "(A,B,C);"),
        ("(O,((A,B)40,C));", {"collapse": 50}, "(A,B,C);"),
        ("(O,((A,B)0.4,C)1);", {"collapse": 0.5}, "(A,B,C);"),
        ("(O,(((A,B)40,D)90,C));", {"collapse": 50, "keep": "A,B,C"}, AB),
    ],
)
def test_supports_belong_to_splits(text, options, expected):
    assert table(text, outgroup="O", **options) == {expected: 1}


def test_collapsing_rooted_trees_is_not_mistaken_for_unrootedness():
    assert table("(O,((A,B)40,C));", collapse=50) == {"((A,B,C),O);": 1}
    assert table("((A,B)40,C);", collapse=50) == {"(A,B,C);": 1}


def test_trees_are_rooted_on_the_outgroups_they_have():
    text = """both\t(A,B,(C,(O1,O2)));
        one\t(A,C,(B,O2));
        around\t(O1,(O2,(A,(B,C))));
        neither\t(A,B,C);
        apart\t((O1,A),B,(C,O2));"""
    assert table(text, outgroup=["O1", "O2"]) == {AB: 1, AC: 1, BC: 1}
    genes = read_gene_trees(text, outgroup="O", taxon_map={"O": ["O1", "O2"]})
    assert [(part.count, part.names) for part in genes.report.left_out] == [
        (1, ("neither",)),
        (1, ("apart",)),
    ]
    assert "2 trees left out" in repr(genes)


def test_a_locus_counts_once_after_losing_some_trees():
    assert table("(O,C,(A,B)); (A,B,C);", outgroup="O", locus_per="file") == {AB: 1}


def test_summary_counts_missing_species_and_polytomies():
    genes = read_gene_trees(f"(((A,B),C),D); {AB} ((A,B,C),D); (A,D); (A);")
    assert (genes.loci, genes.missing, genes.polytomies) == (4, {"B": 1, "C": 1, "D": 1}, 1)
    assert "1 tree (fewer than two leaves remain): locus 5" in genes.summary()


def test_a_star_among_rooted_trees_is_a_polytomy():
    star = "(A,B,C,D,E,F,G,H,I);"
    assert table(star + AB) == {star: 1, AB: 1}
    network = "((((A,B),(C)#H1),(D,#H1)),((E,F),(G,(H,I))));"
    assert log_likelihood(network, star + AB) == pytest.approx(log_likelihood(network, AB))
    assert mdc_cost(network, star + AB) == 0


@pytest.mark.slow
def test_copies_of_one_tree_are_one_topology():
    assert table(f"{AB}\n" * 200_000) == {AB: 200_000}


@pytest.mark.parametrize("text", ["(A,B,(C,D)); (A,C,(B,D));", f"[&U]{AB}", "(A,B,C); (A,B);"])
def test_unrooted_trees_need_an_outgroup_or_a_declaration(text):
    with pytest.raises(UnrootedError, match=r"look unrooted.*outgroup.*declare") as refusal:
        read_gene_trees(text)
    assert {"A", "B", "C"} <= refusal.value.report.species_of.keys()
    assert read_gene_trees(text, rooted=True).loci == text.count(";")
    assert read_gene_trees(text.replace("[&U]", "") + "[&R](A,B,C);").loci == text.count(";") + 1


def test_one_rooted_tree_among_many_unrooted_ones_earns_a_note():
    genes = read_gene_trees("(A,B,C);" + AB + "(A,B,C);" * 1000)
    assert "look unrooted were read as rooted" in genes.summary()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (f"{AB}\n((A,C),B;", {}, "Tree 2, line 2, column 9: The tree ends with 1"),
        (f"((A,C),B\n{AB}", {}, "Line 2, column 1: A comma, or the semicolon"),
        (f"{AB}\nA,C),B);", {}, "line 2, column 1: This looks like a tree"),
        (f"{AB}\n\uff08\uff08A,C\uff09,B\uff09;", {}, "line 2, column 1: This tree has full-width"),
        ("\uff08A\uff0cB\uff0cC\uff09\uff1b\n", {}, "Line 1, column 1: This tree has full-width"),
        (f"{AB}\nA,(C,B));", {}, "line 2, column 2: This comma is outside"),
        (f"{AB}\n(A,C),B;", {}, "line 2, column 6: This comma is outside"),
        (f"{AB}\n((1:0.1 2:0.2),3);", {}, "comma is missing before '2'"),
        ("((A,B),A);", {}, "column 8: The leaf 'A' appears twice"),
        (f"{AB}((A,(B)#H1),(#H1,C));", {}, "network and not a gene tree"),
        ("((A,B)0.9,C);", {"collapse": 50}, r"lie in 0–1.*such as 0\.5"),
        (AB, {"collapse": 50}, "No edge has a support"),
        ("((A,B)90,C);", {"collapse": 50, "support": 2}, "in place 2"),
        (AB, {"collapse": float("nan")}, "not nan"),
        (AB, {"locus_per": "gene"}, "not 'gene'"),
        (AB, {"burn_in": 25}, "not 25"),
        (AB, {"rooted": False}, "need an outgroup"),
        (AB, {"outgroup": "c"}, "no 'c' .* Did you mean 'C'"),
        (AB, {"keep": ["A", "Zebra"]}, "no 'Zebra' .* Choose from A, B, C"),
        (AB, {"keep": "A"}, "two leaves at least"),
        ("((O,A),(P,B));", {"outgroup": "O,P"}, "No tree is left.*apart"),
        (f"[&W -1]{AB}", {}, "weight must be.*not '-1'"),
        (f"{AB}\n[&W inf]{AB}", {}, "Tree 2.*not 'inf'"),
        (f"[&W nan]{AB}", {}, "not 'nan'"),
        (f"[&W 1/0]{AB}", {}, "not '1/0'"),
        (f"[&W 0]{AB}", {}, "weight 0"),
        (nexus([AB], "X (g1-g7)"), {}, "Line 6.*'g1-g7'"),
        (nexus([AB], "X ({g1)"), {}, "braces"),
        (nexus([AB, "A,B);"]), {}, "Tree 2, line 4"),
        (nexus(["((A,B),C)", AB]), {}, "Line 4"),
        pytest.param("(" * 251 + "A,B" + ")" * 251, {}, "nested at most 250", id="deep"),
        pytest.param(f"({','.join(map(str, range(5001)))})", {}, "at most 5,000", id="wide"),
    ],
)
def test_refusals_name_the_place_and_the_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        read_gene_trees(text, **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">A\nACGT\n>B (2)\nACGT", "alignment, and gene trees are needed"),
        ("2 4\nA ACGT\nB ACGT", "alignment"),
        ("#NEXUS\nbegin data;\nmatrix\nA AC(GT)\n;\nend;", "alignment"),
        ("((A,(B)#H1),(#H1,C));", "species networks"),
        ("\n", "is empty"),
    ],
)
def test_other_kinds_of_file_are_recognised(text, message):
    with pytest.raises(NoGeneTreesError, match=message):
        read_gene_trees(text)


def test_the_deepest_tree_can_be_rooted_at_its_deepest_leaf():
    def ladder(prefix):
        return "(" * 249 + f"{prefix}0," + "),".join(f"{prefix}{n}" for n in range(1, 250)) + ")"

    genes = read_gene_trees(f"({ladder('a')},{ladder('b')});", outgroup="a0")
    assert genes.polytomies == 0
    assert table(genes, keep="a1,b0,b1") == {"(a1,(b0,b1));": 1}
    assert genes.keep(["a1", "b0", "b1"]).topologies == (("a1", ("b0", "b1")),)


def from_dendropy(node):
    return join(map(from_dendropy, node.child_nodes())) if node.taxon is None else node.taxon.label


@pytest.mark.parametrize("seed", range(60))
def test_rooting_collapsing_and_pruning_agree_with_dendropy(seed):
    rng = random.Random(seed)
    tree = random_tree(rng, "ABCDEFGO", polytomies=0.2)
    keep = rng.sample("ABCDEFG", rng.randint(3, 7))
    theirs = dendropy.Tree.get(data=newick(tree), schema="newick", rooting="force-unrooted")
    theirs.deroot()
    for node in theirs.internal_nodes(exclude_seed_node=True):
        node.label = str(rng.randint(2, 99))
        node.edge.length = int(node.label)
    text = theirs.as_string("newick") + "(O,(A,B)99,C,D,E,F,G);"
    for node in theirs.internal_nodes(exclude_seed_node=True):
        if node.edge.length < 40:
            node.edge.collapse()
    theirs.reroot_at_node(theirs.find_node_with_taxon_label("O").parent_node)
    theirs.retain_taxa_with_labels(keep)
    ours = read_gene_trees(text, outgroup="O", collapse=40, keep=keep)
    assert ours.topologies[0] == from_dendropy(theirs.seed_node)


def test_gene_trees_pass_through_or_are_read_again():
    genes = read_gene_trees("(((a1,B),a2),O); (((a1,a2),B),O); (a1,(B,(a2,O)));")
    assert read_gene_trees(genes) is genes
    again = read_gene_trees(genes, outgroup="O", taxon_map={"A": ["a1", "a2"]})
    assert table(again) == {"((B,a1),a2);": 2, "(B,(a1,a2));": 1}
    assert (again.species, again.by_locus.names) == (("A", "B"), ["1", "2", "3"])
    bare = GeneTrees.from_frequencies({(("A", "B"), ("C", "O")): 2.5})
    assert table(bare, outgroup="O") == {AB: 2.5}
    assert read_gene_trees(bare, outgroup="O").by_locus is None


def test_keep_and_rename_keep_the_loci():
    genes = read_gene_trees(
        nexus(["(((A,B),C),D);", "((A,B),(C,D));", "(D,E);", AC], "X ({g1-g2},g3,g4)")
    )
    kept = genes.keep("ABC")
    assert table(kept) == table(genes, keep="A,B,C") == {AB: 1, AC: 1}
    assert kept.by_locus.names == ["g1", "g4"]
    assert np.array_equal(kept.by_locus.weight, [1, 1])
    renamed = kept.rename_species("A", "Z")
    assert table(renamed) == {"((B,Z),C);": 1, "(B,(C,Z));": 1}
    assert renamed.by_locus.names == ["g1", "g4"]
    with pytest.raises(InputError, match="already have a species 'B'"):
        kept.rename_species("A", "B")
    mapped = read_gene_trees(AB, taxon_map={"X": ["A", "B"]}).rename_species("X", "A")
    assert mapped.species_of == {"A": "A", "B": "A", "C": "C"}


@pytest.mark.slow
def test_toytree_objects():
    import toytree

    tree = toytree.tree("(((A:1,B:2)40:1,C:1)90:1,D:1);")
    tree.get_nodes("A")[0].name = "An. gambiae"
    assert table([tree, tree], collapse=50) == {"(('An. gambiae',B,C),D);": 2}
    assert table(toytree.mtree([AB, AC, AB])) == {AB: 2, AC: 1}
    assert read_network(tree) == parse_network("((('An. gambiae',B),C),D);")


def test_progress_rises_and_can_cancel():
    text = f"{AB}\n" * 5000
    fractions = []
    read_gene_trees(text, progress=fractions.append)
    assert len(fractions) > 3
    assert fractions == sorted(fractions)

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_gene_trees(text, progress=cancel)
