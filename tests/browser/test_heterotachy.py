"""The heterotachy lab in Chromium."""

import pytest
from playwright.sync_api import expect


class Lab:
    def __init__(self, app):
        self.app, self.panel = app, app.view("heterotachy")
        self.sentence = self.panel.locator(".ncm-sentence")

    def click(self, action, value=""):
        self.panel.locator(f'[data-action="{action}"][data-value="{value}"]').click()
        self.app.settle()

    def type(self, action, text):
        self._enter(self.panel.locator(f'input[data-action="{action}"]'), text)

    def slide(self, name, text):
        self._enter(self.panel.locator(f".widget-slider:has-text('{name}') .widget-readout"), text)

    def sources(self, column):
        found = self.app.plot_data(self.panel.locator(".ncm-plot"))
        return [source for source in found if column in source]

    def _enter(self, field, text):
        field.fill(text)
        field.press("Enter")
        self.app.settle()


def test_the_infinite_sites_view_follows_the_controls(app):
    lab = Lab(app)
    expect(lab.sentence).to_contain_text("r > 0.224 under parsimony and r > 0.282 under likelihood")
    expect(lab.panel).to_contain_text("sum to 1.404")
    assert lab.panel.evaluate("panel => panel.scrollHeight <= panel.clientHeight")

    lab.slide("Inner edge r", "0.25")
    expect(lab.sentence).to_contain_text("picks AB|CD (true) and likelihood picks AC|BD (wrong)")
    (marks,) = (source for source in lab.sources("xxyy") if len(source["r"]) == 3)
    assert marks["r"] == [0.25] * 3 and marks["xxyy"][-1] > marks["xyxy"][-1]

    lab.click("partition", "AC")
    lab.click("partition", "BD")
    expect(lab.panel.get_by_role("alert")).to_contain_text("at least one partition")
    lab.click("partition", "AD")
    lab.click("partition", "BD")
    expect(lab.sentence).to_contain_text("r > 0.120 under parsimony and r > 0.065 under likelihood")
    lab.type("AD", "<b>")
    expect(lab.panel.get_by_role("alert")).to_contain_text("not “<b>”")
    lab.type("AD", "3")
    expect(lab.panel.get_by_role("alert")).to_have_count(0)
    expect(lab.sentence).not_to_contain_text("0.120")

    lab.slide("Long edges", "0.02")  # pushes the short edges down with it
    expect(lab.sentence).to_contain_text("any r > 0 under parsimony")
    expect(lab.panel).to_contain_text("no two partitions differ")


def test_simulations_figures_and_the_bridge(app):
    lab = Lab(app)
    lab.panel.locator('[data-action="page"][data-value="4"]').click()
    lab.panel.get_by_role("button", name="Cancel").click()
    expect(lab.panel).to_contain_text("Stopped.")
    lab.type("replicates", "5")
    assert len(lab.sources("f")) == 4
    lab.click("page", "1")
    expect(lab.sentence).to_contain_text("in 9, parsimony ahead in 2, likelihood ahead in 4")
    assert len(lab.sources("f")) == 30

    lab.click("page", "simulate")
    lab.click("method", "known")
    lab.type("longest", "0.8")
    curves = lab.sources("f")
    assert [curve["r"][-1] for curve in curves] == pytest.approx([0.8] * 3)
    assert [curve["f"][-1] for curve in curves] == [1, 1, 1]
    lab.type("sites", "0")
    expect(lab.panel.get_by_role("alert")).to_contain_text("from 2 to 10,000,000")

    lab.click("page", "bridge")
    expect(lab.panel).to_contain_text("xxyy xyxz xyxz, parsimony picks AB|CD and integration AC|BD")
    app.type_tau(0.5)
    expect(lab.sentence).to_contain_text("τ = 0.5")
    lab.click("figure_7")
    expect(app.page.locator(".ncm-view-compare")).to_be_visible()
    assert app.score("mdc") == 4
