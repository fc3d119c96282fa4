from playwright.sync_api import expect

LIT = "rgb(255, 226, 122)"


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
