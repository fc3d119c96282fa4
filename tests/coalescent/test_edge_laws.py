import math

import mpmath
import numpy as np
import pytest

from ncmviz.coalescent.edge_laws import edge_laws, ncm_law

LINEAGES = 30
PAIRS = [(u, v) for u in (1, 2, 3, 7, 11, 20, 30) for v in range(1, u + 1)]


def alternating_sum(u, v, decay):
    """Tavaré's formula, with enough digits to survive its cancellation."""
    with mpmath.workdps(250):
        total = mpmath.mpf(0)
        for j in range(v, u + 1):
            term = mpmath.mpf((2 * j - 1) * (-1) ** (j - v))
            term /= math.factorial(v) * math.factorial(j - v) * (v + j - 1)
            for y in range(j):
                term *= mpmath.mpf((v + y) * (u - y)) / (u + y)
            total += term * decay(mpmath.mpf(j * (j - 1)) / 2)
        return float(total)


@pytest.mark.parametrize("tau", [1e-4, 0.01, 0.7, 8, 63, 500, math.inf])
@pytest.mark.slow
def test_the_ncm_law_matches_high_precision(tau):
    def mean_decay(rate):
        return mpmath.expm1(-(rate + 1) * tau) / (rate + 1) / mpmath.expm1(-mpmath.mpf(tau))

    law = ncm_law(LINEAGES, tau)
    expected = [alternating_sum(u, v, mean_decay) for u, v in PAIRS]
    assert [law[pair] for pair in PAIRS] == pytest.approx(expected, rel=1e-10, abs=0)
    assert law[0, 0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("mean", "tau"),
    [(1e-3, math.inf), (0.05, 0.02), (0.5, 30), (4, 1e-4), (16, 3), (1e3, math.inf)],
)
@pytest.mark.slow
def test_the_law_of_another_mean_matches_high_precision(mean, tau):
    def mean_decay(rate):
        ending = 1 / mpmath.mpf(mean)
        return (
            mpmath.expm1(-(rate + ending) * tau) / (mean * rate + 1) / mpmath.expm1(-ending * tau)
        )

    law = ncm_law(LINEAGES, tau, mean)
    expected = [alternating_sum(u, v, mean_decay) for u, v in PAIRS]
    assert [law[pair] for pair in PAIRS] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("length", [1e-4, 0.3, 1.5])
@pytest.mark.slow
def test_a_fixed_length_matches_high_precision(length):
    law = edge_laws(LINEAGES, np.array([length]))[0]
    expected = [alternating_sum(u, v, lambda rate: mpmath.exp(-rate * length)) for u, v in PAIRS]
    assert [law[pair] for pair in PAIRS] == pytest.approx(expected, rel=1e-10, abs=0)


def test_the_shortest_and_longest_edges():
    none, endless = edge_laws(4, np.array([0, math.inf]))
    assert np.array_equal(none, np.eye(5))
    assert endless[1:, 1] == pytest.approx(1)
