"""The compiled log-likelihood of AB|CD, with its exact first and second derivatives.

One likelihood covers every fit: one or two sets of edge lengths, under Jukes–Cantor or K2P + Γ.
A point holds five edges for each set, then ρ if there are two sets, then the share of
transitions and the logarithm of the gamma shape if they are fitted. An edge is held as the
similarity that survives it, from 1 (length 0) down to 0 (saturated). In those terms the
likelihood is nearly linear in each edge, and saturation is a bound, not an endless plateau.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ncmviz.compiled import kernel
from ncmviz.heterotachy.patterns import JC_TRANSITIONS, Floats, pattern_classes

EDGES = 5
CATEGORIES = 4
SHAPE_RANGE = (0.05, 200.0)


class SiteLikelihood(NamedTuple):
    """A likelihood to climb. The first three tables are those of `PatternClasses`."""

    transform: Floats
    decay: Floats
    decay_slope: Floats
    sets: int
    gamma: bool
    spline: Floats
    """The categories' rates as cubics in the log shape: by power, interval and category."""
    lower: Floats
    upper: Floats


@cache
def likelihood_surface(*, sets: int, gamma: bool) -> SiteLikelihood:
    classes = pattern_classes(k2p=gamma)
    bounds = [(0.01 if gamma else 1e-8, 1.0)] * (EDGES * sets) + [(0.0, 1.0)] * (sets - 1)
    spline = np.zeros((0, 0, 0))
    if gamma:
        bounds += [(0.0, 1.0), tuple(np.log(SHAPE_RANGE))]
        spline = _rate_spline()
    lower, upper = np.array(bounds).T.copy()
    return SiteLikelihood(
        classes.transform, classes.decay, classes.decay_slope, sets, gamma, spline, lower, upper
    )


def _rate_spline() -> Floats:
    """Yang's discrete gamma (the mean of each quarter), tabulated for compiled code."""
    from scipy.interpolate import CubicSpline
    from scipy.special import gammainc, gammaincinv

    knots = np.log(np.geomspace(*SHAPE_RANGE, 1000))
    shapes = np.exp(knots)[:, None]
    cuts = gammaincinv(shapes, np.linspace(0, 1, CATEGORIES + 1))
    rates = CATEGORIES * np.diff(gammainc(shapes + 1, cuts))
    return np.ascontiguousarray(CubicSpline(knots, rates).c)


@kernel
def edge_lengths(similarities: Floats, gamma: bool) -> Floats:
    """The lengths that leave these similarities (at shape 1, if rates vary)."""
    lengths = np.empty(len(similarities))
    for edge, similarity in enumerate(similarities):
        lengths[edge] = 0.75 * (1 / similarity - 1 if gamma else np.log(1 / similarity))
    return lengths


