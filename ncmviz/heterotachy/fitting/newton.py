"""The compiled optimiser: damped Newton steps that keep within bounds.

A figure needs some hundred thousand fits of five to thirteen parameters. A general optimiser
called from Python spends longer on one step than this does on a whole fit.
"""

import numpy as np

from ncmviz.compiled import kernel
from ncmviz.heterotachy.fitting.likelihood import SiteLikelihood, value_gradient_hessian
from ncmviz.heterotachy.patterns import Floats

_MAX_STEPS = 500
_SMALLEST_GAIN = 1e-14


@kernel
def climb(surface: SiteLikelihood, frequencies: Floats, points: Floats) -> Floats:
    """Move each `points[row, start]` uphill in place; return their log-likelihoods per site."""
    heights = np.empty(points.shape[:2])
    for row in range(points.shape[0]):
        for start in range(points.shape[1]):
            heights[row, start] = _ascend(surface, frequencies[row], points[row, start])
    return heights


@kernel
def _ascend(surface: SiteLikelihood, frequencies: Floats, point: Floats) -> float:
    size = len(point)
    gradient, next_gradient, trial = np.zeros(size), np.zeros(size), np.empty(size)
    curvature, next_curvature = np.zeros((size, size)), np.zeros((size, size))
    height = value_gradient_hessian(surface, frequencies, point, gradient, curvature)
    damping = 0.1
    for _ in range(_MAX_STEPS):
        if not _propose(surface, point, gradient, curvature, damping, trial):
            damping *= 4
            continue
        promised = 0.0
        for at in range(size):
            step = trial[at] - point[at]
            slope = gradient[at] - curvature[at, at] * step / 2
            for other in range(at):
                slope -= curvature[at, other] * (trial[other] - point[other])
            promised += slope * step
        if abs(promised) < _SMALLEST_GAIN:
            break
        gain = (
            value_gradient_hessian(surface, frequencies, trial, next_gradient, next_curvature)
            - height
        )
        if gain > 0:
            height += gain
            for at in range(size):
                point[at] = trial[at]
            gradient, next_gradient = next_gradient, gradient
            curvature, next_curvature = next_curvature, curvature
        if gain <= abs(promised) / 4:
            damping *= 4
        elif gain > abs(promised) * 3 / 4:
            damping = max(damping / 5, 1e-12)
    return height


@kernel
def _propose(
    surface: SiteLikelihood,
    point: Floats,
    gradient: Floats,
    curvature: Floats,
    damping: float,
    trial: Floats,
) -> bool:
    """Put the top of the damped quadratic in `trial`, or return False if it has no top.

    A parameter that would cross a bound is pinned there and the rest are solved for again.
    Merely clipping it would throw the step off the narrow ridges that mixtures have.
    """
    lower, upper = surface.lower, surface.upper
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
