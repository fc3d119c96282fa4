import gzip
import random

import pytest

from ncmviz.coalescent.scores import mdc_cost
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.trees import newick
from tests.formats.test_reading_files import IQ_TREE_RUN, encoded, posterior, zipped
from tests.formats.test_reading_networks import SNAQ
from tests.support.generated import random_tree

HOSTILE = "<img src=x onerror=alert(1)>"


class DataView:
    def __init__(self, app):
        self.app, self.panel = app, app.view("data")

    def upload(self, files):
        payloads = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
            for name, content in encoded(files).items()
        ]
        self.panel.locator("input[type=file]").first.set_input_files(payloads)
        self.wait_until_sent()

    def paste(self, text):
        self.panel.locator(".ncm-paste textarea").fill(text)
        self.panel.locator(".ncm-paste button").click()
        self.wait_until_sent()

    def wait_until_sent(self):
        self.panel.locator(".ncm-upload:not([aria-busy])").wait_for()
        self.app.settle()

    def click(self, text):
        self.panel.get_by_role("button", name=text).click()
        self.app.settle()

    def choose(self, action, value):
        self.panel.locator(f'select[data-action$="{action}"]').select_option(value)
        self.app.settle()

    def type(self, action, value):
        self.panel.locator(f'[data-action$="{action}"]').fill(value)
        self.panel.locator(f'[data-action$="{action}"]').blur()
        self.app.settle()

    def tick(self, species):
        self.panel.locator(f'[data-action="read:keep"][data-value="{species}"]').click()
        self.app.settle()

    @property
    def counts(self):
        """Loci, topologies, species, individuals, missing species and loci with polytomies."""
        texts = self.panel.locator(".ncm-counts b").all_inner_texts()
        return [float(text.replace(",", "")) for text in texts]

    @property
    def text(self):
        return self.panel.inner_text()

    @property
    def species(self):
        return "".join(parse_network(self.app.newick).species)


@pytest.fixture
def data(app):
    return DataView(app)


def test_unrooted_trees_are_rooted_collapsed_and_pruned_in_place(app, data):
    before = app.newick, app.score("ncm")
    data.paste("(O,W,(X,(Y,Z)90/40)99/99); (O,W,(Y,(X,Z)90/95)99/99); (W,X,(Y,Z)99/99);")
    assert "look unrooted" in data.text
    assert (app.newick, app.score("ncm")) == before
    data.choose("outgroup", "O")
    assert (data.counts, data.species) == ([2, 2, 4, 4, 0, 0], "WXYZ")
    assert "Left out 1 tree (no outgroup in the tree): locus 3" in data.text
    data.type("collapse", "50")
    assert data.counts[5] == 1
    data.choose("support", "1")
    assert data.counts[5] == 0
    data.tick("X")
    assert (data.counts[:3], data.species) == ([2, 1, 3], "WYZ")
    data.tick("Y")
    data.tick("Z")
    assert "two leaves at least" in data.text
    assert data.panel.get_by_label("Z", exact=True).is_checked()
    for _ in range(2):
        app.page.click('.ncm-editor [aria-label^="Undo"]')
        app.settle()
    assert data.species == "WXYZ"
    assert data.panel.get_by_label("X", exact=True).is_checked()
    assert data.panel.locator('[data-action="read:collapse"]').input_value() == "50"
    data.click("O ×")
    data.click("They are rooted")
    assert data.counts[:5] == [3, 3, 5, 5, 1]
    data.click("Yeasts")
    data.tick("Sbay")
    assert data.counts[:3:2] == [106, 4]


