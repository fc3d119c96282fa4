"""The heterotachy lab's settings: tree pictures to click, sliders and fields."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets

from ncmviz.app.widgets.controls import button, checkbox, field, note, picture_button, select
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.errors import InputError
from ncmviz.figures.drawings.partition import partition_svg
from ncmviz.figures.glossary import term
from ncmviz.formats.typed_numbers import typed_number
from ncmviz.heterotachy.design import LONGEST_EDGE, MODELS, PARTITIONS, check_length
from ncmviz.heterotachy.methods import METHODS
from ncmviz.markup import Markup, tag
from ncmviz.state.scene import Scene
from ncmviz.state.site_design import chosen_partitions
from ncmviz.state.view_options import options_of

_SHORTEST_AXIS = 0.01
_LONGEST_NUMBER = 30
_MEANINGS = {
    "parsimony": "The tree that needs the fewest changes.",
    "likelihood": "Standard maximum likelihood, with one set of edge lengths for all sites.",
    "mixture": "Maximum likelihood with two sets of lengths and their proportion ρ, all fitted. "
    "It takes about fifty times as long.",
    "known": "Likelihood when told each site's partition and the true lengths.",
}


class LabControls:
    """Shows the lab's settings, and calls `choose` with those that the user changes."""

    def __init__(self, choose: Callable[..., None]) -> None:
        self._choose = choose
        self._shown: dict[str, Any] = {}
        """The settings as the page has them."""
        self._is_loading, self._edits = False, 0
        self._sliders = {
            "long": self._slider("Long edges", "long", LONGEST_EDGE, 0.01),
            "short": self._slider("Short edges", "short", 1, 0.005),
            "inner": self._slider("Inner edge r", "inner", LONGEST_EDGE, 0.001),
        }
        self._trees = HtmlView(on_action=self._act, classes="ncm-partitions")
        self._model = HtmlView(on_action=self._act, classes="ncm-row")
        sliders = box(*self._sliders.values(), self._model, classes="ncm-column ncm-lengths")
        self.design_box = box(self._trees, sliders, classes="ncm-column ncm-design")
        self.sampling_row = HtmlView(on_action=self._act, classes="ncm-row")

    def show(self, scene: Scene) -> None:
        settings = {key.partition(".")[2]: scene.option(key) for key in options_of("heterotachy")}
        self._is_loading = True
        with suppress(InputError):
            self._sliders["inner"].max = longest_inner(scene)
        for name, slider in self._sliders.items():
            slider.value = settings[name]
        self._is_loading = False
        # What was just typed is not drawn again, which would lose the click that follows it.
        if settings == self._shown:
            return
        self._shown, page = settings, settings["page"]
        self._show_trees(chosen_partitions(scene))
        chooser = select("Model", "model", MODELS.items(), settings["model"])
        self._model.html = chooser + self._field("r up to", "longest")
        self._show_sampling(chosen_methods(scene) if page == "simulate" else None)
        for widget, is_shown in (
            (self.design_box, page in ("why", "simulate")),
            (self._sliders["inner"], page == "why"),
            (self.sampling_row, page not in ("why", "bridge")),
        ):
            widget.layout.display = None if is_shown else "none"

    def _show_sampling(self, chosen: tuple[str, ...] | None) -> None:
        """The paper's figures fix the sites and the methods."""
        methods = (
            checkbox(term(name, _MEANINGS[key]), "method", key, key in chosen, classes="ncm-field")
            for key, name in METHODS.items()
            if chosen is not None
        )
        self.sampling_row.show(
            methods,
            self._field("Sites", "sites") * (chosen is not None),
            self._field("Replicates", "replicates"),
            button("Resample", "resample", hint="Simulate again with other random numbers"),
        )

    def _slider(self, label: str, name: str, most: float, step: float) -> ipywidgets.FloatSlider:
        slider = ipywidgets.FloatSlider(
            max=most, step=step, description=label, readout_format=".3f"
        )
        slider.observe(lambda change: self._slide(name, change.new), "value")
        return slider

    def _slide(self, name: str, length: float) -> None:
        if self._is_loading:
            return
        lengths = {name: length}
        # One length pushes the other along, so that the short edges never outgrow the long.
        if self._sliders["short"].value > self._sliders["long"].value:
            lengths = {"long": length, "short": length}
        self._shown |= lengths
        self._choose(**lengths)

    def _field(self, label: str, name: str) -> Markup:
        # The count makes the markup differ, so that it replaces whatever the field holds.
        value = self._shown[name]
        return field(label, name, value, maxlength=_LONGEST_NUMBER, data_edits=self._edits)

    def _show_trees(self, chosen: list[str]) -> None:
        def cell(pair: str) -> Markup:
            is_on = pair in chosen
            picture = partition_svg(pair), tag("span", "✓ " * is_on, pair)
            toggle = picture_button(picture, "partition", pair, pressed=is_on, classes="")
            return tag("div", toggle, self._field("share", pair) * is_on)

        meaning = (
            "A group of sites with its own edge lengths on the true tree, AB|CD. It is named by "
            "its two long edges. Lengths are in substitutions a site, and shares are relative."
        )
        hint = note("Click trees to choose the ", term("partitions", meaning), " of the sites.")
        self._trees.show(hint, map(cell, PARTITIONS))

    def _act(self, action: str, value: str) -> None:
        if action in ("partition", "method"):
            chosen = {*self._shown[f"{action}s"].split("+")} ^ {value}
            self._choose(**{f"{action}s": "+".join(sorted(chosen - {""}))})
        elif action == "resample":
            self._choose(seed=self._shown["seed"] + 1)
        else:
            self._shown[action], self._edits = value, self._edits + 1
            self._choose(**{action: value})


def longest_inner(scene: Scene) -> float:
    name = "The longest r"
    longest = check_length(name, typed_number(scene.option("heterotachy.longest"), name))
    if longest < _SHORTEST_AXIS:
        raise InputError(f"The longest r must be at least {_SHORTEST_AXIS}, not {longest:g}.")
    return longest


def chosen_methods(scene: Scene) -> tuple[str, ...]:
    return tuple(method for method in METHODS if method in scene.option("heterotachy.methods"))
