"""The gene trees of other programs: each small input in data/inputs stands for a kind."""

import lzma
import random
from pathlib import Path

import numpy as np
import pytest

from ncmviz.coalescent.resampling import resampled_totals
from ncmviz.coalescent.scores import log_likelihood
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import yeasts
from ncmviz.exports.phylonet import phylonet_nexus
from ncmviz.formats.gene_trees.errors import MapNeededError, OptionNeededError, UnrootedError
from ncmviz.formats.gene_trees.name_rules import propose_taxon_map
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.gene_trees import Window
from ncmviz.phylo.trees import newick, relabel
from tests.formats.test_reading_files import posterior, uploaded, zipped
from tests.formats.test_reading_gene_trees import AB, AC, BC, table
from tests.support.generated import random_tree

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
N = parse_network("((elm,(fir)#H1),((#H1,oak),ash));")
EF, EO, BALANCED = "(ash,((elm,fir),oak));", "(ash,((elm,oak),fir));", "((ash,oak),(elm,fir));"


def read(name, **options):
    return read_gene_trees(INPUTS / name, **options)


def question(source, **options):
    with pytest.raises(OptionNeededError) as asked:
        read_gene_trees(source, **options)
    return asked.value


@pytest.mark.parametrize(
    ("name", "options", "expected", "said"),
    [
        ("zero_edges.nwk", {}, {EF: 6, "(ash,(elm,fir,oak));": 10}, "Collapsed 10 inner edges"),
        ("zero_edges.nwk", {"collapse_length": 0}, {EF: 6, EO: 10}, "16 loci"),
        ("joined_beside", {}, {BALANCED: 1, EF: 1, EO: 1}, "other files too): all.treefile"),
        ("two_tree_columns.csv", {"column": "rooted"}, {EF: 1, EO: 1}, "(no tree): w2"),
        ("twice.con.tre", {"collapse": 0.9}, {"(ash,(elm,fir),oak);": 1}, "written twice"),
        ("starbeast", {}, {BALANCED: 1, EF: 1}, "species trees): species.trees"),
        ("revbayes/adh.trees", {}, {EF: 1}, "2 trees (burn-in"),
        ("revbayes", {"locus_per": "file", "burn_in": 0.25}, {EF: 2}, "4 trees (burn-in"),
        ("counted.txt", {}, {EF: 900, BALANCED: 60, EO: 40}, "count of loci"),
        ("counted.txt", {"numbers": "names"}, {EF: 1, BALANCED: 1, EO: 1}, "3 loci"),
        ("underscores.nex", {}, {"((U_minor,fir),oak);": 2}, "3 individuals"),
        ("windows.trees", {}, {BALANCED: 1, EF: 1}, "2 rows (no tree): 1, 3"),
        ("tskit.nex", {}, {"(((n0,n1),n2),n3);": 0.99, "(((n0,n2),n1),n3);": 0.01}, "spans"),
        (
            "raxml_labels.nwk",
            {"outgroup": "out", "collapse": 50},
            {"((ash,oak),elm,fir);": 1},
            "50",
        ),
        ("adh.con.tre", {"outgroup": "out", "collapse": 0.9}, {"((ash,oak),elm,fir);": 1}, "0.9"),
        (
            "phyluce.nwk",
            {"taxon_map": "auto"},
            {"((elm,fir),oak);": 1, "((elm,oak),fir);": 1},
            "uce",
        ),
        ("twisst.weights.tsv", {}, {EF: 1.75, "(ash,(elm,(fir,oak)));": 0.25}, "2 loci"),
        ("part_unrooted.nwk", {"outgroup": "out"}, {EF: 3}, "2 trees (no outgroup"),
    ],
)
def test_what_a_file_gives_and_says(name, options, expected, said):
    genes = read(name, **options)
    assert table(genes) == expected
    assert said in genes.summary()


