"""A restless user, who works whatever is on screen and seldom waits for the answer."""

import random

from ncmviz.lessons.catalog import LESSONS
from ncmviz.state.examples import EXAMPLES
from ncmviz.state.views import PAGE_OF, TABS, VIEWS

NETWORKS = (
    "((A,B),(C,(D,(E,F))));",
    "(((A,(B)#H1),((#H1,C),D)),(E,F));",
    "(((A:1,(B:1)#H1:0::0.3):1,(#H1:0::0.7,C:1):1):1,D:2);",
    "((A,B),C);",
    "(A,B);",
    "((A,B),(C,C));",
    "((A,#H1),B);",
    "(('<b>x</b>',B),(C",
)
NUMBERS = ("1", "2", "3", "0.05", "0.5", "10", "100")
NONSENSE = ("", " ", "0", "-1", "1e999", "1e-320", "nan", "1,5", "99999999999", "<i>τ</i>", "²")
EDITOR_KEYS = (*"asmhrlgv?", "Enter", "Enter", "Escape", "Delete", "F2", "ArrowUp", "ArrowDown")
_CLICKABLE = ":is(button, summary, [data-action], [type=checkbox]):not(select, textarea, a)"
_FIELD = ":is(input[type=text], input[type=number], textarea)"

# Of the elements that can be used now, the one that lies that share of the way through the list.
_PICK = """([selector, share]) => {
    const usable = [...document.querySelectorAll(`.ncm-app ${selector}`)]
        .filter(element => element.checkVisibility() && !element.disabled);
    const element = usable[Math.floor(share * usable.length)];
    element?.scrollIntoView({block: 'nearest'});
    return element;
}"""
_BOX = f"wanted => ({_PICK})(wanted)?.getBoundingClientRect().toJSON()"
_FOCUS = f"""wanted => {{
    const element = ({_PICK})(wanted);
    element?.focus();
    element?.select?.();
    return Boolean(element);
}}"""
_CHOOSE = f"""([wanted, share]) => {{
    const list = ({_PICK})(wanted);
    if (!list) return false;
    list.selectedIndex = Math.floor(share * list.length);
    return list.dispatchEvent(new Event('change', {{bubbles: true}}));
}}"""
_REST = """async () => {
    const app = document.querySelector('.ncm-app');
    const cancel = () => app.querySelectorAll('.ncm-job [data-action="cancel"]')
        .forEach(button => button.click());
    const timer = setInterval(cancel, 1000);
    await app.settled();
    clearInterval(timer);
    return true;
}"""