@kernel
def value_gradient_hessian(
    surface: SiteLikelihood, frequencies: Floats, point: Floats, gradient: Floats, curvature: Floats
) -> float:
    """The log-likelihood per site. Fills in its gradient, and minus its Hessian's lower half."""
    transform, sets, gamma = surface.transform, surface.sets, surface.gamma
    terms, classes = transform.shape
    size = len(point)
    rho, share, shape = 2 * EDGES, size - 2, size - 1  # where a point holds them, if it does
    weights = (point[rho], 1 - point[rho]) if sets == 2 else (1.0, 0.0)
    transitions = point[share] if gamma else JC_TRANSITIONS
    lengths = edge_lengths(point[: sets * EDGES], gamma)
    survival = _survival(surface, lengths, transitions, point[shape])

    probabilities = np.zeros(classes)
    for term in range(terms):
        value = 0.0
        for part in range(sets):
            value += weights[part] * survival[part, term, 0]
        for kind in range(classes):
            probabilities[kind] += value * transform[term, kind]
    height = 0.0
    ratios = np.zeros(classes)
    for kind in range(classes):
        if frequencies[kind] > 0:
            if probabilities[kind] < 1e-16:
                return -np.inf
            height += frequencies[kind] * np.log(probabilities[kind])
            ratios[kind] = frequencies[kind] / probabilities[kind]

    # Derivatives by lengths first. The curvature has one part from the bending of each term...
    curvature[:] = 0.0
    slopes = np.zeros((size, classes))
    term_slopes = np.empty(size)
    decay = np.empty(EDGES)
    for term in range(terms):
        pull = 0.0
        for kind in range(classes):
            pull += transform[term, kind] * ratios[kind]
        for edge in range(EDGES):
            decay[edge] = surface.decay[term, edge] + transitions * surface.decay_slope[term, edge]
        term_slopes[:] = 0.0
        for part in range(sets):
            weight, sign, first = weights[part], 1.0 - 2 * part, part * EDGES
            value, by_s, by_ss, by_a, by_sa, by_aa, s_by_share = survival[part, term]
            for edge in range(EDGES):
                at = first + edge
                term_slopes[at] = weight * by_s * decay[edge]
                bend = pull * weight * decay[edge]
                for other in range(edge + 1):
                    curvature[at, first + other] -= bend * by_ss * decay[other]
                if sets == 2:
                    curvature[rho, at] -= pull * sign * by_s * decay[edge]
                if gamma:
                    curvature[share, at] -= bend * by_ss * s_by_share
                    curvature[share, at] -= pull * weight * by_s * surface.decay_slope[term, edge]
                    curvature[shape, at] -= bend * by_sa
            if sets == 2:
                term_slopes[rho] += sign * value
            if gamma:
                term_slopes[share] += weight * by_s * s_by_share
                term_slopes[shape] += weight * by_a
                curvature[share, share] -= pull * weight * by_ss * s_by_share**2
                curvature[shape, share] -= pull * weight * by_sa * s_by_share
                curvature[shape, shape] -= pull * weight * by_aa
            if gamma and sets == 2:
                curvature[share, rho] -= pull * sign * by_s * s_by_share
                curvature[shape, rho] -= pull * sign * by_a
        for at in range(size):
            slope = term_slopes[at]
            if slope != 0:
                for kind in range(classes):
                    slopes[at, kind] += slope * transform[term, kind]

    # ...and one from the bending of the logarithm.
    gradient[:] = 0.0
    for kind in range(classes):
        if ratios[kind] > 0:
            steepness = ratios[kind] / probabilities[kind]
            for at in range(size):
                gradient[at] += ratios[kind] * slopes[at, kind]
                bend = steepness * slopes[at, kind]
                for other in range(at + 1):
                    curvature[at, other] += bend * slopes[other, kind]

    # The chain rule, from lengths to similarities.
    power = 2 if gamma else 1
    for edge in range(sets * EDGES):
        stretch = -0.75 / point[edge] ** power
        for other in range(edge + 1):
            curvature[edge, other] *= stretch
        for other in range(edge, size):
            curvature[other, edge] *= stretch
        gradient[edge] *= stretch
        curvature[edge, edge] += gradient[edge] * power / point[edge]
    return height


@kernel
def _survival(
    surface: SiteLikelihood, lengths: Floats, transitions: float, log_shape: float
) -> Floats:
    """By set and term: the mean of exp(−rate × s), where s is the term's exponent.

    Then come its derivatives by s, s twice, the log shape a, s and a, and a twice; and last
    the derivative of s by the share of transitions.
    """
    categories = CATEGORIES if surface.gamma else 1
    terms = len(surface.decay)
    found = np.zeros((surface.sets, terms, 7))
    for category in range(categories):
        rate, rate_by_a, rate_by_aa = 1.0, 0.0, 0.0
        if surface.gamma:
            intervals = surface.spline.shape[1]
            width = (surface.upper[-1] - surface.lower[-1]) / intervals
            interval = min(int((log_shape - surface.lower[-1]) / width), intervals - 1)
            x = log_shape - surface.lower[-1] - interval * width
            cubic, square, linear, constant = surface.spline[:, interval, category]
            rate = ((cubic * x + square) * x + linear) * x + constant
            rate_by_a = (3 * cubic * x + 2 * square) * x + linear
            rate_by_aa = 6 * cubic * x + 2 * square
        for part in range(surface.sets):
            for term in range(terms):
                s = s_by_share = 0.0
                for edge in range(EDGES):
                    s += surface.decay[term, edge] * lengths[part * EDGES + edge]
                    s_by_share += surface.decay_slope[term, edge] * lengths[part * EDGES + edge]
                s += transitions * s_by_share
                value = np.exp(-rate * s) / categories
                found[part, term, 0] += value
                found[part, term, 1] -= value * rate
                found[part, term, 2] += value * rate * rate
                found[part, term, 3] -= value * s * rate_by_a
                found[part, term, 4] += value * rate_by_a * (rate * s - 1)
                found[part, term, 5] += value * s * (s * rate_by_a * rate_by_a - rate_by_aa)
                found[part, term, 6] = s_by_share
    return found
