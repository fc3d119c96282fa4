"""The Result tab in Chromium."""

from playwright.sync_api import expect

from ncmviz.formats.networks import parse_network
from ncmviz.report.sections import SECTIONS
from tests.browser.test_accessibility import findings


def test_from_one_button_to_the_report_and_through_a_reload(app):
    network = parse_network(app.newick)
    app.type_network("((A,B),(C,D));")
    panel = app.view("result")
    panel.get_by_role("button", name="Infer").click()
    app.settle()
    expect(panel).to_contain_text("There is gene flow: 1 reticulation")
    assert panel.evaluate("p => p.scrollWidth <= p.clientWidth")
    panel.get_by_role("button", name="Put in the editor").click()
    assert parse_network(app.settle().newick) == network

    panel.get_by_text("Download").click()
    with app.page.expect_download() as download:
        panel.get_by_role("button", name="The report (HTML)").click()
    assert "Does it fit?" in download.value.path().read_text(encoding="utf-8")

    for page in SECTIONS:
        panel.locator(f'[data-action="turn"][data-value="{page}"]').click()
        assert findings(app.settle(), page) == []

    panel.get_by_role("tab", name="How many?").click()
    expect(panel).to_contain_text("The data support 1 reticulation")
    before = panel.inner_text()
    app.page.wait_for_function("JSON.stringify(sessionStorage).includes('how_many')")
    app.page.reload()
    expect(panel).to_contain_text("The data support 1 reticulation", timeout=120_000)
    app.settle()
    assert panel.inner_text() == before
