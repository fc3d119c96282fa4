from playwright.sync_api import expect


def test_the_plot_and_the_pasted_network_reach_the_page(app):
    panel = app.view("direction")
    (data,) = app.plot_data(panel.locator(".ncm-plot"))
    gaps = [abs(p - q) for p, q in zip(data["first"], data["second"], strict=True)]
    assert round(sum(gaps) / 2, 6) == 0.086458

    panel.locator('[data-action="paste"]').fill("((A,B),C);")
    panel.locator('[data-action="paste"]').press("Enter")
    expect(panel.get_by_role("alert")).to_contain_text("lacks D")
    panel.locator('[data-action="second"]').first.click()
    app.settle()
    expect(panel.locator('[aria-pressed="true"]').first).to_be_visible()


def test_the_map_opens_the_trees_that_tip_a_point(app):
    panel = app.view("direction_map")
    expect(panel.locator(".ncm-sentence")).to_contain_text("above t = 1.9469")
    expect(panel.locator(".ncm-details")).to_contain_text("NCM prefers the second")
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot"), 1, 0.5))
    app.settle()
    expect(panel.locator(".ncm-details")).to_contain_text("NCM prefers the first")
    expect(panel.locator(".ncm-details svg")).to_have_count(6)
    panel.locator('[data-action="axis"]').select_option("τ")
    app.settle()
    expect(panel.locator(".ncm-details")).to_contain_text("NCM prefers the second")
    panel.locator('[data-action="load"]').click()
    app.settle()
    expect(app.page.locator(".ncm-preference tbody tr").first).to_contain_text("Second")
