"""The one optimiser: compiled, damped Newton steps that keep within bounds.

Searches and figures need up to some hundred thousand fits of a dozen parameters. A general
optimiser called from Python spends longer on one step than this does on a whole fit.

Numba does not cache a kernel that takes a function, so the caller keeps the loop. It evaluates
its function at `trial`, into `trial_gradient` and `trial_curvature`, and calls `advance` with the
height until that returns False.
"""

from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.compiled import kernel

_MAX_STEPS = 500
HEIGHT, _DAMPING, _PROMISED, _STEPS, _TOLERANCE = range(5)


class Ascent(NamedTuple):
    """A climb under way. A curvature is the lower half of minus the Hessian."""

    point: Floats
    gradient: Floats
    curvature: Floats
    trial: Floats
    trial_gradient: Floats
    trial_curvature: Floats
    lower: Floats
    upper: Floats
    status: Floats
    """`status[HEIGHT]` is the height at `point`."""


@kernel
def begin(point: Floats, lower: Floats, upper: Floats, tolerance: float) -> Ascent:
    """An ascent that moves `point` in place, until a step promises less than `tolerance`."""
    size, status = len(point), np.zeros(5)
    status[_DAMPING], status[_TOLERANCE] = 0.1, tolerance
    gradients, curvatures = np.zeros((2, size)), np.zeros((2, size, size))
    return Ascent(
        point,
        gradients[0],
        curvatures[0],
        point.copy(),
        gradients[1],
        curvatures[1],
        lower,
        upper,
        status,
    )


@kernel
def advance(ascent: Ascent, height: float) -> bool:
    """Take the height at `trial`, and return whether there is a new trial to evaluate."""
    point, gradient, curvature, trial, trial_gradient, trial_curvature, _, _, status = ascent
    is_first, gain = status[_STEPS] == 0, height - status[HEIGHT]
    if is_first or gain > 0:
        status[HEIGHT] = height
        for at in range(len(point)):
            point[at], gradient[at] = trial[at], trial_gradient[at]
            for other in range(at + 1):
                curvature[at, other] = trial_curvature[at, other]
    if not is_first and gain <= status[_PROMISED] / 4:
        status[_DAMPING] *= 4
    elif not is_first and gain > status[_PROMISED] * 3 / 4:
        status[_DAMPING] = max(status[_DAMPING] / 5, 1e-12)
    while status[_STEPS] < _MAX_STEPS:
        status[_STEPS] += 1
        if _propose(ascent):
            status[_PROMISED] = abs(_promised_gain(ascent))
            return status[_PROMISED] >= status[_TOLERANCE]
        status[_DAMPING] *= 4
    return False


@kernel
def _promised_gain(ascent: Ascent) -> float:
    point, gradient, curvature, trial = ascent[:4]
    promised = 0.0
    for at in range(len(point)):
        step = trial[at] - point[at]
        slope = gradient[at] - curvature[at, at] * step / 2
        for other in range(at):
            slope -= curvature[at, other] * (trial[other] - point[other])
        promised += slope * step
    return promised


@kernel
def _propose(ascent: Ascent) -> bool:
    """Put the top of the damped quadratic in `trial`, or return False if it has no top.

    A parameter that would cross a bound is pinned there and the rest are solved for again.
    Merely clipping it would throw the step off the narrow ridges that mixtures have.
    """
    point, gradient, curvature, trial = ascent[:4]
    lower, upper, damping = ascent.lower, ascent.upper, ascent.status[_DAMPING]
    size = len(point)
    pinned = np.empty(size, np.bool_)
    free = np.empty(size, np.intp)
    system = np.empty((size + 1, size))
    for at in range(size):
        trial[at] = point[at]
        pinned[at] = point[at] == (upper[at] if gradient[at] > 0 else lower[at])
    while True:
        count = 0
        for at in range(size):
            if not pinned[at]:
                free[count] = at
                count += 1
        for row in range(count):
            at = free[row]
            for column in range(row + 1):
                system[row, column] = curvature[at, free[column]]
            system[row, row] += damping
            system[count, row] = gradient[at]
            for other in range(size):
                if pinned[other]:
                    shift = trial[other] - point[other]
                    system[count, row] -= curvature[max(at, other), min(at, other)] * shift
        if not _solve(system, count):
            return False
        blocker, reach, wall = -1, 1.0, 0.0
        for row in range(count):
            at, step = free[row], system[count, row]
            trial[at] = min(max(point[at] + step, lower[at]), upper[at])
            if trial[at] != point[at] + step and (trial[at] - point[at]) / step <= reach:
                blocker, reach, wall = at, (trial[at] - point[at]) / step, trial[at]
        if blocker < 0:
            return True
        pinned[blocker], trial[blocker] = True, wall


@kernel
def _solve(system: Floats, count: int) -> bool:
    """Cholesky in place: row `count` goes from right-hand side to solution, if there is one."""
    for column in range(count):
        for row in range(column, count + 1):
            value = system[row, column]
            for earlier in range(column):
                value -= system[row, earlier] * system[column, earlier]
            if row > column:
                system[row, column] = value * system[column, column]
            elif value > 0:
                system[row, column] = 1 / np.sqrt(value)
            else:
                return False
    for row in range(count - 1, -1, -1):
        for later in range(row + 1, count):
            system[count, row] -= system[later, row] * system[count, later]
        system[count, row] *= system[row, row]
    return True
