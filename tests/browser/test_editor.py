from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.drivers.app import App
from tests.browser.drivers.editor import EditorDriver

TREE = "((A,B),(C,D));"
HYBRID = "((A,((B,C))#H1),(#H1,D));"
REVERSED = "((A,((B,C),#H1)),(D)#H1);"
FROM_A = "Arrow from the lineage of A into B, C"
FROM_D = "Arrow from the lineage of D into B, C"


@pytest.fixture(scope="module")
def shared_app(browser, address):
    """One page for all these tests, since each begins by typing its own network."""
    app = App(browser, address).settle()
    yield app
    app.close()


@pytest.fixture
def editor(shared_app):
    driver = EditorDriver(shared_app)
    yield driver
    driver.canvas.focus()
    driver.press("Escape", "Escape")
    faults = list(shared_app.settle().faults)
    shared_app.faults.clear()
    assert faults == []


def test_dragging_from_edge_to_edge_adds_a_reticulation(editor):
    editor.load(TREE)
    editor.carry(editor.edge("Edge to C"), editor.edge("Edge to B"))
    assert editor.edges_marked("target") == {"Edge to B"}
    assert editor.edges_marked("legal") == {"Edge to A", "Edge to D", "Edge above A, B"}
    editor.page.mouse.up()
    editor.expect_network("((A,(B)#H1),((#H1,C),D));")
    expect(editor.canvas).to_have_css("outline-style", "none")
    expect(editor.status).to_contain_text("Level-1 tree-child network")
    assert editor.app.settle().newick == "((A,(B)#H1),((#H1,C),D));"

    editor.button("Undo").click()
    editor.expect_network(TREE)
    editor.button("Redo").click()
    editor.expect_network("((A,(B)#H1),((#H1,C),D));")
    expect(editor.button("Redo")).to_be_disabled()


def test_dragging_a_name_or_a_node_moves_its_subtree(editor):
    editor.load(TREE)
    editor.drag(editor.handle("Edge above A, B"), editor.edge("Edge to C"))
    editor.expect_network("(((A,B),C),D);")
    editor.drag(editor.species("A"), editor.edge("Edge above the root"))
    editor.expect_network("(A,((B,C),D));")


def test_dragging_either_end_of_an_arrow_moves_it(editor):
    editor.load(HYBRID)
    editor.drag(editor.handle(FROM_D, "head"), editor.edge("Edge to C"))
    editor.expect_network("((A,(B,(C)#H1)),(#H1,D));")
    editor.drag(editor.handle("Arrow from the lineage of D into C"), editor.edge("Edge to A"))
    editor.expect_network("(((A,#H1),(B,(C)#H1)),D);")


def test_a_move_that_would_make_parallel_edges_dissolves_the_reticulation(editor):
    editor.load(HYBRID)
    editor.drag(editor.handle(FROM_D), editor.edge(FROM_A))
    editor.expect_network("((A,(B,C)),D);")
    expect(editor.status).to_contain_text("dissolved")


def test_an_illegal_or_abandoned_drag_says_so_and_changes_nothing(editor):
    editor.load(TREE)
    editor.carry(editor.edge("Edge to A"), editor.edge("Edge above A, B"))
    assert editor.edges_marked("refused") == {"Edge above A, B"}
    editor.page.mouse.up()
    expect(editor.status).to_contain_text("back in time")
    editor.drag(editor.handle("Edge above A, B"), editor.edge("Edge to A"))
    expect(editor.status).to_contain_text("descend from itself")
    editor.drag(editor.edge("Edge to A"), (2, 2))
    expect(editor.status).to_contain_text("nothing changed")
    editor.carry(editor.edge("Edge to A"), editor.edge("Edge to C"))
    editor.press("Escape")
    editor.page.mouse.up()
    editor.drag(editor.species("D"), editor.edge("Edge to B"))
    editor.expect_network("((A,(B,D)),C);")


