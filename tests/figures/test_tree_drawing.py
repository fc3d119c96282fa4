import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from ncmviz.errors import InputError
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.phylo.trees import join
from tests.support.generated import random_tree


def drawn_tree(svg):
    """The topology as a reader sees it: names at the ends of branches that meet in forks."""
    root = ElementTree.fromstring(svg)
    names = {float(text.get("y")): text.text for text in root.iterfind(".//{*}text")}
    below = {}
    for branch in root.find("{*}path").get("d").split("M")[1:]:
        numbers = tuple(map(float, re.findall(r"[\d.]+", branch)))
        below.setdefault(numbers[:2], []).append(numbers[-2:])

    def read(point):
        if point in below:
            return join(map(read, below[point]))
        return names[min(names, key=lambda y: abs(y - 4 - point[1]))]

    return read(min(below))


@pytest.mark.parametrize("seed", range(8))
def test_the_picture_shows_the_tree(seed):
    tree = random_tree(random.Random(seed), "ABCDEFGHIJ"[: 2 + seed], polytomies=0.3)
    assert drawn_tree(draw_tree(tree)) == tree


def test_names_stay_text_and_nothing_is_logged(capfd):
    tree = join([join(["<script>", "O'Hara & (co)"]), "a:1,b"])
    assert drawn_tree(draw_tree(tree, width=300)) == tree
    assert capfd.readouterr() == ("", "")


def test_newick_is_read_and_a_long_name_shows_on_hover():
    name = "Anopheles_quadriannulatus_from_Zimbabwe"
    root = ElementTree.fromstring(draw_tree(f"(({name},B),C);"))
    assert root.find(".//{*}title").text == name


def test_an_impossible_size_is_refused():
    with pytest.raises(InputError, match="pixels"):
        draw_tree(("A", "B"), width=0)


def test_toytree_is_imported_only_to_draw():
    code = "import sys, ncmviz.figures.drawings.tree; sys.exit('toytree' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
