import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from ncmviz.errors import InputError
from ncmviz.examples.networks import scenario
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.theme import HIGHLIGHT
from ncmviz.markup import tag
from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.network import MAX_RETICULATIONS, MAX_SPECIES, Network
from tests.support.generated import random_network


def found(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{http://www.w3.org/2000/svg}}{tag}")


def texts(svg, tag="text"):
    return sorted(element.text for element in found(svg, tag))


def test_a_drawing_is_standalone_and_has_an_arrowhead_on_each_reticulation_edge():
    svg = draw_network(scenario("II"), width=600, height=200)
    assert svg._repr_svg_() == svg
    assert ElementTree.fromstring(svg).get("viewBox") == "0 0 600 200"
    assert texts(svg) == list("ABCDEF")
    assert sum(path.get("d").endswith("Z") for path in found(svg, "path")) == 4


def test_lengths_and_gammas_show_on_request():
    network = "((A:1,(B:2)#H1:3::0.25),(#H1,C));"
    assert texts(draw_network(network, lengths=True)) == list("123ABC")
    assert texts(draw_network(network, gammas=True)) == [*"ABC", "γ 0.25", "γ 0.75"]


def test_edges_take_colours_labels_and_highlights():
    network = scenario("I")
    first, second = network.edges[:2]
    svg = draw_network(
        network,
        highlight=[first],
        colours={second: "#123456"},
        labels={stem(network): "2 < 3"},
        hollow=network.reticulations,
    )
    strokes = [path.get("stroke") for path in found(svg, "path")]
    assert (strokes.count(HIGHLIGHT), strokes.count("#123456")) == (2, 1)
    assert "2 < 3" in texts(svg)
    assert sum("stroke-dasharray" in path.attrib for path in found(svg, "path")) == 2


def test_names_stay_text():
    names = ["<script>x</script>", '"/><g a="', "&amp;"]
    svg = draw_network(Network.from_tree(tuple(names)), width=900)
    assert texts(svg) == sorted(names)
    assert not found(svg, "script")
    assert texts(draw_network(Network.from_tree(("A\x01", "B")))) == ["A\ufffd", "B"]


def test_long_names_are_shortened_and_show_in_full_on_hover():
    names = [f"Saccharomyces {kind}" for kind in ("bayanus", "cerevisiae", "mikatae", "paradoxus")]
    svg = draw_network(Network.from_tree(tuple(names)))
    assert texts(svg) == ["S. bayanus", "S. cerevisiae", "S. mikatae", "S. paradoxus"]
    assert texts(svg, "title") == names
    cut = texts(draw_network(Network.from_tree(("x" * 500 + "1", "x" * 500 + "2"))))
    assert [name[-1] for name in cut] == ["1", "2"] and len(cut[0]) < 40


@pytest.mark.parametrize("options", [{"compact": True}, {"width": 40, "height": 40}, {}])
@pytest.mark.slow
def test_the_largest_network_stays_inside_its_picture(options):
    species = [f"species {number}" for number in range(MAX_SPECIES)]
    svg = draw_network(random_network(random.Random(11), species, MAX_RETICULATIONS), **options)
    width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split()[2:])
    assert len(texts(svg)) == MAX_SPECIES
    for circle in found(svg, "circle"):
        assert 0 < float(circle.get("cx")) < width and 0 < float(circle.get("cy")) < height


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"width": 0}, "at least 40"),
        ({"highlight": [(0, 1)]}, "no edge"),
        ({"layout": lay_out(scenario("II"))}, "another network"),
    ],
)
def test_bad_options_are_refused(options, why):
    with pytest.raises(InputError, match=why):
        draw_network(scenario("I"), **options)


@pytest.mark.slow
def test_the_editor_needs_no_heavy_library():
    code = "import sys, ncmviz.app.editor.widget; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"numba", b"bokeh", b"scipy", b"toytree"} & set(loaded.split())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Macaca", "Mandrillus", "Papio", "Pan", "Pongo", "Homo"], {"Mac…", "Man…", "Papio"}),
        ([f"Anopheles_{n}" for n in ("gambiae", "melas", "merus", "coluzzii")], {"gam…", "melas"}),
        ([f"{'x' * 30}{n}{'y' * 30}" for n in "abcdef"], set()),
    ],
)
def test_a_thumbnail_keeps_its_species_apart(names, expected):
    shown = texts(draw_network(Network.from_tree(tuple(names)), compact=True, width=96, height=72))
    assert len(set(shown)) == len(names) and expected <= set(shown)


def test_a_drawing_is_a_plain_string_to_programs_and_markup_to_the_builder():
    svg = draw_network("(A,B);")
    assert "<p>" + svg + "</p>" == "<p>{}</p>".replace("{}", svg) == tag("p", svg)
    assert svg.replace("<svg", "<svg id='x'").startswith("<svg id='x'")