def test_a_drag_is_dropped_if_the_network_changes_under_it(editor):
    editor.load(TREE)
    editor.carry(editor.edge("Edge to A"), editor.edge("Edge to C"))
    editor.load(HYBRID)
    editor.page.mouse.up()
    expect(editor.status).to_contain_text("changed meanwhile")
    editor.click(FROM_A)
    editor.button("Delete").click()
    editor.expect_network("(A,((B,C),D));")


def test_every_edit_by_buttons(editor):
    editor.load(TREE)
    editor.button("Add reticulation").click()
    editor.click("Edge to C")
    editor.click("Edge to B")
    editor.expect_network("((A,(B)#H1),((#H1,C),D));")

    editor.click("Arrow from the lineage of C into B")
    editor.button("Move tail").click()
    editor.click("Edge to D")
    editor.expect_network("((A,(B)#H1),(C,(#H1,D)));")
    editor.click("Arrow from the lineage of D into B")
    editor.button("Move head").click()
    editor.click("Edge to A")
    editor.expect_network("(((A)#H1,B),(C,(#H1,D)));")
    editor.click("Arrow from the lineage of D into A")
    editor.button("Reverse").click()
    editor.expect_network("(((A,#H1),B),(C,(D)#H1));")
    editor.button("Delete").click()
    editor.expect_network(TREE)

    editor.button("Add species").click()
    editor.click("Edge above the root")
    expect(editor.field("Name")).to_have_value("E")
    editor.button("OK").click()
    editor.expect_network("(((A,B),(C,D)),E);")
    editor.click("Edge to E")
    editor.button("Move").click()
    editor.click("Edge to D")
    editor.expect_network("((A,B),(C,(D,E)));")
    editor.click("Edge to E")
    editor.button("Rename").click()
    editor.field("Name").fill("F")
    editor.button("OK").click()
    editor.expect_network("((A,B),(C,(D,F)));")
    editor.click("Edge to F")
    editor.button("Remove").click()
    editor.expect_network(TREE)


def test_every_edit_by_keys(editor):
    def move(edge, key, target, result):
        editor.step_to(edge)
        editor.press(key)
        editor.step_to(target, role="target")
        editor.press("Enter")
        editor.expect_network(result)

    editor.load(TREE)
    editor.button("Gestures and keys").focus()
    editor.press("Tab")
    expect(editor.canvas).to_have_css("outline-style", "solid")
    editor.step_to("Edge to A")
    editor.press("ArrowUp")
    expect(editor.status).to_have_text("Edge above A, B.")
    editor.press("ArrowDown")
    assert editor.edges_marked("selected") in ({"Edge to A"}, {"Edge to B"})

    move("Edge to C", "a", "Edge to B", "((A,(B)#H1),((#H1,C),D));")
    move("Arrow from the lineage of C into B", "m", "Edge to D", "((A,(B)#H1),(C,(#H1,D)));")
    move("Arrow from the lineage of D into B", "h", "Edge to A", "(((A)#H1,B),(C,(#H1,D)));")
    editor.step_to("Arrow from the lineage of D into A")
    editor.press("r")
    editor.expect_network("(((A,#H1),B),(C,(D)#H1));")
    expect(editor.status).to_contain_text("Arrow from the lineage of A into D")
    editor.press("Delete")
    editor.expect_network(TREE)

    editor.step_to("Edge to D")
    editor.press("s", "x", "Enter")
    editor.expect_network("((A,B),(C,(D,x)));")
    move("Edge to x", "m", "Edge to A", "(((A,x),B),(C,D));")
    editor.step_to("Edge to x")
    editor.press("F2", "y", "Enter")
    editor.expect_network("(((A,y),B),(C,D));")
    editor.step_to("Edge to y")
    editor.press("Delete")
    editor.expect_network(TREE)
    editor.press("Control+z")
    editor.expect_network("(((A,y),B),(C,D));")
    editor.press("Control+Shift+z")
    editor.expect_network(TREE)
    editor.press("?")
    expect(editor.root.get_by_role("table")).to_be_visible()


