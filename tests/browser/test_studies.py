"""The panels of the studies in Chromium."""

import re

from playwright.sync_api import expect

from ncmviz.examples.networks import scenario
from ncmviz.formats.networks import parse_network
from tests.browser.drivers.keeping import kept, reload


def control(panel, action):
    return panel.locator(f'[data-action="{action}"]').first


def choose(app, panel, action, value):
    control(panel, action).select_option(value)
    app.settle()


def press(app, panel, action):
    control(panel, action).click()
    app.settle()


def click_plot(app, panel, x, y):
    app.page.mouse.click(*app.plot_position(panel.locator(".ncm-plot").first, x, y))
    app.settle()


def fits(panel):
    return panel.evaluate("p => p.scrollHeight <= p.clientHeight && p.scrollWidth <= p.clientWidth")


def test_simulated_data(app):
    label = app.page.locator(".ncm-data-label")
    app.type_network("((('<b>A',B):0.3,C):0.3,D);")
    panel = app.view("simulate")
    control(panel, "loci").fill("300")
    press(app, panel, "run")
    expect(label).to_contain_text("300 loci")
    expect(panel.locator(".ncm-simulated svg").first).to_contain_text("<b>A")

    choose(app, panel, "source", "mixture")
    press(app, panel, "run")
    assert fits(panel)


def test_the_form_of_a_simulation_keeps_what_is_typed_through_a_repaint_and_a_reload(app):
    panel = app.view("simulate")
    choose(app, panel, "source", "mixture")
    second, suggested = control(panel, "second"), control(panel, "second").input_value()
    second.fill("((A,B):1,(C,D):1);")
    press(app, panel, "suggest")
    expect(second).to_have_value(suggested)

    # The repaint that follows one field arrives while the next is being typed in.
    control(panel, "loci").evaluate("""loci => {
        const seed = loci.closest('.ncm-form').querySelector('[data-action=seed]');
        loci.value = '70';
        loci.dispatchEvent(new Event('change', {bubbles: true}));
        seed.focus();
        document.execCommand('insertText', false, '4');
    }""")
    typed = control(panel, "seed").input_value()
    expect(control(panel, "loci")).to_have_attribute("value", "70")
    assert control(panel, "seed").input_value() == typed != "1"

    press(app, panel, "run")
    reload(kept(app.type_tau(2), tau=2))
    expect(control(panel, "compare")).to_have_text("See which network wins")
    expect(control(panel, "loci")).to_have_value("70")
    expect(control(panel, "seed")).to_have_value(typed)


def test_the_accuracy_panel_fills_in_and_explains_its_points(app):
    panel = app.view("accuracy")
    sentence, ncm = panel.locator(".ncm-sentence"), panel.locator('[data-criterion="ncm"]')
    expect(ncm.locator("mark")).to_have_text(["reversal"] * 2)
    click_plot(app, panel, 10, 2)
    expect(control(panel, "loci")).to_have_value("10")
    expect(ncm).to_contain_text("distance")
    assert fits(panel)

    choose(app, panel, "replicates", "500")
    control(panel, "truth").select_option("III")
    expect(sentence).to_contain_text("of the first", timeout=120_000)
    press(app, panel, "cancel")
    expect(panel).to_contain_text("Stopped")
    expect(sentence).to_contain_text(re.compile(r"of the first \d+ of 500 data sets"))

    press(app, ncm, "open")
    expect(app.page.locator(".ncm-data-label")).to_contain_text("10 loci")
    assert parse_network(app.newick) != scenario("III")
    assert app.rank("ncm") == "rank 1 of 82,365"


def test_the_open_questions(app):
    panel = app.view("ordering")
    app.type_tau(0.1)
    expect(panel).to_contain_text("MDC prefers the first")
    assert fits(panel)

    panel = app.view("consistency")
    zones = app.plot_data(panel.locator(".ncm-plot"))
    expect(panel).not_to_contain_text("0.0677")
    app.type_tau("inf")
    expect(panel.locator("td:last-child")).to_have_text(["0.0677", "0.221", "0.157"])
    assert app.plot_data(panel.locator(".ncm-plot")) != zones
    assert fits(panel)
    click_plot(app, panel, 0.12, 0.12)
    assert app.rank("ncm") == "rank 1 of 15"
    assert app.rank("mdc") != "rank 1 of 15"

    panel = app.view("agreement")
    expect(panel).to_contain_text("On 12 of all 455 sets")
    assert fits(panel)
    click_plot(app, panel, 3, 0.5)
    expect(panel).to_contain_text("of all 1,365 sets of 4 gene trees")
    press(app, panel, "page")
    expect(panel).to_contain_text("4 to 6 of")
    choose(app, panel, "size", "3")
    panel.get_by_text("Load Fig. 7").click()
    assert app.settle().newick == "((A,B),(C,D));"
    assert app.score("mdc") == 4
    assert app.rank("ncm") == "rank 6 of 15"
