import csv
import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import ncmviz
from ncmviz.analysis.arrows import arrows, major_clades
from ncmviz.analysis.loci import LocusProbabilities
from ncmviz.analysis.records import Alternative, CriterionChoice, ResultTable, Rival
from ncmviz.analysis.renaming import with_names
from ncmviz.cli.main import main
from ncmviz.errors import InputError
from ncmviz.figures.result.charts import draw_track
from ncmviz.phylo.gene_trees import Window
from ncmviz.report.document import report_html, report_page
from ncmviz.report.files import write_report
from ncmviz.report.methods import methods
from ncmviz.report.sections import SECTIONS, Subject
from ncmviz.state.view_options import VIEW_OPTIONS
from tests.report.results import one_pulse

GENES = 40 * "(((A,B),C),O);" + 16 * "(((A,C),B),O);" + "(((B,C),A),O);"


def words(page):
    page = re.sub(r"<(style|svg)\b.*?</\1>|</?[ib]>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def renamed(result, old, new):
    names = {name: new if name == old else name for name in result.network.species}
    return with_names(result, names, result.genes.rename_species(old, new))


def windowed(chances, chromosomes):
    each = len(chances) // chromosomes
    places = (divmod(at, each) for at in range(len(chances)))
    windows = [Window(f"chr{name}", 100 * at, 100 * at + 100) for name, at in places]
    names = [f"window {at}" for at in range(len(chances))]
    return LocusProbabilities(names, windows, ["C → B"], np.array(chances)[:, None])


def test_the_page_leads_with_the_answer_and_needs_nothing_else():
    result = one_pulse()
    page, flow = report_page(Subject(result, "Mine")), result.gene_flow[0]
    text = words(page)
    order = [text.index(part) for part in (result.verdict(), "How many?", "Which loci?", "Methods")]
    assert order == sorted(order)
    assert "C → B ? {:.2f}–{:.2f}".format(*flow.gamma_interval) in text
    assert (
        f"ncmviz {ncmviz.__version__} (infer; reticulations = 1, bootstrap = 10, seed = 0" in text
    )
    assert f"Observed: {result.by_reticulations[1].z:.1f}" in page
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_alternatives_rivals_and_a_criterion_that_differs_are_shown():
    result, turned = one_pulse(), ncmviz.read_network("(((A,(B,#H1:::0.2)),(C)#H1),D);")
    flow = result.gene_flow[0]._replace(alternatives=(Alternative(["B"], ["C"], False, 0.25),))
    choice = CriterionChoice("mdc", turned.topology(), 1, False, False, 1.0, "MDC differs.")
    rivals = ResultTable("", Rival, [Rival(turned, 1.5, 0.25, "B → C")])
    changed = replace(result, gene_flow=[flow], criteria=[choice], indistinguishable=rivals)
    page = report_page(Subject(changed))
    for expected in ("B → C (25%)", "B → C −1.5 25%", "MDC differs. Found by a local search."):
        assert expected in words(page)
    far = ResultTable("", Rival, [Rival(turned, 26.0, 0.0, "B → C")])
    assert "two classes of branch lengths" not in page
    assert "two classes of branch" in report_page(Subject(replace(changed, indistinguishable=far)))
    assert f'aria-label="{turned.topology()}"' in page
    assert "NCM would be too slow" in words(page) and "Tidwell" not in page


def test_a_notebook_shows_the_figure():
    assert ncmviz.figures.draw_result(one_pulse()) in one_pulse()._repr_html_()


def test_the_app_can_open_every_section():
    assert VIEW_OPTIONS["result.page"].values == tuple(SECTIONS)


def test_a_tree_without_a_bootstrap_claims_no_support_and_no_test():
    text = words(report_html(ncmviz.infer(20 * "((A,B),C);", reticulations=0, bootstrap=0)))
    assert "No bootstrap was run" in text and "no reticulation for a locus" in text
    assert "Supports come from" not in text and "profile likelihood" not in text


@pytest.mark.slow
def test_the_command_writes_files_that_open_and_name_the_options(tmp_path, capsys):
    genes, out = tmp_path / "my genes.tre", tmp_path / "new" / "out"
    genes.write_text(GENES)
    options = ["--outgroup", "O", "--bootstrap", "5", "--seed", "7", "--block", "2"]
    assert main(["infer", str(genes), *options, "--out", str(out)]) == 0
    assert "There is gene flow" in capsys.readouterr().out
    text, page = ((out / name).read_text("utf-8") for name in ("methods.txt", "report.html"))
    assert "seed = 7, block = 2" in text and "read with outgroup = O." in text
    assert "my genes.tre" in page and str(tmp_path) not in page
    ElementTree.parse(out / "network.svg")
    with (out / "loci.csv").open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == 57

    workspace = ncmviz.read_workspace(out / "workspace.json")
    again = ncmviz.infer(workspace.genes, **workspace.inference._asdict())
    assert (out / "network.nwk").read_text() == f"{again.network}\n"
    assert workspace.network == again.network and workspace.reading.outgroup == "O"


def test_the_methods_name_the_options_of_every_reading():
    taxon_map = {"X": ["A"], "B": ["B"], "C": ["C"], "O": ["O"], "Absent": ["z"]}
    first = ncmviz.read_gene_trees(GENES, taxon_map=taxon_map)
    result = ncmviz.infer(ncmviz.read_gene_trees(first, outgroup=["O"]), bootstrap=0)
    assert "read with taxon_map = <B:B; C:C; X:A>, outgroup = O." in methods(result)


def test_the_methods_leave_out_files_that_are_no_data(tmp_path):
    (tmp_path / "genes.tre").write_text(GENES)
    (tmp_path / "LICENSE.txt").write_text("Anyone may use these trees.")
    genes = ncmviz.read_gene_trees(tmp_path, outgroup="O")
    assert "LICENSE" in genes.summary()
    assert "LICENSE" not in methods(replace(one_pulse(), genes=genes))


def test_a_folder_that_cannot_be_made_is_refused_before_the_trees_are_read(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    for out in ("file", "file/below"):
        assert main(["infer", "absent.tre", "--out", str(tmp_path / out)]) == 2
        assert "Cannot write in" in capsys.readouterr().err
    assert main(["infer", "absent.tre", "--out", str(tmp_path / "new")]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_report_replaces_all_of_an_old_one_or_nothing(tmp_path):
    write_report(one_pulse(), tmp_path / "flow")
    write_report(ncmviz.infer(20 * "((A,B),C);", reticulations=0, bootstrap=0), tmp_path / "tree")
    flow, tree = ({path.name for path in (tmp_path / name).iterdir()} for name in ("flow", "tree"))
    assert flow == tree
    page = (tmp_path / "tree" / "report.html").read_bytes()
    (tmp_path / "tree" / "loci.csv").unlink()
    (tmp_path / "tree" / "loci.csv").mkdir()
    with pytest.raises(InputError, match=r"Cannot replace .*loci\.csv"):
        write_report(one_pulse(), tmp_path / "tree")
    assert (tmp_path / "tree" / "report.html").read_bytes() == page


def test_names_stay_text(tmp_path):
    name = "=<img src=x>&"
    write_report(renamed(one_pulse(), "B", name), tmp_path, label="</title><img>")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<img" not in page and f"C → {name}" in words(page)
    assert name in ElementTree.parse(tmp_path / "network.svg").getroot().itertext()
    assert f'"\'{name}"' in (tmp_path / "gene_flow.csv").read_text("utf-8")


def test_a_renamed_result_is_the_same_result():
    result = one_pulse()
    other = renamed(result, "A", "Z")
    assert not re.search(r"\bA\b(?! [a-z])", str(other.to_dict()))
    assert [arrows(other.network)[flow.edge].recipient for flow in other.gene_flow] == [{"B"}]
    assert {frozenset(row.clade): row.node for row in other.clades} == major_clades(other.network)
    assert renamed(other, "Z", "A").to_dict() == result.to_dict()


def test_a_track_puts_each_locus_on_its_chromosome():
    track = draw_track(windowed([0.0] * 30 + [1.0] * 10, chromosomes=2), 0)
    outline = re.search(r'<path d="([^"]*)" fill="#00805d"', track)[1]
    tops = [float(x) for x, y in re.findall(r"([\d.]+) ([\d.]+)", outline) if float(y) == 8]
    assert (min(tops), max(tops)) == (22 + 0.75 * 628, 650)
    assert "chr0: 0 to 2,000" in track and "chr1: 0 to 2,000" in track


@pytest.mark.parametrize("chromosomes", [1, 20, 10_000])
@pytest.mark.slow
def test_the_page_stays_small_with_many_loci(chromosomes):
    loci = windowed(np.random.default_rng(0).random(20_000), chromosomes)
    page = report_page(Subject(replace(one_pulse(), loci=loci)))
    assert "Along the genome" in page and len(page) < 60_000
