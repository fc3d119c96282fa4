"""A 95% interval for γ, by profile likelihood.

γ trades off against the lengths near it, along a curved ridge, so its standard error misleads.
"""

import numpy as np
from scipy.optimize import brentq

from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.fit import highest
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood, Peak
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.blocks import Blocks

_DROP = 1.9207
"""Half the 95th percentile of χ² with one degree of freedom."""
_ENDS = 1e-6, 1 - 1e-6
_FIRST_STEP, _PRECISION = 0.02, 2e-4


def gamma_interval(
    likelihood: NetworkLikelihood, network: Network, edge: Edge, blocks: Blocks, progress: Progress
) -> tuple[float, float]:
    """For an edge of the fitted network. It is widened if blocks vary more than the model says."""
    first = network.parents[edge[1]][0], edge[1]
    profile = _Profile(likelihood, network, likelihood.edges.index(first), progress)
    ends = [profile.end(limit, _DROP) for limit in _ENDS]
    if (inflation := profile.inflation(ends, blocks)) > 1:
        ends = [profile.end(limit, _DROP * inflation) for limit in _ENDS]
    low, high = sorted(round(end if edge == first else 1 - end, 4) for end in ends)
    return low, high


class _Profile:
    """The greatest log-likelihood at each value of one coordinate."""

    def __init__(
        self, likelihood: NetworkLikelihood, network: Network, held: int, progress: Progress
    ) -> None:
        self._likelihood, self._held, self._progress = likelihood, held, progress
        self._top = likelihood.climb(likelihood.point_of(network), progress=progress)
        self._peaks = {float(self._top.point[held]): self._top}

    def end(self, limit: float, drop: float) -> float:
        """Where the profile has fallen so far, on the way from the top to a limit."""

        def excess(value: float) -> float:
            return self._peak(value).log_likelihood - self._top.log_likelihood + drop

        inside, step = float(self._top.point[self._held]), _FIRST_STEP
        while inside != limit:
            outside = (
                limit if abs(limit - inside) < step else inside + np.sign(limit - inside) * step
            )
            if excess(outside) < 0:
                return float(brentq(excess, inside, outside, xtol=_PRECISION))
            inside, step = outside, step * 1.5
        return round(limit)

    def inflation(self, values: list[float], blocks: Blocks) -> float:
        """The variance of the fall to these values, over that which the model implies."""
        logs = self._logs(self._top)
        falls = [logs - self._logs(self._peak(np.clip(value, *_ENDS))) for value in values]
        implied = sum(float(2 * fall @ self._likelihood.weights) for fall in falls)
        return sum(map(blocks.variance, falls)) / implied if implied > _DROP else 1.0

    def _logs(self, peak: Peak) -> Floats:
        return np.log(self._likelihood.probabilities(peak.point))

    def _peak(self, value: float) -> Peak:
        if value not in self._peaks:
            self._progress(0)
            nearest = self._peaks[min(self._peaks, key=lambda known: abs(known - value))].point
            starts = nearest.copy(), nearest.clip(0.05, 0.95)
            for start in starts:
                start[self._held] = value
            climbs = [
                self._likelihood.climb(start, held=self._held, tolerance=1e-10) for start in starts
            ]
            self._peaks[value] = highest(climbs)
        return self._peaks[value]
