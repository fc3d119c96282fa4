"""The prior's controls: τ, a picture of the prior and, folded away, its mean."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.coalescent.prior import MAX_PRIOR_MEAN, MIN_PRIOR_MEAN, check_prior_mean, check_tau
from ncmviz.errors import InputError
from ncmviz.figures.drawings.prior import draw_prior
from ncmviz.figures.glossary import term
from ncmviz.progress import Progress
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.state import State
from ncmviz.text import tau_text

_STEPS_A_DECADE = 100
_GAP_BEFORE_INFINITY = 15
_NAMES_OF_INFINITY = ("∞", "inf", "infinity")


@dataclass(frozen=True)
class _Scale:
    """A logarithmic slider, whose last tick may be ∞."""

    smallest: float
    largest: float
    ticks: tuple[float, ...]
    check: Callable[[float], None]
    rule: str

    @property
    def last_finite(self) -> int:
        return round(_STEPS_A_DECADE * math.log10(self.largest / self.smallest))

    def position(self, value: float) -> int:
        if math.isinf(value):
            return self.last_finite + _GAP_BEFORE_INFINITY
        steps = round(_STEPS_A_DECADE * math.log10(value / self.smallest))
        return min(max(steps, 0), self.last_finite)

    def value(self, position: int) -> float:
        if position > self.last_finite:
            return math.inf
        return float(f"{self.smallest * 10 ** (position / _STEPS_A_DECADE):.3g}")

    def to_json(self) -> dict[str, Any]:
        end = self.position(max(self.largest, *self.ticks))
        ticks = [(self.position(tick) / end, tau_text(tick)) for tick in self.ticks]
        return {"end": end, "last": self.last_finite, "ticks": ticks}


_SCALES = {
    "tau": _Scale(
        0.01, 10, (0.01, 0.1, 1, math.inf), check_tau,
        "τ must be a number above 0, such as 0.5, or inf",
    ),
    "prior_mean": _Scale(
        0.1, 100, (0.1, 1, 10, 100), check_prior_mean,
        f"The mean must be a number from {MIN_PRIOR_MEAN:g} to {MAX_PRIOR_MEAN:g}",
    ),
}  # fmt: skip


class TauControl(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("tau_control.js"))
    fixed = traitlets.Dict().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        fixed = {name: scale.to_json() for name, scale in _SCALES.items()}
        fixed["terms"] = {word: term(word) for word in ("τ", "prior mean")}
        super().__init__(fixed=fixed, _dom_classes=("ncm-tau",))
        self._state, self._fitting = state, state.new_job()
        self._show()
        state.watch(["prior", "genes", "reticulations"], self._follow)
        self._fitting.observe(lambda change: self._show(problem=change.new), "problem")
        self.on_msg(self._receive)

    def _follow(self, _: Scene) -> None:
        self._fitting.cancel()
        self._show()

    def _show(self, *, problem: str = "", remark: str = "") -> None:
        scene = self._state.scene
        sliders = {
            name: {"position": scale.position(value), "text": tau_text(value)}
            for name, scale in _SCALES.items()
            for value in [getattr(scene, name)]
        }
        picture = draw_prior(tau=scene.tau, prior_mean=scene.prior_mean, width=96, height=44)
        self.shown = sliders | {"prior": picture, "problem": problem, "remark": remark}

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "fit" in message:
            self._fit()
        elif "position" in message:
            name = message["name"]
            self._state.update(**{name: _SCALES[name].value(message["position"])})
        else:
            self._read(message["name"], message["text"].strip().lower())

    def _read(self, name: str, text: str) -> None:
        try:
            value = math.inf if text in _NAMES_OF_INFINITY else float(text)
            _SCALES[name].check(value)
        except ValueError, InputError:
            self._show(problem=f"{_SCALES[name].rule}; not “{text}”.")
        else:
            self._state.update(**{name: value})
            self._show()

    def _fit(self) -> None:
        scene = self._state.scene

        def work(progress: Progress) -> tuple[float, bool]:
            from ncmviz.state.ranking import likeliest_prior_mean

            return likeliest_prior_mean(scene, progress)

        def done(outcome: tuple[float, bool]) -> None:
            mean, is_joint = outcome
            self._state.update(prior_mean=mean)
            subject = "together with NCM's best network" if is_joint else "for your network"
            self._show(remark=f"Fitted {subject}.")

        if scene.data is not NO_DATA:
            self._fitting.start(work, done)
            self._show(remark="Fitting… Move a slider to stop.")
