import pytest

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.name_rules import propose_taxon_map
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.gene_trees.taxon_maps import assign_species, write_taxon_map

SPECIES_OF = {"a1": "A", "a2": "A", "b1": "B", "C": "C"}
ROWS = [("a1", "A"), ("a2", "A"), ("b1", "B")]


@pytest.mark.parametrize(
    "text",
    [
        "A:a1,a2\nB:b1",
        "<A:a1,a2; B:b1>",
        "\ufeff# species\r\nA : a1, a2\r\n\r\nB: b1\r\nC:C\r\nD:d1\r\n",
        "A: a1 a2\nB: 'b1'",
        "Samples of 2020: final\nindividual,species\na1,A\na2,A\n,\nb1,B\n",
        'sex,Species,sample\nf,A,"a1"\nm,A,a2\nf,B,b1',
        "a1   A\na2   A  \nb1  B",
        ",a1,A,\n,a2,A,\n,b1,B,",
    ],
)
def test_spellings_of_a_map(text):
    assert assign_species(SPECIES_OF, text) == SPECIES_OF


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " ", ", "])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("header", [[], [("allele", "species")], [("who", "what")]])
def test_two_columns(tmp_path, delimiter, order, header):
    path = tmp_path / "map.csv"
    path.write_text("\n".join(delimiter.join(row[::order]) for row in header + ROWS))
    assert read_gene_trees("(((a1,a2),b1),C);", taxon_map=path).species_of == SPECIES_OF


@pytest.mark.parametrize("text", ["A,A\na2,A", "A,A\nA,a2", "species,sample\nA,a2"])
def test_an_individual_may_share_its_species_name(text):
    assert assign_species(["A", "a2", "B"], text) == {"A": "A", "a2": "A", "B": "B"}


@pytest.mark.parametrize(
    ("taxon_map", "message"),
    [
        ({"A": ["A1", "a2"]}, "leaf 'a1' is in no species.*'A1'"),
        ("A1,A\nA2,A\nB1,B", "leaf 'a1' is in no species.*'A1'"),
        ("A:a1,a2\nB:a1", "'a1' in both 'A' and 'B'"),
        ("a1,C", "which column"),
        ("X:x1,x2", "names no leaf"),
        ("a1,A\na2,\nb1,B", "must name a species for 'a2'"),
    ],
)
def test_refusals(taxon_map, message):
    with pytest.raises(InputError, match=message):
        assign_species(SPECIES_OF, taxon_map)


def test_a_written_map_reads_back():
    taxon_map = {"An. gambiae": ["g 1", "O'Hara"], "<b>": ["x:y", "p,q;"], "#3": ["=1+1"]}
    species_of = {name: species for species, names in taxon_map.items() for name in names}
    assert assign_species(species_of, write_taxon_map(taxon_map)) == species_of


@pytest.mark.parametrize(
    ("names", "species"),
    [
        ("rosina.531 rosina.2071 ethilla.67", ["ethilla", "rosina"]),
        ("Pan_paniscus_1 Pan_paniscus_2 Pan_troglodytes_1 Homo_sapiens_1", None),
        ("a1 a2 b1 b2 c", ["a", "b", "c"]),
        ("S1A S1B S2A S2B", ["S1", "S2"]),
        ("S1A S1B S1C S2 S3", ["S1", "S2", "S3"]),
        ("Scer Spar Smik", []),
        ("Pan_paniscus Pan_troglodytes Homo_sapiens", []),
        ("t1 t2 t3", []),
    ],
)
def test_proposed_maps(names, species):
    expected = ["Homo_sapiens", "Pan_paniscus", "Pan_troglodytes"] if species is None else species
    assert sorted(propose_taxon_map(names.split()) or {}) == expected