@pytest.mark.parametrize(
    ("name", "options", "species"),
    [
        ("orthofinder_small.txt", {"taxon_map": "auto"}, "Abies_alba Ulmus_glabra Ulmus_minor"),
        ("phyluce.nwk", {"taxon_map": "*_{species}"}, "elm fir oak"),
        ("phyluce.nwk", {"taxon_map": r"re:uce-\d+_(.+)"}, "elm fir oak"),
        ("bpp_gtree.L1", {"taxon_map": INPUTS / "bpp_Imap.txt"}, "elm fir oak"),
        ("phylonet_polytomous.nex", {}, "ash elm fir oak"),
        ("reversed_name.nwk", {"taxon_map": "auto"}, "ash elm fir oak"),
        ("reversed_name.nwk", {"similar_names": "merge"}, "ash elm fir oak"),
        ("reversed_name.nwk", {"similar_names": "separate"}, "_R_fir ash elm fir oak"),
        (
            "unmapped.nwk",
            {"taxon_map": INPUTS / "unmapped.txt", "similar_names": "merge"},
            "elm fir oak",
        ),
        ("same_name_twice.nwk", {"paralogs": "individuals"}, "ash elm fir oak"),
        (
            "hybpiper.nwk",
            {"taxon_map": "auto", "paralogs": "skip"},
            "Abies_alba Abies_grandis Ulmus_glabra Ulmus_minor",
        ),
    ],
)
def test_tips_become_species(name, options, species):
    assert read(name, **options).species == tuple(species.split())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("orthofinder_small.txt", {}, r"No name occurs in two loci.*gives 3 species.*--map auto"),
        ("unmapped.nwk", {"taxon_map": INPUTS / "unmapped.txt"}, r"'elm.XW_93'.*species 'elm'"),
        ("reversed_name.nwk", {}, "'_R_fir' is never in a tree with 'fir'"),
        ("hybpiper.nwk", {}, "probably of the species 'Abies_alba'"),
        ("hybpiper.nwk", {"taxon_map": "auto"}, "may be paralogs"),
        ("same_name_twice.nwk", {}, "appears twice.*--paralogs individuals.*--paralogs skip"),
        ("two_tree_columns.csv", {}, "--column unrooted.*--column rooted"),
        ("part_unrooted.nwk", {}, "2 have a root of three or more ways, and lack out"),
        ("argweaver.smc", {}, "ARGweaver"),
        ("treemix.treeout", {}, "TreeMix"),
        ("alignment.phy", {}, r"alignment\.phy is an alignment"),
        ("cf_table.csv", {}, "concordance factors.*Give the gene trees"),
        ("bootstrap_list.txt", {}, "list of files"),
        ("bpp_msci.nwk", {}, "species networks"),
        ("genes.nwk", {"taxon_map": INPUTS / "alignment.phy"}, "is an alignment, not a taxon map"),
        ("genes.nwk", {"taxon_map": "re:("}, "no regular expression"),
        ("genes.nwk", {"outgrup": "ash"}, "Did you mean 'outgroup'"),
    ],
)
def test_questions_and_refusals_name_the_cause(name, options, message):
    with pytest.raises(InputError, match=message):
        read(name, **options)


@pytest.mark.parametrize(
    ("name", "species"),
    [
        ("orthofinder_small.txt", "Abies_alba Ulmus_glabra Ulmus_minor"),
        ("hybpiper.nwk", "Abies_alba Abies_grandis Ulmus_glabra Ulmus_minor"),
        ("phyluce.nwk", "elm fir oak"),
    ],
)
def test_proposals(name, species):
    assert sorted(propose_taxon_map(read(name, taxon_map={}).individuals)) == species.split()


