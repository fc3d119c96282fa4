"""The log-likelihood of a circuit, with its exact gradient and Hessian."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ncmviz.arrays import Floats, Records
from ncmviz.coalescent.factors import SPLIT_STAGE, STAGES
from ncmviz.coalescent.fitting.polynomials import Polynomials
from ncmviz.compiled import kernel, lean_kernel
from ncmviz.newton import Ascent, advance

_LANES = 4
_TALLY = np.dtype(
    [
        ("value", "f8"),
        ("slope", "f8"),  # The derivatives by the node's own parameter, of its factors alone.
        ("bend", "f8"),
        ("adjoint", "f8"),
        ("pending", "f8"),  # This multiple of the node's slopes is yet to be added...
        ("pending_row", "i8"),  # ...to this row of `cross`.
    ]
)
_NEAR_FLOOR = 2e-3
_TINY = 1e-150
"""Added to a probability, so that its square cannot underflow."""


class Evaluation(NamedTuple):
    """What one evaluation of a circuit reads and fills."""

    nodes: Records
    terms: Records
    polynomials: Polynomials
    weights: Floats
    """The share of the loci whose probability each node gives."""
    tallies: Records
    slopes: Floats
    """[node, parameter] of the sums, with rows padded to whole vectors."""
    cross: Floats
    """Added to its transpose, this is the Hessian."""
    powers: Floats
    """[parameter, 0, m] is x^m, and [parameter, 1, m] is (1 − x)^m."""


def blank_evaluation(
    nodes: Records, terms: Records, polynomials: Polynomials, weights: Floats, size: int
) -> Evaluation:
    tallies = np.zeros(len(nodes), _TALLY)
    slopes, cross = _vector_rows(len(nodes), size), _vector_rows(size, size)
    powers = np.empty((size, 2, polynomials.degrees.max() + 1))
    return Evaluation(nodes, terms, polynomials, weights, tallies, slopes, cross, powers)


def _vector_rows(rows: int, columns: int) -> Floats:
    """Zeros, padded and placed so that no vector straddles two cache lines."""
    width = columns + -columns % _LANES
    room = np.zeros(rows * width + _LANES)
    return room[-room.ctypes.data // room.itemsize % _LANES :][: rows * width].reshape(rows, width)


@kernel
def take_steps(evaluation: Evaluation, ascent: Ascent, floors: Floats, steps: int) -> bool:
    """Climb by at most so many steps, and return whether the ascent goes on.

    Where the height goes as log x, Newton overshoots to the floor and then only doubles x, which
    takes 40 steps. So x shrinks by stages, and leaps when it is seen to double.
    """
    point, trial, lower = ascent.point, ascent.trial, ascent.lower
    gradient, curvature = ascent.trial_gradient, ascent.trial_curvature
    for _ in range(steps):
        for at in range(len(point)):
            x = min(point[at], trial[at])
            lower[at] = max(floors[at], x / 10 if x > _NEAR_FLOOR else 0)
        if not advance(ascent, value_gradient_hessian(evaluation, trial, gradient, curvature)):
            return False
        for at in range(len(point)):
            x = point[at]
            if x < _NEAR_FLOOR and abs(trial[at] - 2 * x) < x / 100:
                trial[at] = 100 * x
    return True


@lean_kernel
def value_gradient_hessian(
    evaluation: Evaluation, point: Floats, gradient: Floats, curvature: Floats
) -> float:
    """Σ weight × log(value). Fills in its gradient, and minus its Hessian's lower half."""
    nodes, terms, _, weights, tallies, slopes, cross, _ = evaluation
    _evaluate_factors(evaluation, point)
    _evaluate_sums(nodes, terms, tallies, slopes)
    for row in range(len(point)):
        gradient[row] = 0.0
        for column in range(cross.shape[1]):
            cross[row, column] = 0.0
    height = 0.0
    for number in range(len(nodes)):
        tally = tallies[number]
        tally.adjoint = tally.pending = 0.0
        if weights[number] > 0:
            value = tally.value + _TINY
            height += weights[number] * np.log(value)
            tally.adjoint = weights[number] / value
            _add_outer(cross, -tally.adjoint / value / 2, slopes, number, number)
    _propagate(nodes, terms, tallies, slopes, gradient, cross)
    for row in range(len(point)):
        for column in range(row + 1):
            curvature[row, column] = -cross[row, column] - cross[column, row]
    return height


