"""One view of the app, driven without a browser."""

import re
from dataclasses import replace

from bokeh.models import ColumnDataSource

from ncmviz.app.shell.tabs import Views
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.formats.networks import parse_network
from ncmviz.state.examples import example
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from tests.app.headless import click, descendants, markup_of, settle, text_of


class View:
    def __init__(self, name, example_name="I", **fields):
        made = example(example_name)
        self.state = State(replace(Scene(made.network, made.data, view=name), **fields))
        self._views = Views(self.state)
        self._views.refresh(self.state.scene)

    def __await__(self):
        yield from settle(self.state).__await__()
        return self

    @property
    def panel(self):
        return self._views.panels[self.state.scene.view]

    @property
    def text(self):
        return text_of(self.panel.widget)

    @property
    def markup(self):
        return markup_of(self.panel.widget)

    @property
    def sentence(self):
        return text_of(self.panel.sentence)

    @property
    def is_faded(self):
        return "ncm-stale" in self.panel.results._dom_classes

    def part(self, class_):
        return next(w for w in descendants(self.panel.widget) if class_ in w._dom_classes)

    def values(self, action):
        return re.findall(f'data-action="{action}" data-value="([^"]*)"', self.markup)

    def sources(self, column):
        """The data of the first plot's sources that have this column."""
        found = self._plot._document.select({"type": ColumnDataSource})
        return [source.data for source in found if column in source.data]

    def do(self, action, value=""):
        click(self.panel.widget, action, value)
        return self

    def cancel(self):
        assert self.panel.job.running
        self.part("ncm-job")._on_action("cancel", "")
        return self

    def click_plot(self, x, y):
        self._plot._click(Pointer(x, y, 0.01, 0.01))
        return self

    def update(self, **fields):
        self.state.update(**fields)
        return self

    def edit(self, newick):
        return self.update(network=parse_network(newick))

    @property
    def _plot(self):
        return next(w for w in descendants(self.panel.widget) if isinstance(w, Plot))
