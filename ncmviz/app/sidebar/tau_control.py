"""The τ slider, with a typed value and a picture of the prior."""

import math
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.figures.drawings.prior import draw_prior
from ncmviz.figures.glossary import term
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import tau_text

_SMALLEST, _LARGEST = 0.01, 10.0
_LAST_FINITE, _END = 300, 315
"""Slider positions: 100 to a decade, and a short gap before ∞."""
_NAMES_OF_INFINITY = ("∞", "inf", "infinity")


def _position(tau: float) -> int:
    if math.isinf(tau):
        return _END
    share = math.log(tau / _SMALLEST) / math.log(_LARGEST / _SMALLEST)
    return round(_LAST_FINITE * min(max(share, 0), 1))


def _tau_at(position: int) -> float:
    if position > _LAST_FINITE:
        return math.inf
    return float(f"{_SMALLEST * (_LARGEST / _SMALLEST) ** (position / _LAST_FINITE):.3g}")


class TauControl(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("tau_control.js"))
    fixed = traitlets.Dict().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)

    def __init__(self, state: State) -> None:
        ticks = [(_position(tau) / _END, tau_text(tau)) for tau in (0.01, 0.1, 1, math.inf)]
        fixed = {
            "end": _END,
            "last": _LAST_FINITE,
            "ticks": ticks,
            "tau": term("τ"),
            "prior": term("prior"),
        }
        super().__init__(fixed=fixed, _dom_classes=("ncm-tau",))
        self._state = state
        self._show(state.scene)
        state.watch(["tau"], self._show)
        self.on_msg(self._receive)

    def _show(self, scene: Scene, problem: str = "") -> None:
        self.shown = {
            "position": _position(scene.tau),
            "text": tau_text(scene.tau),
            "prior": draw_prior(tau=scene.tau, width=96, height=44),
            "problem": problem,
        }

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "position" in message:
            self._state.update(tau=_tau_at(message["position"]))
            return
        text = message["text"].strip().lower()
        try:
            tau = math.inf if text in _NAMES_OF_INFINITY else float(text)
        except ValueError:
            tau = math.nan
        if tau > 0:
            self._state.update(tau=tau)
        problem = (
            "" if tau > 0 else f"τ must be a number above 0, such as 0.5, or inf; not “{text}”."
        )
        self._show(self._state.scene, problem)
