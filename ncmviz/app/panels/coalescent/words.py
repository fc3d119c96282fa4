"""What the view says: the model, each event of a locus, and how to read the picture."""

import math

from ncmviz.coalescent.simulation.genealogy import Genealogy
from ncmviz.coalescent.simulation.locus_model import LocusModel
from ncmviz.figures.glossary import NCM, term
from ncmviz.figures.populations.geometry import Populations
from ncmviz.figures.populations.histogram import TreeBar
from ncmviz.figures.populations.lineages import Event, Individuals
from ncmviz.figures.populations.measurements import length_text
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.move_rules import ABOVE_ROOT
from ncmviz.phylo.trees import newick
from ncmviz.text import counted, listed, tau_text


def headline(model: LocusModel, rows: list[TreeBar], loci: int) -> Markup:
    what = "branch lengths and γ" if model.network.reticulations else "branch lengths"
    if model.mechanism == "common":
        claim = html(f"Every locus has the same {what}: a ", tag("b", term("common mechanism")))
    else:
        tau = model.prior.tau
        claim = html(
            f"Each locus draws its own {what} from the ",
            term("prior"),
            None if math.isinf(tau) else f", with no length above τ = {tau_text(tau)}",
            ": ",
            tag("b", "no common mechanism"),
            " (",
            NCM,
            ")",
        )
    if not loci:
        return html(claim, ". Play follows one locus after another back in time.")
    gap = max(math.ceil(round(1000 * abs(row.share - row.exact), 6)) for row in rows) / 10
    return html(
        claim,
        f". After {counted(loci, 'locus', 'loci')}, every bar is within ",
        f"{counted(gap, 'percentage point')} of its exact probability.",
    )


def reading_note(model: LocusModel, *, has_defaults: bool) -> str:
    """`has_defaults` says that the network lacked a length or γ that the model needs."""
    note = (
        "One coalescent unit is 2N generations in a population of N diploids: the mean wait for "
        "two lineages to coalesce. Shaded parts are to scale; pale parts only join them up."
    )
    if model.mechanism == "common" and has_defaults:
        return f"{note} Missing lengths are 1 (0 on arrows), γ 0.5."
    return note


def opening(number: int, model: LocusModel) -> str:
    lengths = "the shared lengths" if model.mechanism == "common" else "new lengths"
    return f"Locus {number:,} has {lengths}. One lineage starts from each sampled individual."


def ending(number: int, locus: Genealogy) -> str:
    tree = newick(locus.tree)[:-1]
    return f"One ancestor is left. Locus {number:,} adds " + (
        f"the gene tree {tree}." if len(tree) <= 50 else "its gene tree to the count."
    )


def telling(event: Event, populations: Populations) -> str:
    network, (parent, child) = populations.network, event.edge
    several = len(event.lineages) > 1
    who = f"The lineage{'s' * several} from {_named(event.lineages)}"
    if event.kind == "choice":
        side = "right" if populations.is_right_parent(event.edge) else "left"
        chance = (
            f"{'each with' if several else 'with'} probability γ = {network.gammas[event.edge]:.2g}"
        )
        return f"{who} take{'s' * (not several)} the {side} parent, {chance}."
    if event.kind == "no coalescence":
        return f"{who} do not coalesce in this population: incomplete lineage sorting."
    if parent == ABOVE_ROOT:
        return f"{who} coalesce {length_text(event.time)} units above the root."
    return f"{who} coalesce in their {'own' if network.names[child] else 'ancestral'} population."


def _named(lineages: tuple[Individuals, ...]) -> str:
    names = [names[0] if len(names) == 1 else f"({listed(names, most=3)})" for names in lineages]
    if len(names) > 4:
        return listed(names, most=3)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
