from playwright.sync_api import expect

THREE = "((A,(B)#H1),(#H1,C));"


def verdict(panel, number):
    return panel.locator(f'[data-action="verdict"][data-value="{number - 1}"]')


def paste(app, panel, text):
    panel.locator('[data-action="paste"]').fill(text)
    panel.locator('[data-action="paste"]').press("Enter")
    app.settle()


def test_the_verdicts_and_their_evidence(app):
    panel = app.view("direction")
    expect(verdict(panel, 1)).to_contain_text("Yes.")
    expect(verdict(panel, 2)).to_contain_text("0.0865")
    expect(verdict(panel, 3)).to_contain_text("109 loci")
    (data,) = app.plot_data(panel.locator(".ncm-plot"))
    gaps = [abs(p - q) for p, q in zip(data["first"], data["second"], strict=True)]
    assert round(sum(gaps) / 2, 6) == 0.086458
    verdict(panel, 1).click()
    app.settle()
    expect(panel.locator('.ncm-evidence svg[aria-label^="Tree"]')).to_have_count(4)
    verdict(panel, 3).click()
    app.settle()
    expect(panel.locator(".ncm-evidence")).to_contain_text("γ 0.56")

    ncm = panel.locator(".ncm-preference tbody tr").first
    expect(ncm).to_contain_text("First")
    app.type_tau(1)
    expect(ncm).to_contain_text("Second")

    app.type_network(THREE)
    expect(verdict(panel, 2)).to_contain_text("Yes.")
    expect(verdict(panel, 3)).to_contain_text("Yes.")
    panel.locator('[data-action="individuals-1"]').select_option("2")
    app.settle()
    expect(verdict(panel, 3)).to_contain_text("0.0425")
    panel.locator('[data-action="individuals-1"]').select_option("6")
    app.settle()
    expect(verdict(panel, 2)).to_contain_text("±")


def test_choosing_the_second_network(app):
    panel = app.view("direction")
    app.type_network("((A,((B,C),#H1)),(D)#H1);")
    panel.locator('[data-action="arrow"]:has-text("Impossible")').click()
    app.settle()
    expect(panel.locator(".ncm-sentence")).to_contain_text("starts at the root")
    paste(app, panel, "((A,B),C);")
    expect(panel.get_by_role("alert")).to_contain_text("lacks D")

    app.example("II")
    paste(app, panel, "(((A,(B,#H1)),(C)#H1),((D)#H2,((#H2,E),F)));")
    expect(verdict(panel, 2)).to_contain_text("0.146")
    expect(panel.locator('[data-action="rival"][aria-pressed="true"]').first).to_be_visible()

    name = "<img src=x onerror=alert(1)>"
    app.type_network(f"((A,('{name}')#H1),(#H1,C));")
    expect(panel.locator(".ncm-sentence")).to_contain_text(name)
    expect(panel.locator("img")).to_have_count(0)
    for view in ("direction_map", "fit"):
        panel = app.view(view)
        expect(panel).to_contain_text(name)
        expect(panel.locator("img")).to_have_count(0)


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


def test_fitted_numbers_go_on_the_network(app):
    panel = app.view("fit")
    expect(panel.locator(".ncm-sentence")).to_contain_text("−1,961.67")
    panel.locator('[data-action="use"]').click()
    app.settle()
    assert app.newick == "((A,((B,C):1)#H1:0::0.5):1,(#H1:0::0.5,D):1);"
    app.type_network("((A,(B)#H1),(#H1,D));")
    expect(panel.locator("svg")).to_contain_text("γ ?")
