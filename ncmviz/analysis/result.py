"""What `infer` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import ncmviz
from ncmviz.analysis.loci import LocusProbabilities
from ncmviz.analysis.records import (
    CladeSupport,
    CriterionChoice,
    Evidence,
    GeneFlow,
    ResultTable,
    Rival,
    TripletAsymmetry,
)
from ncmviz.analysis.rivals import INDISTINGUISHABLE
from ncmviz.analysis.triplet_fit import TripletFit
from ncmviz.analysis.wording import answer, evidence_lines, flow_sentence
from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import counted


@dataclass(frozen=True, eq=False)
class Inference(Tabular):
    """A network, its gene flow and the evidence. `print` gives it all in words."""

    genes: GeneTrees
    fit: Fit
    """The chosen network, and which of its lengths and γ the data leave open."""
    gene_flow: list[GeneFlow]
    by_reticulations: ResultTable[Evidence]
    p_value_of_more: float
    """For one more reticulation than `network` has, even if that is past the limit."""
    null_z: Mapping[int, Floats]
    """For each number of reticulations that was tested, draws of its `z` under the null."""
    passed_over: int
    """How many likelier networks were set aside because they leave the asymmetry unexplained."""
    loci_differ: bool
    """Whether there is evidence that the loci do not share one set of lengths."""
    clades: ResultTable[CladeSupport]
    indistinguishable: ResultTable[Rival]
    triplet_fit: TripletFit
    asymmetries: ResultTable[TripletAsymmetry]
    loci: LocusProbabilities
    criteria: ResultTable[CriterionChoice]
    contenders: int
    """How many networks the replicates chose among. It is 0 without a bootstrap."""
    blocks: int
    block_length: int
    """The most loci in one of the independent `blocks`."""
    subsample: str
    """What the likelihoods were computed on, if not on all of the data."""
    options: Mapping[str, int | None]
    """`reticulations`, `bootstrap`, `seed` and `block`, as they were given."""
    version: str

    @property
    def network(self) -> Network:
        """With its fitted lengths and γ."""
        return self.fit.network

    def verdict(self) -> str:
        """Whether there is gene flow, in a few sentences."""
        return answer(self.by_reticulations, self.p_value_of_more, self.loci_differ, self.blocks)

    def notes(self) -> list[str]:
        """What a reader should know before trusting the numbers, a sentence each."""
        notes = []
        if self.indistinguishable:
            others = counted(len(self.indistinguishable), "other network")
            notes.append(f"The data cannot tell this network from {others}.")
            if any(rival.behind > INDISTINGUISHABLE for rival in self.indistinguishable):
                notes.append(
                    "Any that is far behind in log-likelihood fits as well only once the loci may "
                    "fall into two classes of branch lengths."
                )
        if self.passed_over:
            notes.append(
                f"{counted(self.passed_over, 'likelier network')} did not account for the "
                "asymmetry of the gene trees. The supports leave them out."
            )
        if self.subsample:
            notes.append(f"The likelihoods use {self.subsample}. The tests use all the data.")
        if self.block_length > 1:
            notes.append(
                f"Neighbouring loci were taken together, in {self.blocks:,} blocks of up to "
                f"{self.block_length:,}."
            )
        if self.contenders:
            notes.append(
                f"Each of {counted(self.options['bootstrap'] or 0, 'replicate')} chose among "
                f"{counted(self.contenders, 'network')} with "
                f"{counted(len(self.gene_flow), 'reticulation')}."
            )
        return notes

    def __str__(self) -> str:
        paragraphs = [
            [self.verdict(), *map(flow_sentence, self.gene_flow)],
            [str(self.fit.identified)],
            evidence_lines(self.by_reticulations),
            [
                f"As good: {rival.gene_flow or rival.network.topology()}"
                for rival in self.indistinguishable
            ],
            [self.triplet_fit.verdict(), *(choice.reason for choice in self.criteria)],
            self.notes(),
        ]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

    def headline(self) -> str:
        flows = "; ".join(self.loci.arrows) or "no gene flow found"
        return f"{flows} in {self.network.topology()}"

    def _repr_html_(self) -> str:
        """Through the package's lazy facade, since the report is built on this module."""
        return ncmviz.report_html(self)

    def columns(self) -> Columns:
        return self.by_reticulations.columns()

    def tables(self) -> dict[str, Columns]:
        """Every table, under the name that it has here."""
        flows = dict(ResultTable("", GeneFlow, self.gene_flow).columns())
        del flows["alternatives"], flows["edge"], flows["gamma_interval"]
        for end, name in enumerate(("gamma_low", "gamma_high")):
            flows[name] = [flow.gamma_interval[end] for flow in self.gene_flow]
        tables = {name: part for name, part in vars(self).items() if isinstance(part, Tabular)}
        del tables["genes"]
        return {"gene_flow": flows} | {name: part.columns() for name, part in tables.items()}

    def to_dict(self) -> dict[str, Any]:
        """All but the gene trees, as `json.dumps` takes it."""
        fit, bulky = self.triplet_fit, ("genes", "fit", "null_z")
        return _plain(
            {
                "verdict": self.verdict(),
                "network": self.network,
                "identified": self.fit.identified,
                **{name: part for name, part in vars(self).items() if name not in bulky},
                "triplet_fit": {"p_value": fit.p_value, "misfits": fit.misfits, "rows": fit.rows},
                "loci": self.loci.columns(),
                "notes": self.notes(),
            }
        )


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, Network | str):
        return str(value)
    if isinstance(value, Sequence):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "dtype") else value
