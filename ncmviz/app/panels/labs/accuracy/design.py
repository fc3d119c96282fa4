"""What the accuracy lab simulates: its ready-made studies, and the choices behind them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

from ncmviz.app.panels.simulated import MECHANISM_TEXTS
from ncmviz.app.widgets.controls import button, select, unseen
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.examples.networks import SCENARIOS
from ncmviz.figures.glossary import term
from ncmviz.markup import Content, Markup, html
from ncmviz.phylo.defaults import with_defaults
from ncmviz.phylo.network import Network
from ncmviz.studies.accuracy.designs import PAPER_REPLICATES, dated_experiments, paper_experiments
from ncmviz.studies.accuracy.experiment import PAPER_LOCI, STUDY_CRITERIA, Experiment

OWN = "own"
_RANDOM = {str(species): f"random, {species} species" for species in (4, 5, 6)}
_TRUTHS = {name: f"Scenario {name}'s shape" for name in SCENARIOS} | _RANDOM | {OWN: "my network"}
_METHODS = {"2": "NCM and MDC", "3": "+ fitted prior", "4": "+ fitted prior and ML"}
"""By how many of `STUDY_CRITERIA` they take."""
_KEEP_GAMMA = ("common", "lengths")
# A fitted prior or ML searches each data set by itself, which is hundreds of times slower.
_FEW_LOCI, _FEW_REPLICATES = (20, 200, 2000), "20"


@dataclass(frozen=True)
class Design:
    """Each field holds the value of the drop-down with its name."""

    truth: str = "I"
    setting: str = "2"
    gamma: str = "0.5"
    mechanism: Mechanism = "common"
    methods: str = "2"
    doubled: str = ""
    replicates: str = "100"
    seed: str = "0"

    @classmethod
    def stored(cls, setting: Callable[[str], Any]) -> Design:
        values: dict[str, Any] = {field.name: str(setting(field.name)) for field in fields(cls)}
        return cls(**values).with_choice("truth", values["truth"])

    def with_choice(self, name: str, value: Any) -> Design:
        """Other choices give way to this one."""
        new = replace(self, **{name: value})
        if new.truth in _RANDOM and new.mechanism not in _KEEP_GAMMA:
            new = replace(new, mechanism="lengths")
        if name in ("mechanism", "methods"):
            usual = str(PAPER_REPLICATES[new.mechanism]) if new.methods == "2" else _FEW_REPLICATES
            new = replace(new, replicates=usual)
        return new

    def experiment(self, own: Network, prior: Prior) -> Experiment:
        gamma = float(self.gamma)
        if self.truth == OWN:
            found = Experiment(own, self.mechanism)
        elif self.truth in _RANDOM:
            (found,) = dated_experiments(
                species=int(self.truth), gammas=gamma, mechanisms=self.mechanism
            )
        else:
            (found,) = paper_experiments(
                scenarios=self.truth,
                settings=int(self.setting),
                mechanisms=self.mechanism,
                gammas=gamma if gamma != 0.5 and self.mechanism in _KEEP_GAMMA else None,
            )
        doubled = [name for name in _can_double(found) if name == self.doubled]
        found = replace(
            found,
            truth=with_defaults(found.truth, [*found.truth.species, *doubled]),
            replicates=int(self.replicates),
            loci=PAPER_LOCI if self.methods == "2" else _FEW_LOCI,
            criteria=tuple(STUDY_CRITERIA)[: int(self.methods)],
            tau=prior.tau,
            prior_mean=prior.mean,
            individuals=dict.fromkeys(doubled, 2),
            seed=int(self.seed),
        )
        return replace(found, truth=found.truth_of(0))

    def controls(self, experiment: Experiment) -> Markup:
        def choice(label: Content, name: str, options: dict[str, str]) -> Markup:
            return select(label, name, options.items(), getattr(self, name))

        is_own, mechanism = self.truth == OWN, self.mechanism
        lengths = {t: f"t {'=' if mechanism == 'common' else '≈'} {t}" for t in "12"}
        gammas = {gamma: gamma for gamma in ("0.05", "0.1", "0.2", "0.3", "0.5")}
        mechanisms = _KEEP_GAMMA if self.truth in _RANDOM else MECHANISM_TEXTS
        doubles = {"": "1 individual"} | {n: f"two of {n}" for n in _can_double(experiment)}
        counts = {str(count): f"{count} data sets" for count in (5, 20, 100, 500)}
        return html(
            choice("Truth", "truth", _TRUTHS),
            button("Update", "truth", OWN, hint="Use the network now in the editor") * is_own,
            choice(unseen("Lengths"), "setting", lengths)
            * (self.truth in SCENARIOS and mechanism != "prior"),
            choice(term("γ"), "gamma", gammas) * (not is_own and mechanism in _KEEP_GAMMA),
            choice("with", "mechanism", {name: MECHANISM_TEXTS[name] for name in mechanisms}),
            choice(unseen("Individuals"), "doubled", doubles) * (len(doubles) > 1),
            choice(unseen("Criteria"), "methods", _METHODS),
            choice(unseen("Replicates"), "replicates", counts),
            button("Resample", "seed", experiment.seed + 1, hint="Use other random numbers"),
        )


_ALL = Design(methods="4", replicates=_FEW_REPLICATES)
STUDIES = {
    "The paper's case": Design(),
    "Fit the prior": replace(_ALL, methods="3"),
    "Weak gene flow": replace(_ALL, setting="1", gamma="0.1"),
    "Unequal edges": replace(_ALL, truth="5", gamma="0.2"),
    "Lengths vary among loci": replace(_ALL, truth="5", gamma="0.2", mechanism="lengths"),
}


def _can_double(experiment: Experiment) -> tuple[str, ...]:
    """Several individuals need every candidate scored in turn, so only small cases are offered."""
    truth = experiment.truth
    is_small = len(truth.species) <= 4 and len(truth.reticulations) <= 1
    return truth.species if is_small and not experiment.draw_truth else ()
