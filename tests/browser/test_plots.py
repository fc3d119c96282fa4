"""Plots and drawings in the page: zooming, tooltips, and windows of other sizes."""

from playwright.sync_api import expect

RANGES = """element => {
    const {x_range: x, y_range: y} = element.bokeh.views.roots[0].model;
    return [x.start, x.end, y.start, y.end];
}"""
TOOLBAR_IS_CLEAR = """element => {
    const view = element.bokeh.views.roots[0];
    const tools = view.owner.find_one(view.model.toolbar).el.getBoundingClientRect();
    return tools.width > 0
        && tools.left >= view.canvas_view.el.getBoundingClientRect().left + view.frame.bbox.right;
}"""


def test_the_candidates_plot_refits_after_a_zoom_and_hides_nothing(app):
    page, plot = app.page, app.view("compare").locator(".ncm-plot")
    page.select_option('[data-action="compare.plot"]', "all")
    app.plot_data(plot)
    page.set_viewport_size({"width": 1100, "height": 768})
    app.settle()
    whole, box = plot.evaluate(RANGES), plot.bounding_box()

    points = max(app.plot_data(plot), key=lambda source: len(source.get("x", ())))
    places = [
        app.plot_position(plot, *point)
        for point in zip(points["x"][::20], points["y"][::20], strict=True)
    ]
    for place in places:
        page.mouse.move(*place)
        app.settle()
        tip = plot.locator(".ncm-tooltip").bounding_box()
        assert box["x"] <= tip["x"] and tip["x"] + tip["width"] <= box["x"] + box["width"] + 1
    assert plot.evaluate(TOOLBAR_IS_CLEAR)

    page.mouse.move(box["x"] + 120, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 170, box["y"] + 120, steps=5)
    page.mouse.up()
    app.settle()
    zoomed = plot.evaluate(RANGES)
    assert zoomed[1] - zoomed[0] < (whole[1] - whole[0]) / 2

    app.example("figure_7")
    left, right, bottom, top = plot.evaluate(RANGES)
    assert left < app.score("mdc") < right < whole[0] and bottom < app.score("ncm") < top


def test_the_factor_table_stays_beside_its_drawing_and_a_plot_fits_a_phone(app):
    app.page.set_viewport_size({"width": 1280, "height": 800})
    panel = app.view("histories")
    panel.locator('[data-action="open"]').first.click()
    table = panel.locator(".ncm-history table").bounding_box()
    assert table["y"] + table["height"] < 800

    app.page.set_viewport_size({"width": 390, "height": 800})
    plot = app.view("tau").locator(".ncm-plot").first
    assert plot.evaluate("plot => plot.scrollWidth") < 390
    key = app.view("heterotachy").locator(".bk-Legend .bk-grid").bounding_box()
    assert key["x"] >= 0 and key["x"] + key["width"] < 390
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_key_follows_its_items_and_the_leaders_return_to_the_top_only_for_other_data(app):
    panel = app.view("compare")
    table, labels = panel.locator(".ncm-leaders"), panel.locator(".ncm-plot .bk-label")
    expect(labels.filter(has_text="True")).to_be_visible()
    app.example("yeasts")
    expect(labels.filter(has_text="True")).to_have_count(0)
    table.evaluate("table => table.scrollTo(0, 200)")
    app.type_tau(2)
    assert table.evaluate("table => table.scrollTop") > 100
    app.example("I")
    assert table.evaluate("table => table.scrollTop") == 0
    expect(labels.filter(has_text="True")).to_be_visible()


def test_a_move_of_tau_refits_the_candidates_plot_in_one_paint(app):
    plot = app.view("compare").locator(".ncm-plot")
    app.plot_data(plot)
    before = app.settle() and plot.evaluate(RANGES)
    plot.evaluate("""element => {
        const view = element.bokeh.views.roots[0];
        element.askedWhilePainting = 0;
        const paint = view._actual_paint, schedule = view.throttled_paint;
        view._actual_paint = () => {
            view.throttled_paint = () => { element.askedWhilePainting++; return schedule(); };
            paint.call(view);
            view.throttled_paint = schedule;
        };
    }""")
    app.type_tau(0.05)
    app.page.wait_for_function(
        f"([plot, top]) => ({RANGES})(plot)[3] !== top", arg=[plot.element_handle(), before[3]]
    )
    assert plot.evaluate("element => element.askedWhilePainting") == 0
