"""Work the network editor as a user does, with real mouse and key events."""

import numpy as np
from playwright.sync_api import expect

from ncmviz.formats.networks import parse_network

POINT_ON_PATH = """(path, share) => {
    const {x, y} = path.getPointAtLength(share * path.getTotalLength())
        .matrixTransform(path.getScreenCTM());
    return [x, y];
}"""


class EditorDriver:
    """Edges go by the names that the status line gives them, such as "Edge to A"."""

    def __init__(self, app):
        self.app, self.page = app, app.page
        self.root = self.page.locator(".ncm-editor")
        self.canvas = self.root.get_by_role("application")
        self.status = self.root.get_by_role("status")
        self.drawing = self.root.locator(".ncm-drawing svg")

    def load(self, newick):
        self.app.type_network(newick)
        self.expect_network(newick)

    def edge(self, name, share=0.5):
        path = self.root.locator(f'.ncm-glows path[data-name="{name}"]')
        return path.evaluate(POINT_ON_PATH, share)

    def handle(self, name, move="tail"):
        return _centre(self.root.locator(f'circle[data-name="{name}"][data-move="{move}"]'))

    def species(self, name):
        return _centre(self.drawing.get_by_text(name, exact=True))

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.root.get_by_role("textbox", name=name, exact=True)

    def edges_marked(self, role):
        paths = self.root.locator(f'.ncm-glows path[data-role="{role}"]')
        return set(paths.evaluate_all("paths => paths.map(path => path.dataset.name)"))

    def click(self, name):
        self.page.mouse.click(*self.edge(name))

    def carry(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)

    def drag(self, start, end):
        self.carry(start, end)
        self.page.mouse.up()

    def stroke(self, start, end=None):
        """Touch the screen with a finger, and slide it if there is an end."""
        touchscreen = self.page.context.new_cdp_session(self.page)

        def touch(kind, *points):
            touches = [{"x": x, "y": y} for x, y in points]
            touchscreen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

        touch("touchStart", start)
        for point in np.linspace(start, end, 7)[1:].tolist() if end else ():
            touch("touchMove", point)
        touch("touchEnd")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def step_to(self, name, *, role="selected"):
        """Press → until that edge is the selection, or the target of a move."""
        for _ in range(40):
            self.press("ArrowRight")
            if self.edges_marked(role) == {name}:
                return
        raise AssertionError(f"The arrow keys never reach {name!r}.")

    def expect_network(self, newick):
        topology = parse_network(newick).newick(lengths=False, gammas=False)
        expect(self.drawing).to_have_attribute("aria-label", f"Network {topology}", timeout=60_000)
        expect(self.root.locator(".ncm-is-sliding")).to_have_count(0)


def _centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
