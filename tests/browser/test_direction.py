import pytest
from playwright.sync_api import expect


def test_the_answer_follows_the_chosen_or_pasted_network(app):
    panel = app.view("direction")
    expect(panel.locator(".ncm-answer")).to_have_text("Yes, with about 109 loci.")
    widths = [bar.bounding_box()["width"] for bar in panel.locator(".ncm-bars i[style]").all()]
    assert widths[2] / widths[3] == pytest.approx(30.3 / 25.7, rel=0.02)

    panel.locator('[data-action="paste"]').fill("((A,B),C);")
    panel.locator('[data-action="paste"]').press("Enter")
    expect(panel.get_by_role("alert")).to_contain_text("lacks D")
    panel.locator('[data-action="second"]').select_option("1")
    expect(panel.locator(".ncm-sentence")).to_contain_text("D → B, C")


def test_the_map_opens_the_trees_that_tip_a_point(app):
    panel = app.view("direction_map")
    expect(panel.locator(".ncm-sentence")).to_contain_text("longer than 1.95")
    expect(panel.locator(".ncm-details")).to_contain_text("NCM is wrong")
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot"), 1, 0.5))
    app.settle()
    expect(panel.locator(".ncm-details")).to_contain_text("NCM is right")
    expect(panel.locator(".ncm-details svg")).to_have_count(2)
    panel.locator('[data-action="direction_map.axis"]').select_option("tau")
    app.settle()
    expect(panel.locator(".ncm-details")).to_contain_text("NCM is wrong")
    panel.locator('[data-action="load"]').click()
    app.settle()
    expect(app.page.locator(".ncm-preference")).to_contain_text("NCM prefers the other")


def test_a_repaint_keeps_untouched_fields_and_replaces_what_was_typed(app):
    panel = app.view("direction_map")
    length, gamma = (panel.locator(f'[data-action="{name}"]') for name in "ty")
    shown, untouched = length.input_value(), gamma.element_handle()
    length.fill("")
    app.type_tau(1)
    expect(length).to_have_value(shown)
    assert untouched.evaluate("field => field.isConnected")
