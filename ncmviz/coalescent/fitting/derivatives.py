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
_TINY = 1e-150
"""Added to a probability, so that its square cannot underflow."""


class Evaluation(NamedTuple):
    """What one evaluation of a circuit reads and fills."""

    nodes: Records
    terms: Records
    polynomials: Polynomials
    weights: Floats
    """The share of the loci whose probability each node gives."""
    values: Floats
    slopes: Floats
    """[node, parameter], with rows padded to whole vectors."""
    bends: Floats
    """The second derivative of each factor's node."""
    adjoints: Floats
    cross: Floats
    """Added to its transpose, this is the Hessian but for the factors' own bends."""
    powers: Floats
    """[parameter, 0, m] is x^m, and [parameter, 1, m] is (1 − x)^m."""


def blank_evaluation(
    nodes: Records, terms: Records, polynomials: Polynomials, weights: Floats, size: int
) -> Evaluation:
    values, bends, adjoints = np.empty((3, len(nodes)))
    slopes, cross = _vector_rows(len(nodes), size), _vector_rows(size, size)
    powers = np.empty((size, 2, polynomials.degrees.max() + 1))
    return Evaluation(
        nodes, terms, polynomials, weights, values, slopes, bends, adjoints, cross, powers
    )


def _vector_rows(rows: int, columns: int) -> Floats:
    """Zeros, padded and placed so that no vector straddles two cache lines."""
    width = columns + -columns % _LANES
    room = np.zeros(rows * width + _LANES)
    return room[-room.ctypes.data // room.itemsize % _LANES :][: rows * width].reshape(rows, width)


@kernel
def take_steps(evaluation: Evaluation, ascent: Ascent, steps: int) -> bool:
    """Climb by at most so many steps, and return whether the ascent goes on."""
    trial, gradient, curvature = ascent.trial, ascent.trial_gradient, ascent.trial_curvature
    for _ in range(steps):
        if not advance(ascent, value_gradient_hessian(evaluation, trial, gradient, curvature)):
            return False
    return True


@lean_kernel
def value_gradient_hessian(
    evaluation: Evaluation, point: Floats, gradient: Floats, curvature: Floats
) -> float:
    """Σ weight × log(value). Fills in its gradient, and minus its Hessian's lower half."""
    nodes, terms, _, weights, values, slopes, bends, adjoints, cross, _ = evaluation
    _evaluate_factors(evaluation, point)
    _evaluate_sums(nodes, terms, values, slopes)
    for row in range(len(point)):
        for column in range(cross.shape[1]):
            cross[row, column] = 0.0
    height = 0.0
    for number in range(len(nodes)):
        adjoints[number] = 0.0
        if weights[number] > 0:
            value = values[number] + _TINY
            height += weights[number] * np.log(value)
            adjoints[number] = weights[number] / value
            _add_outer(cross, -adjoints[number] / value / 2, slopes, number, number)
    for number in range(len(nodes) - 1, 0, -1):
        for index in range(nodes[number - 1].stop, nodes[number].stop):
            # Unsigned indices spare numba its test for negative ones.
            term = terms[np.uint64(index)]
            left, right = np.uint64(term.left), np.uint64(term.right)
            adjoint, at = adjoints[number] * term.share, nodes[right].parameter
            adjoints[left] += adjoint * values[right]
            adjoints[right] += adjoint * values[left]
            if at >= 0:
                _add_row(cross, at, adjoint * slopes[right, at], slopes, left)
            elif right:
                _add_outer(cross, adjoint, slopes, term.right, term.left)

    for row in range(len(point)):
        gradient[row] = 0.0
        for column in range(row + 1):
            curvature[row, column] = -cross[row, column] - cross[column, row]
    for number in range(len(nodes)):
        at = nodes[number].parameter
        if at >= 0:
            gradient[at] += adjoints[number] * slopes[number, at]
            curvature[at, at] -= adjoints[number] * bends[number]
    return height


@lean_kernel
def _evaluate_factors(evaluation: Evaluation, point: Floats) -> None:
    nodes, _, (degrees, offsets, coefficients), _, values, slopes, bends, _, _, powers = evaluation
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
        values[number], slopes[number, at], bends[number] = value, slope, bend


@lean_kernel
def _evaluate_sums(nodes: Records, terms: Records, values: Floats, slopes: Floats) -> None:
    values[0] = 1.0
    for number in range(np.uint64(1), np.uint64(len(nodes))):
        if nodes[number].factor >= 0:
            continue
        for at in range(slopes.shape[1]):
            slopes[number, at] = 0.0
        value = 0.0
        for index in range(nodes[number - np.uint64(1)].stop, nodes[number].stop):
            term = terms[np.uint64(index)]
            left, right = np.uint64(term.left), np.uint64(term.right)
            value += term.share * values[left] * values[right]
            _add_row(slopes, number, term.share * values[right], slopes, left)
            if right:
                _add_row(slopes, number, term.share * values[left], slopes, right)
        values[number] = value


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
