"""The words that the page explains on hover."""

from ncmviz.coalescent.criteria import ALL_CRITERIA, criterion_named
from ncmviz.markup import Markup, tag

_MEANINGS = {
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
    "prior": "What NCM assumes of each edge's length: exponential, with mean 1 unless you change "
    "it, and cut off at τ.",
    "prior mean|prior's mean|μ": "The mean edge length in NCM's prior, in coalescent units, before "
    "the cut-off at τ. The paper has 1.",
    "common mechanism": "The usual model, in which all loci share one set of lengths and γ.",
    "edge|edges": "A line of the tree or network: one population through time.",
    "caterpillar tree": "A tree in which each split separates one species from all the rest.",
    "ghost lineage|ghost": "A population that gave genes to a sampled species, but is extinct or "
    "was not sampled.",
    "species tree": "The history of the species themselves, when none exchanged genes.",
    "reticulation|reticulations": "A node with two parents: a hybrid origin, or gene flow between "
    "two populations.",
    "hybridization": "Interbreeding between two species.",
    "introgression|gene flow": "The passing of genes from one species into another by "
    "interbreeding.",
    "gene tree|gene trees": "The ancestry of one locus, which may differ from the history of the "
    "species.",
    "locus|loci": "A locus is a region of the genome with a gene tree of its own. Loci are taken "
    "to be independent.",
    "lineage|lineages": "The line of ancestors of a sampled gene copy, followed back in time.",
    "coalesce|coalescence": "Two lineages coalesce when, going back in time, they reach a common "
    "ancestor.",
    "coalescent": "The model of how lineages coalesce at random within a population.",
    "coalescent units": "Generations divided by the number of gene copies in the population (2N "
    "for diploids). Two lineages take one unit to coalesce, on average.",
    "ancestral population": "The population that an inner edge of the network stands for.",
    "incomplete lineage sorting|deep coalescence": "Lineages fail to coalesce in their ancestral "
    "population, so the gene tree can differ from the species tree without any gene flow.",
    "history|histories": "A history is one way for a gene tree to fit inside the network: the edge "
    "on which each coalescence happens, and each lineage's route.",
    "extra lineage|extra lineages": "All but one of the lineages that leave the top of an edge "
    "without having coalesced.",
    "polytomy|polytomies": "A node with more than two children, whose order is unknown.",
    "displayed trees": "The trees left when each reticulation keeps just one of its parents.",
    "consistent": "A method is consistent if it is sure to find the truth given enough data.",
    "anomaly zone": "The edge lengths at which the likeliest gene tree is not the species tree.",
    "bootstrap support": "How often a result recurs when the loci are resampled with replacement.",
    "heterotachy": "Sites differ in which branches they evolve quickly on.",
    "Newick": "A tree as text, with brackets round each group: ((A,B),C) pairs A with B.",
    "candidates": "The networks on these species that are scored for comparison.",
    "rank": "One more than the number of candidates that score strictly better.",
    "Pareto front": "The candidates that no other beats under one criterion without losing "
    "under the other.",
}
GLOSSARY = {word: meaning for words, meaning in _MEANINGS.items() for word in words.split("|")}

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
