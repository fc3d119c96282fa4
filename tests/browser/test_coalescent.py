"""Watching the coalescent, as a lecturer would."""

from playwright.sync_api import expect

from tests.browser.drivers.keeping import kept, reload

PATIENCE = 60_000


def test_a_lecture(app):
    page = app.page
    app.type_network("((A:1,B:1):0.693,C:1.693);")
    panel = app.view("coalescent")
    telling, bars = panel.locator(".ncm-telling"), panel.locator(".ncm-histogram")
    heads = panel.locator(".ncm-lineage-head:visible")

    def press(name):
        panel.get_by_role("button", name=name, exact=True).click()

    def tubes():
        app.settle()
        shaded = panel.locator('[data-key^="population"]')
        return shaded.evaluate_all("paths => paths.map(path => path.getAttribute('d'))")

    def until(locator, text):
        expect(locator).to_contain_text(text, timeout=PATIENCE)

    # Three lineages set out, beside the dot on the axis.
    expect(heads).to_have_count(4)
    press("Step")
    until(telling, "The lineages from A and B")
    shared = tubes()
    press("Fast")
    press("Play")
    until(bars, "3 loci")
    press("Pause")
    assert tubes() == shared

    # Play goes on through the switch and a move of τ, and stops when the view is hidden.
    press("Play")
    press("New lengths at each locus")
    app.type_tau(0.5)
    until(panel.locator(".ncm-populations"), "τ = 0.5")
    until(bars, "2 loci")
    app.view("gene_trees")
    app.view("coalescent")
    expect(panel.locator('[data-command="play"]')).to_have_text("Play")

    # With reduced motion, a step goes straight to its event.
    page.emulate_media(reduced_motion="reduce")
    press("Reset")
    until(telling, "Locus 1 has new lengths")
    first = tubes()
    press("Step")
    app.settle()
    assert "coalesce" in telling.inner_text()
    press("+1,000 loci")
    until(bars, "1,000 loci")
    press("Step")
    until(telling, "Locus 1,001 has new lengths")
    assert tubes() != first

    page.get_by_role("button", name="To scale").click()
    until(page.locator(".ncm-scale-bar"), "coalescent unit")
    app.type_tau(2)
    reload(kept(app, tau=2))
    until(page.locator(".ncm-view-coalescent .ncm-sentence"), "no common mechanism")