class RandomUser:
    """The seed fixes the steps, and every step takes the same draws whatever is on screen.

    What a step lands on still depends on how far the app has got, so `steps` tells what was done.
    """

    def __init__(self, app, seed):
        self.app, self.page = app, app.page
        self._random = random.Random(seed)
        self.steps = []

    def wander(self, count):
        """Make `count` interactions, shared out among all the views."""
        habits = {
            self._click_in_panel: 8, self._click_anywhere: 2, self._click_plot: 3,
            self._choose: 4, self._type: 5, self._move_tau: 2, self._type_network: 1,
            self._press_in_editor: 3, self._drag_in_editor: 3, self._undo: 1,
            self._open_example: 1, self._follow_lesson: 2,
        }  # fmt: skip
        views = self._random.sample(list(VIEWS), len(VIEWS))
        for step in range(count):
            if step * len(views) % count < len(views):
                self._visit(views[step * len(views) // count])
            (habit,) = self._random.choices(list(habits), list(habits.values()))
            dice = random.Random(self._random.random())
            self.steps.append((habit.__name__, habit(dice)))
            if self._random.random() < 0.3:
                self.rest()
            assert not self.app.faults, (self.app.faults, self.steps[-12:])
        self.rest()

    def rest(self):
        """Wait for the app, cancelling whatever takes over a second."""
        self.page.wait_for_function(_REST)

    def leave_lesson(self):
        """A lesson may hide the tabs and the editor. Homework asks once before it closes."""
        self.rest()
        close = self.page.locator('.ncm-lesson [data-action="close"]')
        for _ in range(2):
            if close.count():
                close.last.dispatch_event("click")
                self.page.wait_for_timeout(100)
                self.rest()

    def _visit(self, view):
        self.steps.append(("view", view))
        self.leave_lesson()
        # Under an open menu, a tab is out of the mouse's reach.
        steps = [("tab", VIEWS[view])]
        steps += [("view", PAGE_OF.get(view, view))] * (len(TABS[VIEWS[view]]) > 1)
        steps += [("turn", view)] * (view in PAGE_OF)
        for action, value in steps:
            place = f".ncm-view-{PAGE_OF[view]}" if action == "turn" else ".ncm-navigation"
            control = f'{place} [data-action="{action}"][data-value="{value}"]'
            self.page.dispatch_event(control, "click")
        # Opening is never cancelled here, so that every panel gets its share.
        self.page.wait_for_selector(f".ncm-view-{view}")
        self.rest()

    def _point(self, selector, dice, *, spread=0.0):
        box = self.page.evaluate(_BOX, [selector, dice.random()])
        across, down = (0.5 + spread * (dice.random() - 0.5) for _ in "xy")
        return box and (box["x"] + across * box["width"], box["y"] + down * box["height"])

    def _click(self, selector, dice, *, spread=0.0):
        if point := self._point(selector, dice, spread=spread):
            self.page.mouse.click(*point)
        return point

    def _enter(self, selector, text, dice):
        if self.page.evaluate(_FOCUS, [selector, dice.random()]):
            self.page.keyboard.insert_text(text)
            self.page.keyboard.press("Enter")
            return text
        return None

    def _click_in_panel(self, dice):
        return self._click(f".ncm-panel {_CLICKABLE}", dice)

    def _click_anywhere(self, dice):
        return self._click(f":is(.ncm-top, .ncm-left) {_CLICKABLE}", dice)

    def _click_plot(self, dice):
        return self._click(":is(.ncm-plot, .slider-container)", dice, spread=0.9)

    def _choose(self, dice):
        return self.page.evaluate(_CHOOSE, [["select", dice.random()], dice.random()])

    def _type(self, dice):
        text = dice.choice(dice.choice((NUMBERS, NONSENSE, NETWORKS)))
        return self._enter(dice.choice((_FIELD, f".ncm-panel {_FIELD}")), text, dice)

    def _move_tau(self, dice):
        if dice.random() < 0.5:
            return self._click(".ncm-tau-track input", dice, spread=1.0)
        return self._enter(".ncm-tau > input", dice.choice(NUMBERS + NONSENSE), dice)

    def _type_network(self, dice):
        return self._enter(".ncm-newick textarea", dice.choice(NETWORKS), dice)

    def _press_in_editor(self, dice):
        keys = ["ArrowRight"] * dice.randint(1, 4) + [dice.choice(EDITOR_KEYS)]
        return self._press([*keys, "ArrowLeft", "Enter"])

    def _undo(self, dice):
        return self._press(dice.choices(["Control+z", "Control+z", "Control+y"], k=2))

    def _press(self, keys):
        self.page.evaluate(_FOCUS, ['.ncm-editor [role="application"]', 0])
        for key in keys:
            self.page.keyboard.press(key)
        return keys

    def _drag_in_editor(self, dice):
        start, end = (self._point(".ncm-glows path", dice) for _ in range(2))
        if start and end:
            self.page.mouse.move(*start)
            self.page.mouse.down()
            self.page.mouse.move(*end, steps=2)
            self.page.mouse.up()
        return start, end

    def _open_example(self, dice):
        return self._pick_from_menu("example", dice.choice(list(EXAMPLES)))

    def _follow_lesson(self, dice):
        return self._click(".ncm-lesson button", dice) or self._pick_from_menu(
            "lesson", dice.choice(list(LESSONS))
        )

    def _pick_from_menu(self, action, name):
        item = f'.ncm-header [data-action="{action}"][data-value="{name}"]'
        self.page.dispatch_event(item, "click")
        self.rest()  # Either may change the view, which would undo the next visit.
        return name
