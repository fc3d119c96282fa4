"""The triplets of species: against the fitted network, and with no model at all."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ncmviz.analysis.records import ResultTable, TripletAsymmetry, TripletResidual
from ncmviz.analysis.wording import p_text
from ncmviz.arrays import Floats
from ncmviz.coalescent.scores import common_probabilities
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import join
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.sign_flips import sign_flips
from ncmviz.text import amount, listed

MISFIT_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class TripletFit(ResultTable[TripletResidual]):
    """Observed against fitted triplets, the worst first."""

    @property
    def p_value(self) -> float:
        """Of the overall test, which takes the worst residual. Fitting makes it conservative."""
        return min((row.p_value for row in self.rows), default=1.0)

    @property
    def misfits(self) -> list[str]:
        """The species of the triplets that misfit, those in most of them first."""
        worst = (row for row in self.rows if row.p_value <= MISFIT_LEVEL)
        counts = Counter(name for row in worst for name in (*row.pair, row.outgroup))
        return [name for name, _ in counts.most_common()]

    def verdict(self) -> str:
        if self.p_value > MISFIT_LEVEL:
            return f"The network fits the triplets ({p_text(self.p_value)})."
        row = self.rows[0]
        return (
            f"The network does not fit the triplets ({p_text(self.p_value)}). The misfit involves "
            f"{listed(self.misfits, most=4)}. At worst, {amount(row.observed)} loci join "
            f"{' and '.join(row.pair)} without {row.outgroup}, against {amount(row.fitted)} fitted."
        )


def triplet_fit(network: Network, quartets: Quartets, seed: int) -> TripletFit:
    counts, totals = _triplet_counts(quartets)
    copies, resolved = quartets.blocks.copies, counts.sum(axis=2, keepdims=True)
    chances, loci = _chances(network, quartets), totals.sum(axis=1, keepdims=True)
    residuals = (counts - resolved * chances).reshape(len(copies), -1)
    # A resolution that no locus shows has no spread of its own, so the model's is the least.
    least = np.tensordot(copies, resolved * resolved.clip(max=1), 1) * chances * (1 - chances)
    scores, p_values, _ = sign_flips(
        residuals, copies, seed, two_sided=True, least_variance=least.ravel()
    )
    rows = [
        TripletResidual(
            pair=_without(trio, out),
            outgroup=trio[out],
            observed=float(totals[at, out]),
            fitted=float(loci[at, 0] * chances[at, out]),
            loci=float(loci[at, 0]),
            z=float(scores[3 * at + out]),
            p_value=float(p_values[3 * at + out]),
        )
        for at, trio in enumerate(quartets.triplets)
        for out in range(3)
    ]
    rows.sort(key=lambda row: -round(abs(row.z), 9))
    return TripletFit("observed against fitted triplets", TripletResidual, rows)


def asymmetries(network: Network, quartets: Quartets, seed: int) -> ResultTable[TripletAsymmetry]:
    """The strongest first."""
    counts, totals = _triplet_counts(quartets)
    order = np.argsort(-totals.round(9), axis=1, kind="stable")
    ranked = np.take_along_axis(counts, order[None], axis=2)
    differences, copies = ranked[..., 1] - ranked[..., 2], quartets.blocks.copies
    scores, p_values, _ = sign_flips(differences, copies, seed, two_sided=True)
    shown, rows = quartets.displayed(network), []
    for at, trio in enumerate(quartets.triplets):
        major, excess, other = totals[at, order[at]].tolist()
        rows.append(
            TripletAsymmetry(
                major_pair=_without(trio, order[at, 0]),
                excess_pair=_without(trio, order[at, 1]),
                other_pair=_without(trio, order[at, 2]),
                major=major,
                excess=excess,
                other=other,
                d=(excess - other) / (excess + other) if excess else 0.0,
                z=float(scores[at]),
                p_value=float(p_values[at]),
                explained=bool(shown[at, order[at, :2]].all()),
            )
        )
    rows.sort(key=lambda row: -round(row.z, 9))
    return ResultTable("the asymmetries of triplets", TripletAsymmetry, rows)


def _triplet_counts(quartets: Quartets) -> tuple[Floats, Floats]:
    """In one block of each kind, and in all the loci."""
    counts = quartets.counts[:, : len(quartets.triplets)]
    return counts, np.tensordot(quartets.blocks.copies, counts, 1)


def _chances(network: Network, quartets: Quartets) -> Floats:
    trees = [
        join([join(_without(trio, out)), trio[out]])
        for trio in quartets.triplets
        for out in range(3)
    ]
    every = GeneTrees.from_frequencies(dict.fromkeys(trees, 1))
    return common_probabilities(network, every).reshape(-1, 3)


def _without(trio: tuple[str, ...], place: int) -> list[str]:
    return [name for at, name in enumerate(trio) if at != place]