def test_bad_hostile_packed_and_large_uploads(app, data):
    dialogs = []
    app.page.on("dialog", lambda dialog: (dialogs.append(dialog), dialog.dismiss()))
    before = app.newick, app.score("ncm"), data.counts
    for content, message in [
        ("((A,B),C);\n((A,C),B;", f"{HOSTILE}, tree 2, line 2, column 9"),
        (">A\nACGT", "is an alignment"),
        (b"\x89PNG\0", "is not text"),
        (gzip.compress(b" " * 10**7) * 11, "at most 100 MB"),
    ]:
        data.upload({HOSTILE: content})
        assert message in data.text
        assert (app.newick, app.score("ncm"), data.counts) == before
    data.paste(__file__)
    assert "holds no tree" in data.text

    names = [HOSTILE, "=1+1", "</textarea><b>", "\"'&amp;"]
    tree = newick(random_tree(random.Random(0), names))
    data.upload({f"{HOSTILE}.tre": f"{HOSTILE}\n{tree}", f"{HOSTILE}.log": ""})
    assert data.panel.locator(".ncm-chips label").all_inner_texts() == [
        f" {n}" for n in sorted(names)
    ]
    data.choose("outgroup", HOSTILE)
    assert f"Rooted on {HOSTILE}" in data.text
    assert "</textarea><b>" in data.panel.locator(".ncm-map textarea").input_value()
    assert (app.page.locator(".ncm-app img").count(), dialogs) == (0, [])

    data.upload({"run.zip": zipped(IQ_TREE_RUN)})
    assert data.counts[:2] == [2, 1]
    data.choose("kind", "*.ufboot")
    assert data.counts[:2] == [2, 2]
    data.choose("locus_per", "tree")
    assert data.counts[0] == 8

    data.upload({"a.t": posterior(["((A,C),B);"] + ["((A,B),C);"] * 3)})
    assert data.counts[:2] == [1, 1]
    data.type("burn_in", "0")
    assert data.counts[:2] == [1, 2]

    # Past the 10 MB at which a single message is lost.
    padded = f"((A:{'1' * 500},B),C);\n"
    app.page.evaluate(
        """() => {
            const bar = document.querySelector('.ncm-view-data .ncm-upload progress');
            window.shown = [];
            new MutationObserver(() => bar.offsetParent && shown.push(bar.value))
                .observe(bar, {attributes: true});
        }"""
    )
    data.upload({"1.tre": padded * 25_000, "2.tre.gz": gzip.compress(b"((A,C),B);" * 5)})
    assert len(set(app.page.evaluate("shown"))) > 3
    data.click("A locus a tree")
    assert (data.counts[:2], app.score("mdc")) == ([25_005, 2], 5)


def test_subsets_maps_and_networks_in_files(app, data):
    rng = random.Random(0)
    names = [f"{species}.{number}" for species in "pqrs" for number in range(10)]
    trees = "".join(newick(random_tree(rng, names)) for _ in range(3))
    data.upload({"many.tre": trees})
    assert "40 species" in data.text
    for name in ("p.1", "q.1", "r.1"):
        data.tick(name)
    data.click("Load 3 species")
    assert data.species == "p.1q.1r.1"

    data.click("Group the leaves into 4 species")
    assert "40 individuals" in data.text
    data.choose("individuals", "2")
    data.click("Load 4 species")
    assert (data.counts[2:4], data.species) == ([4, 8], "pqrs")

    dropped = app.page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(['(((a,b),c),d);'], 'dropped.tre'));
            return transfer;
        }"""
    )
    data.panel.locator(".ncm-drop").dispatch_event("drop", {"dataTransfer": dropped})
    data.wait_until_sent()
    assert data.species == "abcd"
    data.upload({"names.csv": "individual;species\na;X\nb;X\nc;Y\nd;Z"})
    assert data.species == "abcd"
    data.click("Use it as the taxon map")
    assert data.species == "XYZ"
    data.panel.locator("summary").click()
    data.type("typed", "U: a, B\nV: c, d")
    data.click("Apply")
    assert "'b' is in no species" in data.text
    data.type("typed", "U: a, b\nV: c, d")
    data.click("Apply")
    assert data.species == "UV"

    hybrid = "((P,(Q)#H1),(#H1,R));"
    data.paste(
        f"#NEXUS\nbegin networks; network n = {hybrid} end;\n"
        "begin trees; tree a = ((P,R),Q); tree b = ((P,Q),R); end;"
    )
    assert parse_network(app.newick) == parse_network(hybrid)
    assert app.score("mdc") == mdc_cost(hybrid, "((P,R),Q); ((P,Q),R);")

    data.upload({"net1.out": SNAQ})
    assert "that root is arbitrary" in data.text
    roots = data.panel.locator('[data-action="root"] option').all_inner_texts()
    assert roots == ["as written", "B", "C", "D", "E", "O", "C, D"]
    data.choose("root", "O")
    data.click("Put it in the editor")
    rooted = parse_network("(O,((E,#H1),((B,(A)#H1),(C,D))));")
    assert parse_network(app.newick) == rooted
    data.paste("(O,(E,((A,B),(C,D))));")
    assert parse_network(app.newick) == rooted
    assert app.score("mdc") == 0
