import io
import struct
from xml.etree import ElementTree

import pytest
from PIL import Image

from ncmviz.coalescent.scores import log_likelihood
from ncmviz.figures import theme
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network, read_network
from ncmviz.state.views import VIEWS
from tests.browser.drivers.keeping import downloaded, export, open_file, picture, pictures
from tests.support.hostile import IMAGE, NAMES, hostile_workspace

SVG = "{http://www.w3.org/2000/svg}"


def texts(content):
    """The texts of an SVG file, which must be well formed and hold nothing that runs or loads."""
    root = ElementTree.parse(io.BytesIO(content)).getroot()
    assert root.tag == f"{SVG}svg"
    for element in root.iter():
        assert element.tag.removeprefix(SVG) not in ("script", "img", "foreignObject")
        assert not any(name.startswith("on") for name in element.attrib)
    return ["".join(element.itertext()) for element in root.iter(f"{SVG}text")]


def test_pictures_and_files(app):
    app.type_network("((A:1,((B,C))#H1:::0.3),(#H1,D));").type_tau(2).view("compare")
    app.page.select_option('[data-action="compare.plot"]', "all")
    app.settle()
    app.page.wait_for_function("document.querySelector('.ncm-plot')?.bokeh")
    drawing = picture(app, 0, "SVG")
    assert sorted(texts(drawing))[:4] == ["A", "B", "C", "D"]
    assert drawing.count(b"<circle") == 3, "the arrows' ends, and none of the editor's handles"

    plot = next(n for n, title in enumerate(pictures(app)) if "against MDC cost" in title)
    vector = picture(app, plot, "SVG")
    marks = sum(len(source["x"]) for source in app.plot_data(app.page.locator(".ncm-plot")))
    assert "MDC best" in texts(vector) and vector.count(b"<path") > marks > 50
    assert b"<image" not in vector
    raster = picture(app, plot, "PNG")
    width = app.page.locator(".ncm-plot").bounding_box()["width"]
    assert struct.unpack(">I", raster[16:20])[0] == pytest.approx(4 * width, abs=4)
    assert len(raster) > 50_000, "a blank picture would be tiny"

    assert export(app, "Ranking of the candidates").count("\n") == 1 + 243
    assert '"leaving above A"' in export(app, "Histories of the open")
    assert export(app, "Scores of each locus").count("\n") == 1 + 15
    assert export(app, "with γ") == "((A:1,((B,C))#H1:::0.3),(#H1:::0.7,D));\n"
    assert export(app, "Without γ") == "((A:1,((B,C))#H1),(#H1,D));\n"
    nexus = export(app, "NEXUS file")
    score = log_likelihood(read_network(nexus), read_gene_trees(nexus), tau=2)
    assert score == pytest.approx(app.score("ncm"), abs=0.05)
    assert "TAU = 2.0\n" in export(app, "Python script")


def test_hostile_names_stay_text_in_every_view(app):
    page = app.page
    page.on("dialog", lambda dialog: (app.faults.append("a script ran"), dialog.dismiss()))
    page.evaluate(
        """() => new MutationObserver(() => {
            if (document.querySelector('[onerror]')) console.error('a name became markup');
        }).observe(document.body, {subtree: true, childList: true})"""
    )
    open_file(app, b'{"', IMAGE)
    assert IMAGE in page.inner_text(".ncm-top .ncm-problem:visible")
    work = hostile_workspace()
    open_file(app, work)
    assert parse_network(app.newick) == work.network
    assert IMAGE in page.inner_text(".ncm-data-label")
    assert "=1+1" in texts(picture(app, 0, "SVG"))
    assert '\n"\'=1+1 1",' in export(app, "Scores of each locus")
    assert repr(NAMES["D"]) in export(app, "Python script")

    for view in VIEWS:
        panel = app.view(view)
        assert "fault of its own" not in page.inner_text(".ncm-app"), view
        for plot in panel.locator(".ncm-plot:visible").all():
            sweep_pointer(app, plot)
        for tip in panel.locator("[data-tip]:visible").all()[:4]:
            tip.focus()
        for number in range(2, min(len(pictures(app)), 4)):
            texts(picture(app, number, "SVG"))
        assert app.faults == [], view


def sweep_pointer(app, plot):
    """Rest on a grid of points, to bring up the tooltips."""
    box = plot.bounding_box()
    for across in (0.22, 0.3, 0.6, 0.9):
        for down in (0.08, 0.4, 0.75):
            app.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    app.settle()


def test_save_export_and_share_at_once_all_arrive(app):
    files = []
    app.page.on("download", lambda download: files.append(download.suggested_filename))
    app.page.click(".ncm-export summary")
    app.page.evaluate(
        """() => {
            const buttons = [...document.querySelectorAll('.ncm-export-menu button')];
            buttons.find(button => button.textContent === 'Save').click();
            buttons.find(button => button.textContent.includes('NEXUS')).click();
            document.querySelector('.ncm-sharing summary').click();
        }"""
    )
    assert "#ncmviz=" in app.page.input_value(".ncm-link input")
    while len(files) < 2:
        app.page.wait_for_event("download")
    assert [name.rpartition(".")[2] for name in files] == ["json", "nex"]


def test_pictures_are_offered_in_a_browser_without_check_visibility(app):
    app.view("compare")
    app.page.wait_for_function("document.querySelector('.ncm-plot')?.bokeh")
    shown = app.page.evaluate(
        """[...document.querySelectorAll('.ncm-app :is(.ncm-plot, svg:not(svg svg))')].filter(
            element => element.checkVisibility() && element.getBoundingClientRect().width >= 60
                && element.getBoundingClientRect().height >= 36).length"""
    )
    app.page.evaluate("delete Element.prototype.checkVisibility")
    assert len(pictures(app)) == shown > 1


def test_a_slide_holds_the_whole_view_with_its_plot_and_its_drawings(app):
    def colours(name, view):
        app.view(view)
        app.page.click(".ncm-export summary")
        file, content = downloaded(app, app.page.get_by_text("The whole view").click)
        assert file == name and struct.unpack(">II", content[16:24]) == (1920, 1080)
        counts = Image.open(io.BytesIO(content)).convert("RGB").getcolors(1 << 24)
        return {"#{:02x}{:02x}{:02x}".format(*colour) for count, colour in counts if count > 100}

    assert {theme.NCM, theme.MDC, theme.ML, theme.RETICULATION} <= colours("Winners.png", "winners")
    # Only the plot has the diamond round the user's network.
    app.type_network("((A,D),(B,C));").view("compare")
    app.page.add_style_tag(content=".ncm-app .ncm-leaders tr > * { box-shadow: none !important; }")
    assert theme.HIGHLIGHT in colours("Candidates.png", "compare")
