import pytest
from playwright.sync_api import expect

LIT = "rgb(255, 226, 122)"


def sentence(panel):
    return panel.locator(".ncm-sentence").inner_text()


def test_a_term_opens_by_click_steps_by_key_and_lights_its_tubes(app):
    panel = app.view("histories")
    expect(panel.locator(".ncm-sum > div > b")).to_have_text(["=", *"++++++"])
    panel.locator('[data-action="open"][data-value="5"]').click()
    app.settle()
    for _ in range(2):
        app.page.keyboard.press("ArrowLeft")
    steps = panel.locator(".ncm-history-steps")
    expect(steps).to_contain_text("History 4 of 13")

    row = panel.locator("tbody tr", has_text="2 → 2").first
    tube = panel.locator(f'.ncm-tube[data-edge="{row.get_attribute("data-edge")}"]')
    row.hover()
    expect(tube).to_have_css("fill", LIT)
    steps.hover()
    unlit = row.evaluate("row => getComputedStyle(row).backgroundColor")
    tube.hover()
    expect(row).not_to_have_css("background-color", unlit)


def test_the_tau_curves_find_both_changes_and_share_the_slider(app):
    panel = app.view("tau")
    assert "prefers network 1. The winner changes at τ = 1.1668 and 0.3089" in sentence(panel)
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot").first, 0.6, -20))
    app.settle()
    assert float(app.page.input_value(".ncm-tau > input")) == pytest.approx(0.6, abs=0.02)
    app.type_tau(0.2)
    assert "prefers network 3" in sentence(panel)
    for plot in panel.locator(".ncm-plot").all():
        assert {"x": [0.2]} in app.plot_data(plot)
    panel.locator('[data-action="load"]').nth(2).click()
    assert app.settle().rank("ncm").startswith("rank 1 ")
