"""The built-in gene trees."""

import csv
from functools import cache
from importlib.resources import files

import numpy as np

from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.phylo.gene_trees import GeneTrees, Loci

MOSQUITO_CREDIT = (
    "Anopheles gambiae complex: 228 X-chromosome loci, 100 bootstrap trees each (Fontaine et al. "
    "2015, Science 347:1258524; Wen, Yu & Nakhleh 2016, PLoS Genet 12:e1006006), counted from a "
    "file in PhyloNet. These are not the autosomal loci of Tidwell & Nakhleh, so the scores are "
    "not the paper's."
)
YEAST_CREDIT = (
    "Five Saccharomyces species at 106 loci (Rokas et al. 2003, Nature 425:798), counted from "
    "the gene trees in John A. Rhodes's MSCquartets."
)
FIGURE_7_CREDIT = "The three gene trees of Fig. 7 in Tidwell & Nakhleh (2020)."


@cache
def mosquitoes() -> GeneTrees:
    """X-chromosome loci of six Anopheles species, named as in Fig. 6. See `MOSQUITO_CREDIT`.

    Returns:
        228 loci of 100 bootstrap trees each.

    >>> mosquitoes().species
    ('ara', 'col', 'gam', 'mel', 'mer', 'qua')
    """
    return _from_table("mosquitoes.tsv")


@cache
def yeasts() -> GeneTrees:
    """Gene trees of five Saccharomyces species, some with polytomies. See `YEAST_CREDIT`.

    Returns:
        106 loci of one tree each.
    """
    return _from_table("yeasts.tsv")


@cache
def figure_7() -> GeneTrees:
    """Three gene trees for which NCM and MDC prefer different species trees.

    Returns:
        The three loci of Fig. 7, on the species A to D.
    """
    return read_gene_trees("((A,B),(C,D)); (A,(D,(B,C))); (B,(D,(A,C)));")


def _from_table(name: str) -> GeneTrees:
    """Read a row for each topology, with the number of its trees at each locus."""
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t"))
    distinct = read_gene_trees("\n".join(row["topology"] for row in rows))
    entries = sorted(
        (int(locus) - 1, topology, int(trees))
        for topology, row in enumerate(rows)
        for locus, trees in (entry.split(":") for entry in row["locus:trees"].split())
    )
    locus, topology, trees = np.array(entries, dtype=np.int32).T.copy()
    names = [str(number + 1) for number in range(locus[-1] + 1)]
    loci = Loci(names, locus, topology, trees / np.bincount(locus, trees)[locus])
    return GeneTrees.from_loci(distinct.topologies, loci, species_of=distinct.species_of)
