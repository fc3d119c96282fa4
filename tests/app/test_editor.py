"""The editor's Python half. Its gestures are tested in tests/browser/test_editor.py."""

import json
import random

import pytest

from ncmviz.app.editor.widget import NetworkEditor
from ncmviz.errors import InputError
from ncmviz.examples.networks import scenario
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.moves import edge_to, rename_species
from tests.app.headless import Screen, on_loop
from tests.support.generated import random_network


class Owner:
    """The least that an app does for its editor."""

    def __init__(self, network):
        self.history, self.selected, self.notices = [network], None, []
        self.editor = NetworkEditor(
            on_edit=self.edit,
            on_rename=lambda old, new: self.edit(rename_species(self.history[-1], old, new)),
            on_select=self.select,
            on_undo=self.undo,
            on_redo=lambda: None,
        )
        self.editor.send = lambda notice: self.notices.append(notice["text"])
        self.select(None)

    def edit(self, network):
        self.history.append(network)
        self.select(None)

    def undo(self):
        self.history.pop()
        self.select(None)

    def select(self, edge):
        self.selected = edge
        self.editor.show(self.history[-1], selected=edge, can_undo=True, can_redo=False)

    def number(self, name):
        return [edge["name"] for edge in self.editor.scene["edges"]].index(name)

    def gesture(self, action, edge, target=None, text=""):
        return {
            "action": action,
            "edge": self.number(edge),
            "target": self.number(target or edge),
            "text": text,
            "revision": self.editor.scene["revision"],
        }

    def deliver(self, message):
        self.editor._handle_custom_msg(message, [])

    def do(self, *gesture, **text):
        self.deliver(self.gesture(*gesture, **text))


def test_a_gesture_made_on_an_older_network_does_nothing():
    owner = Owner(scenario("I"))
    late = [owner.gesture("remove", "Edge to A"), owner.gesture("select", "Edge to A")]
    owner.edit(scenario("II"))
    for message in late:
        owner.deliver(message)
    assert (owner.history[-1], owner.selected) == (scenario("II"), None)
    assert "changed meanwhile" in owner.notices[-1]


def test_a_length_and_a_gamma_typed_in_quick_succession_both_count():
    owner = Owner(parse_network("((A,(B)#H1),(#H1,C));"))
    arrow = "Arrow from the lineage of A into B"
    typed = [owner.gesture("length", arrow, text="2"), owner.gesture("gamma", arrow, text=".2")]
    for message in typed:
        owner.deliver(message)
    assert str(owner.history[-1]) == "((A,(B)#H1:2::0.2),(#H1:::0.8,C));"
    assert owner.editor.selection["edge"] == owner.number(arrow)


def test_undo_and_reversing_twice_bring_back_the_same_picture():
    owner = Owner(scenario("I"))
    picture = owner.editor.scene["svg"]
    owner.do("tail", "Edge to A", "Edge to C")
    owner.do("undo", "Edge to A")
    assert owner.editor.scene["svg"] == picture
    owner.do("reverse", "Arrow from the lineage of D into B, C")
    assert owner.editor.scene["svg"] != picture
    owner.do("reverse", owner.editor.scene["edges"][owner.editor.selection["edge"]]["name"])
    assert owner.editor.scene["svg"] == picture


def test_a_renamed_species_stays_where_it_was():
    owner = Owner(scenario("I"))
    before = owner.editor.scene["edges"][owner.number("Edge to A")]["path"]
    owner.do("rename", "Edge to A", text=" Z ")
    assert owner.editor.scene["edges"][owner.number("Edge to Z")]["path"] == before


def test_a_selection_is_not_echoed_and_the_edge_above_the_root_is_not_reported():
    owner = Owner(scenario("I"))
    sent = owner.editor.selection
    owner.do("select", "Edge to A")
    assert owner.selected == edge_to(scenario("I"), "A")
    owner.do("select", "Edge above the root")
    assert owner.selected is None
    assert owner.editor.selection == sent


