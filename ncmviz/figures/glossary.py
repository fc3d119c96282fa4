"""The words that the page explains on hover."""

from ncmviz.coalescent.criteria import ALL_CRITERIA, criterion_named
from ncmviz.markup import Markup, tag

GLOSSARY = {
    "NCM": "No common mechanism: every locus has its own edge lengths and γ, and the likelihood "
    "averages over them. Higher is better.",
    "NCM log L": "The log of the probability of all the gene trees, when every locus draws its own "
    "edge lengths and γ from the prior. Closer to 0 is better.",
    "MDC": "Minimise deep coalescence: the parsimony criterion, which counts extra lineages. "
    "Lower is better.",
    "MDC cost": "The fewest extra lineages with which the gene trees fit inside the network, "
    "summed over loci. Lower is better.",
    "ML": "Maximum likelihood under a common mechanism: all loci share one set of edge lengths "
    "and γ, which is fitted. Higher is better.",
    "τ": "The longest edge that the prior allows, in coalescent units. A small τ expects short "
    "edges, and so much disagreement among gene trees. MDC ignores it.",
    "γ": "The inheritance probability: the chance that a lineage at a reticulation came from "
    "this parent.",
    "prior": "What NCM assumes of each edge's length: exponential with mean 1, cut off at τ.",
    "reticulation": "A node with two parents: a hybrid origin, or gene flow between lineages.",
    "reticulations": "Nodes with two parents: hybrid origins, or gene flow between lineages.",
    "gene tree": "The ancestry of one locus, which may differ from the history of the species.",
    "gene trees": "The ancestries of single loci, which may differ from the species' history.",
    "loci": "Independent regions of the genome, each with a gene tree of its own.",
    "history": "One way for a gene tree to grow inside the network: the edge on which each pair "
    "of lineages joins, and each lineage's route.",
    "histories": "The ways for a gene tree to grow inside the network: the edge on which each "
    "pair of lineages joins, and each lineage's route.",
    "extra lineages": "All but one of the lineages that leave the top of an edge without having "
    "joined.",
    "displayed trees": "The trees left when each reticulation keeps just one of its parents.",
    "common mechanism": "The usual model, in which all loci share one set of lengths and γ.",
    "candidates": "The networks on these species that are scored for comparison.",
    "rank": "One more than the number of candidates that score strictly better.",
    "Pareto front": "The candidates that no other beats under one criterion without losing "
    "under the other.",
}

TABLE_RESAMPLING = (
    "The frequencies are resampled multinomially, which overstates the noise if they pool "
    "bootstrap trees."
)
"""What goes beside any resampled result, when the data do not say which locus has which tree."""


def term(text: str, meaning: str | None = None) -> Markup:
    """A word that explains itself on hover or focus; from the glossary unless given here."""
    return tag("span", text, class_="ncm-term", tabindex=0, data_tip=meaning or GLOSSARY[text])


CRITERION_NAMES: dict[str, Markup] = {
    key: tag("b", term(criterion_named(key).label), class_=f"ncm-{key}") for key in ALL_CRITERIA
}
"""Each in its colour, and explained on hover."""
NCM, MDC = CRITERION_NAMES["ncm"], CRITERION_NAMES["mdc"]
