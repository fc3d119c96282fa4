"""The heterotachy lab's settings: tree pictures to click, sliders and fields."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from ncmviz.app.widgets.controls import button, checkbox, field, note, picture_button, select
from ncmviz.app.widgets.fields import typed_number, typed_whole
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.errors import InputError
from ncmviz.figures.drawings.partition import partition_svg
from ncmviz.figures.glossary import term
from ncmviz.heterotachy.accuracy import INNER_LENGTHS, REPLICATES, SITES
from ncmviz.heterotachy.design import (
    LONGEST_EDGE,
    MODELS,
    PARTITIONS,
    HeterotachyDesign,
    check_length,
)
from ncmviz.heterotachy.methods import METHODS, STANDARD_METHODS
from ncmviz.markup import Markup, tag

_SHORTEST_AXIS = 0.01
_MEANINGS = {
    "parsimony": "The tree that needs the fewest changes.",
    "likelihood": "Standard maximum likelihood, with one set of edge lengths for all sites.",
    "mixture": "Maximum likelihood with two sets of lengths and their proportion ρ, all fitted. "
    "It takes about fifty times as long.",
    "known": "Likelihood when told each site's partition and the true lengths.",
}


class LabControls:
    """Fields hold what was typed. Reading a setting raises `InputError` until it is corrected."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        start = HeterotachyDesign()
        self._chosen = {*start.partitions, *STANDARD_METHODS}
        self._typed = dict.fromkeys(PARTITIONS, "1") | {
            "model": start.model,
            "longest": str(INNER_LENGTHS[-1]),
            "sites": str(SITES),
            "replicates": str(REPLICATES),
        }
        self.seed = 0
        self._long = self._slider("Long edges", start.long, LONGEST_EDGE, 0.01)
        self._short = self._slider("Short edges", start.short, 1, 0.005)
        self.inner = self._slider("Inner edge r", 0.1, INNER_LENGTHS[-1], 0.001)
        self._trees = HtmlView(on_action=self._act, classes="ncm-partitions")
        self._show_trees()
        model = self._model = HtmlView(on_action=self._act, classes="ncm-row")
        self._show_model()
        sliders = box(self._long, self._short, self.inner, model, classes="ncm-column ncm-lengths")
        self.design_box = box(self._trees, sliders, classes="ncm-column ncm-design")
        self.sampling_row = HtmlView(on_action=self._act, classes="ncm-row")

    def reset(self, partitions: tuple[str, ...], inner: float) -> None:
        """The paper's lengths and model, with these partitions in equal shares."""
        start = HeterotachyDesign(partitions)
        self._chosen = self._chosen.difference(PARTITIONS).union(partitions)
        self._typed |= dict.fromkeys(PARTITIONS, "1")
        self._typed |= {"model": start.model, "longest": str(INNER_LENGTHS[-1])}
        self._long.value, self._short.value = start.long, start.short
        self.inner.max, self.inner.value = INNER_LENGTHS[-1], inner
        self._show_trees()
        self._show_model()

    def design(self) -> HeterotachyDesign:
        partitions = [pair for pair in PARTITIONS if pair in self._chosen]
        if not partitions:
            raise InputError("There must be at least one partition. Click a tree to choose it.")
        return HeterotachyDesign(
            partitions,
            long=self._long.value,
            short=self._short.value,
            proportions=[
                typed_number(self._typed[pair], f"The share of {pair}") for pair in partitions
            ],
            model=self._typed["model"],
        )

    def longest(self) -> float:
        name = "The longest r"
        longest = check_length(name, typed_number(self._typed["longest"], name))
        if longest < _SHORTEST_AXIS:
            raise InputError(f"The longest r must be at least {_SHORTEST_AXIS}, not {longest:g}.")
        return longest

    def count(self, name: str) -> int:
        return typed_whole(self._typed[name], f"The number of {name}")

    def methods(self) -> tuple[str, ...]:
        return tuple(method for method in METHODS if method in self._chosen)

    def show_sampling(self, *, own_design: bool) -> None:
        """The paper's figures fix the sites and the methods."""
        methods = (
            checkbox(
                term(name, _MEANINGS[key]), "method", key, key in self._chosen, classes="ncm-field"
            )
            for key, name in METHODS.items()
        )
        self.sampling_row.show(
            (methods, self._field("Sites", "sites")) if own_design else None,
            self._field("Replicates", "replicates"),
            button("Resample", "resample", hint="Simulate again with other random numbers"),
        )

    def _slider(self, name: str, value: float, most: float, step: float) -> ipywidgets.FloatSlider:
        slider = ipywidgets.FloatSlider(
            value, max=most, step=step, description=name, readout_format=".3f"
        )
        slider.observe(self._slide, "value")
        return slider

    def _slide(self, change: Any) -> None:
        # One length pushes the other along, so that the short edges never outgrow the long.
        if self._short.value > self._long.value:
            (self._short if change.owner is self._long else self._long).value = change.new
        else:
            self._on_change()

    def _field(self, label: str, name: str) -> Markup:
        return field(label, name, self._typed[name])

    def _show_model(self) -> None:
        chooser = select("Model", "model", MODELS.items(), self._typed["model"])
        self._model.html = chooser + self._field("r up to", "longest")

    def _show_trees(self) -> None:
        def cell(pair: str) -> Markup:
            is_on = pair in self._chosen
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
            self._chosen ^= {value}
        elif action == "resample":
            self.seed += 1
        else:
            self._typed[action] = value
        if action == "partition":
            self._show_trees()
        elif action in ("model", "longest"):
            self._show_model()
        self._on_change()