@pytest.mark.parametrize(
    ("action", "text", "why"),
    [("length", "one", "Type a number"), ("length", "inf", "finite"), ("rename", "B", "already")],
)
def test_bad_text_is_explained_and_changes_nothing(action, text, why):
    owner = Owner(scenario("I"))
    owner.do(action, "Edge to A", text=text)
    assert why in owner.notices[-1]
    assert len(owner.history) == 1


def test_the_owner_may_refuse_an_edit():
    class Refusing(Owner):
        def edit(self, network):
            raise InputError("The gene trees need that species.")

    owner = Refusing(scenario("I"))
    owner.do("remove", "Edge to A")
    assert owner.notices == ["The gene trees need that species."]


@pytest.mark.slow
def test_every_target_that_a_scene_lights_up_can_be_used():
    rng = random.Random(12)
    owner = Owner(random_network(rng, "ABCDE", 2, polytomies=0.3))
    for _ in range(230):
        scene = json.loads(json.dumps(owner.editor.scene, allow_nan=False))
        edge = rng.randrange(len(scene["edges"]))
        action = rng.choice(["tail", "head"] if scene["edges"][edge]["arrow"] else ["tail"])
        if len(owner.history[-1].reticulations) < 2:
            action = "add"
        refused = {t for each in scene["edges"][edge]["refusals"][action].values() for t in each}
        if lit := sorted(set(range(len(scene["edges"]))) - refused):
            message = {"action": action, "edge": edge, "target": rng.choice(lit), "text": ""}
            owner.deliver(message | {"revision": scene["revision"]})
    assert len(owner.history) > 150
    assert all("dissolved" in text or "same network" in text for text in owner.notices)


def test_a_double_click_makes_one_edit_and_no_complaint():
    owner = Owner(scenario("I"))
    message = owner.gesture("remove", "Edge to A")
    owner.deliver(message)
    owner.deliver(dict(message))
    assert (len(owner.history), owner.notices) == (2, [])


def test_an_empty_field_clears_a_length():
    owner = Owner(parse_network("((A:1,B:2),C);"))
    owner.do("length", "Edge to A", text=" ")
    assert str(owner.history[-1]) == "((A,B:2),C);"


@on_loop
async def test_the_newick_box_says_what_reading_changed():
    box = (await Screen().open()).part("newick")
    box._receive(box, {"text": "((A:-1,B),(C,D));"}, [])
    assert "negative" in box.notes and not box.problem
    box._receive(box, {"text": "((A,B),(C,D));"}, [])
    assert not box.notes


def test_to_scale_makes_edges_as_tall_as_their_lengths_and_says_when_it_cannot():
    def heights():
        return {e["name"]: e["path"][-1][1] - e["path"][0][1] for e in editor.scene["edges"]}

    owner = Owner(parse_network("((A:1,B:1):4,C:5);"))
    editor, plain = owner.editor, owner.editor.scene
    editor.to_scale = True
    unit = heights()["Edge to A"]
    assert heights()["Edge above A, B"] == pytest.approx(4 * unit, abs=0.5)
    assert (
        "1 coalescent unit<" in editor.scene["scale"] and f"v{unit:.1f}h" in editor.scene["scale"]
    )
    assert "not to scale" not in editor.scene["scale"]
    owner.do("length", "Edge to C", text="2")
    assert "not to scale" in editor.scene["scale"]
    owner.undo()
    editor.to_scale = False
    assert editor.scene == plain


@pytest.mark.parametrize("seed", range(25))
def test_any_lengths_can_be_drawn_to_scale(seed):
    rng = random.Random(seed)
    network = random_network(rng, "ABCDEFG"[: rng.randint(2, 6)], rng.randint(0, 3))
    choices = rng.sample([0.0, 0.0, -1.0, 1e-9, 0.3, 50.0, float("inf")], 2)
    lengths = {edge: rng.choice(choices) for edge in network.edges if rng.random() < 0.9}
    editor = Owner(network.with_parameters(lengths=lengths, gammas={})).editor
    editor.to_scale = True
    json.dumps(editor.scene, allow_nan=False)
    assert all(edge["path"][0] != edge["path"][-1] for edge in editor.scene["edges"])
    assert all(edge["path"][0][1] <= edge["path"][-1][1] for edge in editor.scene["edges"])