@pytest.mark.parametrize("tip", ["{species}_g{locus}.t1", "gene{locus}|{species}"])
@pytest.mark.slow
def test_names_become_species_before_they_are_counted(tip):
    rng = random.Random(0)
    species = ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"]
    trees = [random_tree(rng, species) for _ in range(900)]
    names = [{s: tip.format(species=s, locus=n) for s in species} for n in range(900)]
    text = "\n".join(map(newick, map(relabel, trees, names, strict=True)))
    expected = table("".join(map(newick, trees)))
    listed = "\n".join(f"{name}\t{s}" for of_locus in names for s, name in of_locus.items())
    assert table(text, taxon_map="auto") == table(text, taxon_map=listed) == expected
    with pytest.raises(MapNeededError, match="gives 6 species"):
        read_gene_trees(text)
    with pytest.raises(InputError, match="at most 5,000"):
        read_gene_trees(text, taxon_map={})


def test_paralogs_score_as_individuals_or_are_left_out():
    text = "(((elm,fir),(elm,oak)),ash); (((elm,fir),oak),ash);"
    named = read_gene_trees(text.replace("(elm,oak", "(e2,oak"), taxon_map="elm: elm, e2")
    assert log_likelihood(N, read_gene_trees(text, paralogs="individuals")) == pytest.approx(
        log_likelihood(N, named)
    )
    skipped = read_gene_trees(text, paralogs="skip")
    assert table(skipped) == {EF: 1}
    assert "(several tips of one name or species): locus 1" in skipped.summary()


def test_names_that_never_meet_are_named():
    assert "perhaps one species: a1 and a2." in read_gene_trees("((a1,B),C);((a2,B),C);").summary()
    assert question("((elm,B),C); ((Elm,B),C); ((elm,C),B);").question.startswith("The leaf 'Elm'")
    assert len(read_gene_trees("((mel,mel_east),C); ((mel,C),D);").species) == 4
    assert "not as reticulations: s#1" in read_gene_trees("((s#1,B),C);").summary()
    assert "An.\xa0gambiae" in read_gene_trees("(('An.\xa0gambiae',B),C);").species


def test_edges_with_no_signal_do_not_change_the_score():
    assert log_likelihood(EF, read("zero_edges.nwk")) == pytest.approx(-10.19268842)


@pytest.mark.parametrize("length", ["0.000001", "1e-06", "2.9E-6", "0", "0.0", "0.00001", "-0.1"])
@pytest.mark.parametrize("label", ["", "100", "[&x=1]", "'n 1'"])
def test_spellings_of_a_short_edge(label, length):
    text = f"(((A:1,B:2){label}:{length},C:1):0.000011,(D:3,E:1):1):0.0;"
    assert table(text) == {"((A,B,C),(D,E));": 1}
    assert table(text, collapse_length=0.5) == {"((A,B,C),(D,E));": 1}


@pytest.mark.parametrize(
    "text",
    [
        "(((A:0,B:0):0,C:0):0,D:0);",
        "(((A:1e-6,B:3e-6):2e-6,C:1e-6):4e-6,D:1e-6);",
        "(((A:1,B:1):0.000,C:1):1,D:2);",
        "ms 4 1 -T\n//\n(((A:1,B:2):0.000,C:1):1,D:2);",
        posterior(["(((A:1,B:2):1e-7,C:1):1,D:2);"] * 2),
        "(((A:1,B:2):1,C:1):0.0,D:2);",
        "((((A:1,B:2):1):0,C:1):1,D:2);",
    ],
    ids=["zero", "tiny", "simulated", "ms", "posterior", "beside the root", "one child"],
)
def test_short_edges_that_are_no_floor_stay(text):
    assert table(text) == {"(((A,B),C),D);": 1}


def test_an_edge_with_no_signal_does_not_part_the_outgroup():
    assert table("((O1:1,C:2):1e-6,O2:1,(A:1,B:1):1);", outgroup="O1,O2") == {AB: 1}