def test_an_impossible_reversal_says_why(editor):
    editor.load(REVERSED)
    editor.click("Arrow from the lineage of A, B, C into D")
    expect(editor.button("Reverse")).to_be_disabled()
    editor.press("r")
    expect(editor.status).to_contain_text("starts at the root")


def test_lengths_and_gammas_can_be_typed_and_shown(editor):
    editor.load(HYBRID)
    editor.click(FROM_A)
    editor.press("v", "l", "7", "Tab", ".", "2", "Enter")
    for text in ("7", "γ 0.2", "γ 0.8"):
        expect(editor.drawing.get_by_text(text, exact=True)).to_be_visible()
    editor.press("g", "3", "Enter")
    expect(editor.status).to_contain_text("from 0 to 1")
    expect(editor.field("γ")).to_have_value("0.2")
    editor.press("l", "9", "Escape")
    expect(editor.field("Length")).to_have_value("7")
    editor.button("Lengths, γ").click()
    expect(editor.drawing).not_to_contain_text("γ")


def test_a_reticulation_that_adds_no_tree_is_marked(editor):
    note = editor.root.get_by_text("cannot be told from a longer branch")
    editor.load(TREE)
    expect(note).to_be_hidden()
    editor.drag(editor.edge("Edge to A"), editor.edge("Edge to B"))
    expect(note).to_be_visible()


@pytest.mark.parametrize("name", ["<img src=x onerror=alert(1)>", 'O\'Hara "&amp;" (#H1):;,$x$'])
def test_a_hostile_name_stays_text(editor, name):
    editor.load(TREE)
    editor.page.mouse.dblclick(*editor.species("A"))
    editor.field("Name").fill("B")
    editor.press("Enter")
    expect(editor.status).to_contain_text("already a species called B")
    editor.field("Name").fill(name)
    editor.press("Enter")
    expect(editor.drawing).to_contain_text(name)
    editor.step_to(f"Edge to {name}")
    expect(editor.status).to_have_text(f"Edge to {name}.")
    expect(editor.page.locator('img[src="x"]')).to_have_count(0)


def test_a_finger_drags_taps_and_scrolls_on_a_tablet(browser, address):
    with closing(App(browser, address, width=768, height=700, has_touch=True)) as app:
        editor, page = EditorDriver(app.settle()), app.page
        editor.load(TREE)
        editor.stroke(editor.edge("Edge to C"), editor.edge("Edge to B"))
        editor.expect_network("((A,(B)#H1),((#H1,C),D));")
        editor.stroke(editor.edge("Edge to D"))
        expect(editor.button("Rename")).to_be_visible()

        # Upwards, which anywhere else would scroll the page.
        top = editor.root.bounding_box()["y"]
        editor.stroke(editor.species("D"), editor.edge("Edge above the root"))
        editor.expect_network("(((A,(B)#H1),(#H1,C)),D);")
        assert editor.root.bounding_box()["y"] == top

        slider = page.locator(".ncm-tau-track input").first.bounding_box()
        y = slider["y"] + slider["height"] / 2
        editor.stroke(*((slider["x"] + share * slider["width"], y) for share in (0.97, 0.6)))
        assert 0.1 < float(app.settle().page.input_value(".ncm-tau > input")) < 10

        canvas = editor.canvas.bounding_box()
        editor.stroke((canvas["x"] + 5, canvas["y"] + 100), (canvas["x"] + 5, canvas["y"] - 40))
        page.wait_for_function(
            "top => document.querySelector('.ncm-editor').getBoundingClientRect().y < top", arg=top
        )
        assert app.settle().faults == []


def test_its_height_is_bounded_and_does_not_jump(editor):
    editor.load(HYBRID)
    height = editor.root.bounding_box()["height"]
    editor.click(FROM_A)
    expect(editor.button("Move head")).to_be_visible()
    assert editor.root.bounding_box()["height"] == height
    # The editor fills its column, so the bounds are on its drawing and on what lies below it.
    assert editor.canvas.bounding_box()["height"] <= 290
    tau = editor.page.locator(".ncm-tau").bounding_box()
    assert tau["y"] + tau["height"] <= editor.page.viewport_size["height"]
