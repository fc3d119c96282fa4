"""The heterotachy lab in Chromium."""

from playwright.sync_api import expect


class Lab:
    def __init__(self, app):
        self.app, self.panel = app, app.view("heterotachy")
        self.sentence = self.panel.locator(".ncm-sentence")

    def click(self, action, value=""):
        self.panel.locator(f'[data-action="{action}"][data-value="{value}"]').click()
        self.app.settle()

    def slide(self, name, text):
        self._enter(self.panel.locator(f".widget-slider:has-text('{name}') .widget-readout"), text)

    def sources(self, column):
        found = self.app.plot_data(self.panel.locator(".ncm-plot"))
        return [source for source in found if column in source]

    def _enter(self, field, text):
        field.fill(text)
        field.press("Enter")
        self.app.settle()


def test_the_sliders_cancel_and_the_way_to_figure_7(app):
    lab = Lab(app)
    assert lab.panel.evaluate("panel => panel.scrollHeight <= panel.clientHeight")

    lab.slide("Inner edge r", "0.25")
    expect(lab.sentence).to_contain_text("picks AB|CD (true) and likelihood picks AC|BD (wrong)")
    (marks,) = (source for source in lab.sources("xxyy") if len(source["r"]) == 3)
    assert marks["r"] == [0.25] * 3 and marks["xxyy"][-1] > marks["xyxy"][-1]

    lab.slide("Long edges", "0.02")  # pushes the short edges down with it
    expect(lab.sentence).to_contain_text("any r > 0 under parsimony")
    expect(lab.panel).to_contain_text("no two partitions differ")

    lab.panel.locator('[data-action="page"][data-value="4"]').click()
    lab.panel.get_by_role("button", name="Cancel").click()
    expect(lab.panel).to_contain_text("Stopped.")
    lab.click("page", "bridge")
    lab.click("figure_7")
    expect(app.page.locator(".ncm-view-compare")).to_be_visible()
    assert app.score("mdc") == 4
