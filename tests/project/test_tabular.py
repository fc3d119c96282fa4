"""Results and networks show themselves in a notebook."""

import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import pytest

import ncmviz
from ncmviz.tabular import Columns, LazyColumn, Tabular, one_row


@dataclass(frozen=True)
class Sample(Tabular):
    table: Columns

    def headline(self):
        return "<i>a sample"

    def columns(self):
        return self.table


def test_a_dataclass_keeps_the_short_repr():
    assert repr(Sample({"x": range(1000)})) == "<Sample: <i>a sample>"


def test_text_stays_text():
    for table in ({"<b>": ["<script>", "&"]}, one_row(**{"<b>": "<script>"})):
        page = Sample(table)._repr_html_()
        assert "&lt;script&gt;" in page
        assert not any(mark in page for mark in ("<b><b>", "<th><b>", "<script>", "<i>"))


def test_only_the_rows_shown_are_made():
    made = []
    column = LazyColumn(10**9, lambda: map(made.append, range(10**9)))
    assert "all 1,000,000,000 rows" in Sample({"x": column})._repr_html_()
    assert len(made) == 20


def test_a_data_frame_has_numbers_and_newick():
    network = ncmviz.read_network("((A,B):1,C);")
    frame = Sample({"network": [network], "n": np.array([3]), "x": np.array([0.5])}).to_pandas()
    assert frame.to_dict("records") == [{"network": "((A,B):1,C);", "n": 3, "x": 0.5}]
    assert list(Sample({"x": []}).to_pandas().columns) == ["x"]


def test_a_network_draws_itself():
    assert ">Zebra<" in ncmviz.read_network("((A,(Zebra)#H1),(#H1,C));")._repr_svg_()


def test_a_key_tells_parameters_apart():
    texts = ["((A,B):1,C);", "(C,(B,A):1);", "((A,B):2,C);", "((A,B),C);"]
    one, same, longer, bare = map(ncmviz.read_network, texts)
    assert len({one, same, longer, bare}) == 1
    assert len({one.key, same.key, longer.key, bare.key}) == 3
    assert one.topology().key == bare.key


@pytest.mark.parametrize("tree", [(("A", "B"), ("A", "C")), (("A", "B"), ("A", "B"))])
def test_a_repeated_leaf_is_no_reticulation(tree):
    with pytest.raises(ncmviz.InputError, match="appears 2 times"):
        ncmviz.Network.from_tree(tree)


def test_the_version_is_the_installed_one():
    assert ncmviz.__version__ == version("ncmviz")


def test_showing_needs_no_pandas():
    code = "import sys, ncmviz.tabular; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
