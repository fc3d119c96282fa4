"""One journey through the app, in the engines of Firefox and Safari."""

import io
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageOps

from ncmviz.coalescent.scores import log_likelihood
from ncmviz.figures import theme
from ncmviz.formats.networks import parse_network
from ncmviz.state.examples import example_data
from tests.browser.drivers.editor import POINT_ON_PATH

EDITED = "((A,(B)#H1),(#H1,(C,D)));"
RUN_IN_PAGE = (
    "text => document.head.append(Object.assign(document.createElement('script'), {text}))"
)


def test_a_student_edits_explores_exports_and_shares(page, address):
    page.visit(address)
    edit_by_dragging(page)
    tau = move_tau(page)
    open_a_history(page)
    export_pictures_and_text(page)

    page.click(".ncm-sharing summary")
    page.visit(page.value(".ncm-link input"))
    expect_work(page, EDITED, tau)
    # The link leaves the address once the browser has stored its work.
    page.until(lambda: not page.run("() => location.hash"), "the work to be stored")
    page.reload()
    expect_work(page, EDITED, tau)

    play_a_lesson_step(page)
    assert page.faults == []
    page.run(RUN_IN_PAGE, "console.error(1); Promise.reject(2); throw 3;")
    page.until(lambda: len(page.faults) == 3, "errors to be noticed, if there are any")


def expect_work(page, newick, tau):
    def shown():
        score = page.text(".ncm-score.ncm-ncm .ncm-score-value").replace("−", "-").replace(",", "")
        with suppress(ValueError):  # no score yet
            return parse_network(page.value(".ncm-newick textarea")), shown_tau(page), float(score)

    network = parse_network(newick)
    score = log_likelihood(network, example_data("I").genes, tau=tau)
    expected = network, tau, pytest.approx(score, abs=0.05)
    page.until(lambda: shown() == expected, expected)


def shown_tau(page):
    return float(page.value(".ncm-tau > input").replace("∞", "inf"))


def open_view(page, tab, view):
    page.click(f'[data-action="tab"][data-value="{tab}"]')
    page.click(f'.ncm-navigation [data-action="view"][data-value="{view}"]')
    page.find(f".ncm-view-{view}")


def edit_by_dragging(page):
    find = "name => document.querySelector(`.ncm-glows path[data-name='${name}']`)"
    edge = page.run(f"name => ({POINT_ON_PATH})(({find})(name), 0.5)", "Edge to D")
    page.drag(page.point(".ncm-drawing [data-leaf]", "C"), edge)
    expect_work(page, EDITED, float("inf"))


def move_tau(page):
    slider = ".ncm-tau-track input"
    page.drag(page.point(slider, across=0.97), page.point(slider, across=0.6))
    page.until(lambda: 0.1 < shown_tau(page) < 10, "τ to move")
    tau = shown_tau(page)
    expect_work(page, EDITED, tau)
    return tau


def open_a_history(page):
    open_view(page, "Coalescent", "histories")
    page.click('.ncm-view-histories [data-action="open"][data-value="1"]')
    page.find(".ncm-history-steps", "History 2 of")
    page.find(".ncm-view-histories .ncm-tube")


def export_pictures_and_text(page):
    def export(selector, text=""):
        page.click(".ncm-export summary")
        return page.download(f".ncm-export {selector}", text)[1]

    def picture(selector, text):
        return Image.open(io.BytesIO(export(selector, text))).convert("RGB")

    def colours(image):
        return {"#{:02x}{:02x}{:02x}".format(*colour) for _, colour in image.getcolors(1 << 24)}

    open_view(page, "Compare", "compare")
    page.until(lambda: page.run("() => !!document.querySelector('.ncm-plot')?.bokeh"), "a plot")
    drawing = ElementTree.fromstring(export(".ncm-offer button", "SVG"))
    assert sorted(text.text for text in drawing.findall(".//{*}text")) == ["A", "B", "C", "D"]
    assert theme.RETICULATION in colours(picture(".ncm-offer button", "PNG"))
    slide = picture("button", "The whole view")
    assert {theme.HIGHLIGHT, theme.RETICULATION} <= colours(slide), "the plot and the thumbnails"
    left, _, right, bottom = ImageOps.invert(slide.crop((0, 0, 1920, 1030))).getbbox()
    assert abs(left + right - 1920) < 100 and bottom > 900, "the view fills the slide"
    assert parse_network(export("button", "Without γ").decode()) == parse_network(EDITED)


def play_a_lesson_step(page):
    page.click(".ncm-header summary", "Lessons")
    page.click('.ncm-header [data-action="lesson"][data-value="gene_trees"]')
    page.click(".ncm-lesson button", "Start")
    page.click(".ncm-lesson button", "200")
    page.find('.ncm-lesson [role="alert"]', "Right.")
