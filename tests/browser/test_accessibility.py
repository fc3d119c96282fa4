import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ncmviz.lessons.catalog import LESSONS
from ncmviz.state.views import VIEWS


def findings(app, where):
    """What axe-core holds serious or critical in the app's own part of the page."""
    results = Axe().run(app.page, context=".ncm-app")
    return [
        f"{where}: {rule['id']}: {node['html'][:160]}: {node['failureSummary']}"
        for rule in results.response["violations"]
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]


def test_axe_finds_nothing_serious(app):
    page, found = app.page, []
    for view in VIEWS:
        app.view(view)
        found += findings(app, view)

    app.view("compare")
    app.type_network("((A,B),").type_tau("-1")
    found += findings(app, "bad input")
    menus = page.locator(".ncm-header .ncm-menu > summary").all()
    assert len(menus) >= 3
    for menu in menus:
        menu.click()
        app.settle()
        found += findings(app, menu.inner_text())
        page.keyboard.press("Escape")

    page.click(".ncm-header summary:has-text('Lessons')")
    page.click(f'[data-action="lesson"][data-value="{next(iter(LESSONS))}"]')
    app.settle()
    expect(page.locator(".ncm-lesson section")).to_be_visible()
    found += findings(app, "lesson")
    assert not found, "\n".join(found)

    page.evaluate("document.querySelector('.ncm-app').append(document.createElement('select'))")
    assert any("select-name" in finding for finding in findings(app, "planted"))


def tab_to(page, selector):
    for _ in range(150):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return page.locator(":focus")
    pytest.fail(f"Tab never reaches {selector}.")


def test_the_keyboard_alone_works_menus_tabs_and_plots(app):
    page, press = app.page, app.page.keyboard.press
    focused = tab_to(page, ".ncm-header summary")
    press("Enter")
    tab_to(page, '[data-action="example"][data-value="I"]')
    press("Enter")
    app.settle()
    expect(focused).to_have_text("Examples")

    tab_to(page, '[data-action="view"][data-value="compare"]')
    press("ArrowRight")
    page.wait_for_selector(".ncm-view-tau")
    app.settle()
    expect(focused).to_have_attribute("data-value", "tau")
    expect(focused).to_have_css("outline-style", "solid")

    app.plot_data(page.locator(".ncm-view-tau .ncm-plot").first)
    tab_to(page, ".ncm-plot > *")
    expect(page.locator(".ncm-view-tau .ncm-cross").first).to_be_visible()
    taus = []
    for _ in range(2):
        press("Shift+ArrowLeft")
        press("Enter")
        taus.append(float(app.settle().page.input_value(".ncm-tau > input")))
    assert 0.01 < taus[1] < taus[0] < 1

    # A word that explains itself has no action, and keeps the focus all the same.
    page.locator(".ncm-view-tau .ncm-sentence .ncm-term").first.focus()
    page.locator(".ncm-tau > input").evaluate(
        "field => { field.value = 2; field.dispatchEvent(new Event('change', {bubbles: true})); }"
    )
    expect(page.locator(".ncm-view-tau .ncm-sentence")).to_contain_text("τ = 2,")
    expect(focused).to_have_text("τ")