@lean_kernel
def _evaluate_factors(evaluation: Evaluation, point: Floats) -> None:
    nodes, _, (degrees, offsets, coefficients), _, tallies, _, _, powers = evaluation
    for at in range(len(point)):
        powers[at, 0, 0] = powers[at, 1, 0] = 1.0
        for m in range(1, powers.shape[2]):
            powers[at, 0, m] = powers[at, 0, m - 1] * point[at]
            powers[at, 1, m] = powers[at, 1, m - 1] * (1 - point[at])
    size = degrees.shape[1]
    for number in range(len(nodes)):
        if nodes[number].factor < 0:
            continue
        stage, entry = divmod(nodes[number].factor, size * size)
        where = (int(stage % STAGES == SPLIT_STAGE), entry // size, entry % size)
        degree, offset, at = degrees[where], offsets[where], nodes[number].parameter
        value = slope = bend = 0.0
        for m in range(degree + 1):
            rest, power = degree - m, powers[at, 0, m]
            value += coefficients[0, offset + m] * power * powers[at, 1, rest]
            slope += coefficients[1, offset + m] * power * powers[at, 1, max(rest - 1, 0)]
            bend += coefficients[2, offset + m] * power * powers[at, 1, max(rest - 2, 0)]
        tallies[number].value, tallies[number].slope, tallies[number].bend = value, slope, bend


@lean_kernel
def _evaluate_sums(nodes: Records, terms: Records, tallies: Records, slopes: Floats) -> None:
    tallies[0].value = 1.0
    # Unsigned indices spare numba its test for negative ones.
    for number in range(np.uint64(1), np.uint64(len(nodes))):
        node, tally = nodes[number], tallies[number]
        if node.factor >= 0:
            continue
        for column in range(slopes.shape[1]):
            slopes[number, column] = 0.0
        value, slope, bend, at = 0.0, 0.0, 0.0, node.parameter
        for index in range(np.uint64(nodes[number - np.uint64(1)].stop), np.uint64(node.stop)):
            term = terms[index]
            right = tallies[np.uint64(term.right)]
            scale = term.share * tallies[np.uint64(term.left)].value
            value += scale * right.value
            slope += scale * right.slope
            bend += scale * right.bend
            _add_row(slopes, number, term.share * right.value, slopes, term.left)
            if at < 0 and term.right:
                _add_row(slopes, number, scale, slopes, term.right)
        tally.value = value
        if at >= 0:
            tally.slope, tally.bend = slope, bend
            slopes[number, at] += slope


@lean_kernel
def _propagate(
    nodes: Records,
    terms: Records,
    tallies: Records,
    slopes: Floats,
    gradient: Floats,
    cross: Floats,
) -> None:
    """Pass the adjoints from the outputs down, adding each sum's part of the derivatives."""
    for number in range(len(nodes) - 1, 0, -1):
        node, tally = nodes[number], tallies[number]
        if node.factor >= 0:
            continue
        if tally.pending:
            _add_row(cross, tally.pending_row, tally.pending, slopes, number)
        at, adjoint = node.parameter, tally.adjoint
        if at >= 0:
            gradient[at] += adjoint * tally.slope
            cross[at, at] += adjoint * tally.bend / 2
        for index in range(np.uint64(nodes[number - 1].stop), np.uint64(node.stop)):
            term = terms[index]
            left, right = tallies[np.uint64(term.left)], tallies[np.uint64(term.right)]
            scale = adjoint * term.share
            left.adjoint += scale * right.value
            if at >= 0:
                if left.pending_row != at:
                    if left.pending:
                        _add_row(cross, left.pending_row, left.pending, slopes, term.left)
                    left.pending_row, left.pending = at, 0.0
                left.pending += scale * right.slope
            elif term.right:
                right.adjoint += scale * left.value
                _add_outer(cross, scale, slopes, term.right, term.left)


@lean_kernel
def _add_outer(cross: Floats, scale: float, slopes: Floats, first: int, second: int) -> None:
    for row in range(len(cross)):
        if slopes[first, row] != 0:
            _add_row(cross, row, scale * slopes[first, row], slopes, second)


def _row_addition(context: Any, target: Any, row: Any, scale: Any, source: Any, other: Any) -> Any:
    """target[row] += scale × source[other], for contiguous rows of whole vectors.

    The compiler will not vectorise loops this short by itself.
    """
    vector = ir.VectorType(ir.DoubleType(), _LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, out_of = (context.make_array(target)(context, builder, arguments[i]) for i in (0, 3))
        width = builder.extract_value(into.shape, 1)
        into, out_of = (
            builder.bitcast(builder.gep(array.data, [builder.mul(at, width)]), vector.as_pointer())
            for array, at in ((into, arguments[1]), (out_of, arguments[4]))
        )
        scales = ir.Constant(vector, None)
        for lane in range(_LANES):
            scales = builder.insert_element(scales, arguments[2], ir.IntType(32)(lane))
        with cgutils.for_range(builder, builder.udiv(width, width.type(_LANES))) as loop:
            place = builder.gep(into, [loop.index])
            added = builder.fmul(scales, builder.load(builder.gep(out_of, [loop.index]), align=8))
            builder.store(builder.fadd(builder.load(place, align=8), added), place, align=8)

    return types.void(target, types.intp, scale, source, types.intp), emit


_add_row: Any = intrinsic(_row_addition)
