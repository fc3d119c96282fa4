import json
import os
import random
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.file import (
    Workspace,
    parse_workspace,
    read_workspace,
    workspace_bytes,
)
from ncmviz.formats.workspace.link import MARK, read_link
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from tests.browser.drivers.app import App, served
from tests.browser.drivers.keeping import downloaded, kept, open_file, reload, save, share

SAMPLE = Path(__file__).parents[1] / "data/workspace_v1.json"
LINK = MARK + SAMPLE.with_name("link_v1.txt").read_text().strip().split(MARK)[1]
FIRST = "((A,((B,C))#H1),(#H1,D));"
PROBLEM = ".ncm-top .ncm-problem:visible"


def test_a_file_opens_and_survives_bad_input_and_a_reload(app):
    whole = workspace_bytes(read_workspace(SAMPLE))
    open_file(app, SAMPLE.read_bytes())
    app.page.wait_for_selector(".ncm-view-histories")
    assert save(app) == whole

    open_file(app, whole.replace(b'"version": 2', b'"version": 3'), "new.json")
    assert "new.json cannot be opened" in app.page.inner_text(PROBLEM)
    assert "Update ncmviz" in app.page.inner_text(PROBLEM)
    app.page.evaluate("link => { location.hash = link; }", LINK[:-20])
    app.page.wait_for_selector(f"{PROBLEM}:has-text('The link cannot be opened')")
    assert save(app) == whole

    reload(kept(app, tau=0.75))
    assert save(app) == whole
    app.page.click(".ncm-notice >> text=Start afresh")
    assert app.settle().newick == FIRST

    open_file(app, b"((X,Y),Z);", "genes.tre")
    app.page.wait_for_selector(".ncm-data-label:has-text('genes.tre')")


def test_half_a_network_outlasts_a_reload_until_esc_and_undo_works_from_the_table(app):
    page, half = app.page, "((A,B),(C"
    kept(app.type_tau(2), tau=2).type_network(half)
    reload(app)
    expect(page.locator(".ncm-newick textarea")).to_have_value(half)
    expect(page.locator("[data-command=undo]")).to_have_attribute("aria-disabled", "true")
    page.press(".ncm-newick textarea", "Escape")
    assert app.settle().newick == FIRST and not page.inner_text(".ncm-newick [role=alert]")

    app.view("compare")
    page.click(".ncm-leaders [data-action=load] >> nth=5")
    assert app.settle().newick != FIRST
    page.keyboard.press("Control+z")
    assert app.settle().newick == FIRST


def test_a_link_wins_when_opened_afresh_and_edits_win_after_a_reload(app, browser):
    app.example("yeasts").type_tau(0.4)
    link, score = share(app), app.score("ncm")
    assert "token" not in link and read_link(link).example == "yeasts" and len(link) < 300

    other = App(browser, app.address + link[link.index(MARK) :]).settle()
    assert other.score("ncm") == score
    other.page.wait_for_function("!location.hash")
    reload(kept(other.type_tau(3), tau=3))
    assert json.loads(save(other))["tau"] == 3

    # Now the cookie stands in for the token, and the tab has stored work.
    other.page.goto("about:blank")
    other.page.goto(link)
    assert other.settle().score("ncm") == score
    other.page.goto(link.split("#")[0] + LINK)
    other.page.wait_for_selector(".ncm-data-label:has-text('Sample of version 1')")

    kept(other, tau=0.75)
    other.page = other.context.new_page()
    other.page.goto(app.address)
    assert other.settle().newick == FIRST, "a new tab starts anew"
    other.close()
    assert other.faults == []


def test_large_data_is_kept_and_shared_as_a_file(app):
    count, rng = 280_000, random.Random(0)
    trees = [(("A", "B"), "C"), (("A", "C"), "B"), ("A", ("B", "C"))]
    numbers = np.arange(count, dtype=np.int32)
    # Names that do not compress, so that even the stored form passes a websocket's limit.
    names = [rng.randbytes(36).hex() for _ in range(count)]
    loci = Loci(names, numbers, numbers % 3, np.ones(count))
    genes = GeneTrees.from_loci(trees, loci, species_of={name: name for name in "ABC"})
    open_file(app, Workspace(parse_network("((A,B),C);"), genes, view="histories"))
    reload(kept(app.type_network("((A,C),B);"), network="((A,C),B);"))
    assert app.newick == "((A,C),B);"

    app.page.click(".ncm-sharing summary")
    app.page.wait_for_selector(".ncm-sharing >> text=too large for a link")
    name, content = downloaded(app, app.page.get_by_text("Save the workspace").click)
    assert name == "Your-gene-trees-workspace.json"
    assert parse_workspace(content.decode()).genes.by_locus.names == names


def test_an_ended_binder_session_offers_the_work_and_a_new_session(browser):
    binder = {"BINDER_PERSISTENT_REQUEST": "v2/gh/a/b/c", "BINDER_LAUNCH_HOST": "http://127.0.0.1"}
    with served(env=os.environ | binder) as address:
        app = kept(App(browser, address).settle().type_tau(2), tau=2)
        # Binder's proxy answers so for a server that has gone.
        app.page.route("**/voila/**", lambda route: route.fulfill(status=424))
    notice = app.page.locator(".ncm-notice:has-text('This session has ended')")
    notice.wait_for()
    assert "Reload" not in notice.inner_text()
    assert "/v2/gh/a/b/c?urlpath=" in notice.get_by_text("Start a new").get_attribute("href")
    _, content = downloaded(app, notice.locator(".ncm-primary:text-is('Save my work')").click)
    assert parse_workspace(content.decode()).tau == 2 == json.loads(save(app))["tau"]
    app.close()