@pytest.mark.parametrize(
    "clade",
    [
        ":0.1[{}]",
        "[&prob={},prob_stddev=0.9]:0.1[&length_mean=0.1]",
        "[&height=1,height_range={{1,2}},posterior={}]:1",
        "n1:0.1[&&NHX:S=x:B={}]",
        "'[pp1={};pp2=0.5;f1=3]':0.1",
    ],
)
def test_supports_in_brackets(clade):
    text = f"(((A[&prob=0.1],B){clade.format(0.3)},C){clade.format(0.9)},D);"
    assert table(text, collapse=0.5) == {"((A,B,C),D);": 1}
    assert table(text) == {"(((A,B),C),D);": 1}


def test_a_ranked_outgroup_loses_no_locus_and_a_kept_one_stays():
    text = "((O1,A),O2,(B,C)); (O2,C,(A,B));"
    assert table(text, outgroup="O1,O2") == {AB: 1}
    assert table(text, outgroup="O1,O2", rank_outgroup=True) == {BC: 1, AB: 1}
    assert table("(O1,B,(A,(C,O2)));", outgroup="O2,O1", rank_outgroup=True) == {"((A,B),C);": 1}
    kept = table("(O1,O2,(O3,(C,(A,B))));", outgroup="O1,O2,O3", keep_outgroup=True)
    assert kept == {"(((A,B),C),((O1,O2),O3));": 1}


def test_windows_keep_their_numbers_and_coordinates():
    assert read("windows.trees").by_locus.names == ["2", "4"]
    genes = read("two_tree_columns.csv", column="rooted")
    assert genes.by_locus.names == ["w1", "w3"]
    assert genes.keep(["elm", "fir"]).by_locus.windows == [("", 0, 10_000), ("", 20_000, 30_000)]
    assert genes.to_pandas()["span"].tolist() == [10_000, 10_000]
    assert read("tskit.nex", locus_per="tree").by_locus.windows[1] == ("", 9900, 9950)
    for text in (f"2L:5-9\t{AB}", f"2L\t5\t9\t{AB}", f"chrom\tstart\tend\ttree\n2L\t5\t9\t{AB}"):
        assert read_gene_trees(text).by_locus.windows == [Window("2L", 5, 9)]


def test_a_count_of_taxa_above_the_trees_is_no_alignment():
    assert table("3 1\n((ALBA, ABIES), C);") == {"((ABIES,ALBA),C);": 1}


def test_numbers_before_trees():
    assert table(f"1 {AB}\n2 {AC}") == table(f"4471 {AB}\n5032 {AC}") == {AB: 1, AC: 1}
    assert question(f"9 {AB}\n2 {AC}").option == "numbers"
    counts = {AB: 9, AC: 2}
    assert table(f"9 {AB}\n2 {AC}", numbers="counts") == counts
    assert table(f"tree\tcount\n{AB}\t9\n{AC}\t2") == counts


def test_a_file_beside_its_copy_counts_once():
    lengths = [(n + 1) / 10 for n in range(4)]
    unrooted = "".join(f"(O:2,C:1,(A:1,B:{x}):1);" for x in lengths)
    rerooted = "".join(f"(O:1,(C:1,(A:1,B:{x}):1):1);" for x in lengths)
    for names in (("a.treefile", "b.treefile"), ("genes.tre", "genes_rooted.tre")):
        genes = uploaded(dict(zip(names, (unrooted, rerooted), strict=True)), outgroup="O")
        assert table(genes) == {AB: 4}
    files = {"g1.tre": "(A,B,C);", "g2.tre": "(A,B,C);", "g1_rooted.tre": AB, "g2_rooted.tre": AC}
    assert table(uploaded(files)) == {AB: 1, AC: 1}


@pytest.mark.parametrize(
    "options",
    [
        {"burn_in": 0.5},
        {"support": 1},
        {"collapse": 10},
        {"collapse_length": 0.1},
        {"keep_outgroup": True},
        {"paralogs": "skip"},
        {"similar_names": "merge"},
        {"column": "tree"},
        {"numbers": "counts"},
        {"kind": "*.ufboot"},
        {"taxon_map": "auto"},
        {"taxon_map": "{species}_*"},
    ],
    ids=str,
)
def test_an_option_with_no_effect_says_so(options):
    genes = read_gene_trees("((A,B)90,C); ((A,C)90,B);", **options)
    assert table(genes) == {AB: 1, AC: 1}
    assert "had no effect" in genes.summary()


def test_compressed_files_and_files_that_are_not_text():
    expected = {BALANCED: 1, EF: 1, EO: 1}
    packed = lzma.compress("".join(expected).encode())
    assert table(INPUTS / "genes.nwk.bz2") == table(uploaded({"g.xz": packed})) == expected
    workbook = zipped({"[Content_Types].xml": "", "xl/sheet.xml": ""})
    for name, content in {"b.xlsx": workbook, "s.trees": b"\x89KAS\r\n\x1a\n\0"}.items():
        with pytest.raises(InputError, match=rf"^{name} is not text.*export"):
            uploaded({name: content})


def test_a_map_of_any_name_is_offered():
    genes = uploaded({"genes.tre": AB, "species.txt": "A X\nB X\nC Y"})
    assert (genes.species, genes.report.possible_maps) == (("A", "B", "C"), ["species.txt"])
    assert "may be a taxon map: species.txt" in genes.summary()


def test_a_root_of_three_ways_among_rooted_trees_is_counted():
    assert "(1 tree with three" in read_gene_trees("((A,B),(C,D)); (A,B,(C,D));").summary()
    with pytest.raises(UnrootedError):
        read("part_unrooted.nwk")
    assert read("part_unrooted.nwk", rooted=True).loci == 5
    assert "in 2 trees, as the PHYLONET command does" in read("phylonet_polytomous.nex").summary()


@pytest.mark.parametrize("other", ["ULMUS", "Ulmus.", "\uff35lmus"])
def test_a_species_that_the_map_spells_in_two_ways(other):
    taxon_map = f"a,{other}\nb,Ulmus\nc,Ulmus\nd,Abies"
    with pytest.raises(OptionNeededError, match="only in its spelling"):
        read_gene_trees("((a,b),(c,d));", taxon_map=taxon_map)
    merged = read_gene_trees("((a,b),(c,d));", taxon_map=taxon_map, similar_names="merge")
    assert merged.species == ("Abies", "Ulmus")


@pytest.mark.parametrize("end", ["100000", '"100,000"', "100 000", "1e+05", "100000.0"])
def test_a_table_as_a_spreadsheet_saves_it(end):
    genes = read_gene_trees(f'My windows\nwhere,where,what\nstart,end,tree\n0,{end},"{AB}"\n')
    assert genes.by_locus.windows == [("", 0, 100_000)]
    assert "2 lines (not a tree)" in genes.summary()
    assert "no whole numbers: 1" in read_gene_trees(f'start,end,tree\n0,1.000,"{AB}"').summary()


def test_topology_weights_go_by_their_header():
    text = f"#topo1 {AB}\n#topo2 {AC}\nwindow,Topo2,Topo1,\nw,3,1,\nx,nan,nan,\n"
    assert table(text) == {AB: 0.25, AC: 0.75}
    with pytest.raises(InputError, match=r"Line 6.*needs 2 weights"):
        read_gene_trees(text + "y,,2")


@pytest.mark.slow
def test_a_weight_of_600_is_600_loci_when_resampling():
    def totals(text):
        return resampled_totals(np.array([[1.0, -1.0]]), read_gene_trees(text))

    assert np.array_equal(totals(f"[&W 600]{AB} [&W 400]{AC}"), totals(AB * 600 + AC * 400))


@pytest.mark.slow
def test_the_exported_yeasts_resample_as_the_yeasts_do():
    genes = yeasts()
    again = read_gene_trees(phylonet_nexus("((((Scer,Spar),Smik),Skud),Sbay);", genes))
    scores = np.arange(len(genes.topologies), dtype=float)[None]
    assert again.topologies == genes.topologies
    assert np.array_equal(resampled_totals(scores, again), resampled_totals(scores, genes))
