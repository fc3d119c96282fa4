"""A paragraph for the Methods of a paper, and the works that it cites."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from ncmviz.analysis.result import Inference
from ncmviz.formats.gene_trees.name_rules import is_rule
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.phylo.read_report import NO_TREES
from ncmviz.studies.gene_flow.steps import LEVEL
from ncmviz.text import counted

_NETWORKS = (
    "Yu Y, Degnan JH, Nakhleh L (2012). The probability of a gene tree topology within a "
    "phylogenetic network with applications to hybridization detection. PLoS Genetics 8: "
    "e1002660. doi:10.1371/journal.pgen.1002660"
)
_CRITERIA = {
    "mdc": (
        "the fewest deep coalescences (MDC; Maddison 1997)",
        "Maddison WP (1997). Gene trees in species trees. Systematic Biology 46: 523–536. "
        "doi:10.1093/sysbio/46.3.523",
    ),
    "ncm": (
        "the greatest no-common-mechanism likelihood (NCM; Tidwell & Nakhleh 2020)",
        "Tidwell H, Nakhleh L (2020). Integrated likelihood for phylogenomics under a "
        "no-common-mechanism model. BMC Genomics. doi:10.1186/s12864-020-6608-y",
    ),
}


def methods(result: Inference, reading: ReadOptions | None = None) -> str:
    return " ".join([*_data(result, reading), *_analysis(result)])


def references(result: Inference) -> list[str]:
    return sorted([_NETWORKS, *(_CRITERIA[choice.criterion][1] for choice in result.criteria)])


def reading_options(result: Inference, reading: ReadOptions | None) -> ReadOptions:
    return reading or ReadOptions(**result.genes.report.options)


def _data(result: Inference, reading: ReadOptions | None) -> Iterator[str]:
    genes = result.genes
    yield (
        f"We analysed rooted gene trees from {counted(genes.loci, 'locus', 'loci')} "
        f"({len(genes.species)} species, {counted(len(genes.individuals), 'individual')}) with "
        f"ncmviz {result.version} (infer; {_listed(result.options)})."
    )
    given = reading_options(result, reading).given()
    # A map's file may name thousands of individuals, of which only those in the trees matter.
    if given.get("taxon_map") and not is_rule(given["taxon_map"]):
        pairs = sorted(genes.species_of.items(), key=lambda pair: pair[::-1])
        groups = groupby(pairs, key=lambda pair: pair[1])
        members = (f"{species}:{','.join(name for name, _ in group)}" for species, group in groups)
        given["taxon_map"] = f"<{'; '.join(members)}>"
    if given:
        yield f"The trees were read with {_listed(given)}."
    # A licence or a log beside the trees is no concern of a paper's readers.
    aside = [str(files) for files in genes.report.left_out if files.reason == NO_TREES]
    yield from (remark for remark in genes.remarks() if remark not in aside)


def _analysis(result: Inference) -> Iterator[str]:
    yield (
        "Networks were fitted by maximum likelihood under the multispecies network coalescent "
        "(Yu et al. 2012), in a heuristic search."
    )
    if result.subsample:
        yield f"The likelihoods use {result.subsample}."
    unit = "blocks" if result.block_length > 1 else "loci"
    if result.block_length > 1:
        yield f"Neighbouring loci made {result.blocks:,} blocks of up to {result.block_length:,}."
    yield (
        "Each further reticulation was tested by the asymmetries of rooted triplets and "
        "unrooted quartets of species that the best network with one fewer forbids, whatever "
        "the branch lengths of each locus. The "
        f"null distribution came from {len(result.null_z[1]):,} random changes of the signs of "
        f"whole {unit}, and the level was {LEVEL}."
    )
    if result.passed_over:
        yield "Likelier networks that did not account for the asymmetry were set aside."
    if result.gene_flow:
        yield "The 95% intervals for γ are by profile likelihood, given the network."
    if replicates := result.options["bootstrap"]:
        yield (
            f"Supports come from {counted(replicates, 'bootstrap replicate')} of whole {unit}, "
            f"each of which chose among {counted(result.contenders, 'fitted network')} with "
            f"{counted(len(result.gene_flow), 'reticulation')}."
        )
    yield "Fit was judged by the observed and fitted frequencies of triplets."
    if others := [_CRITERIA[choice.criterion][0] for choice in result.criteria]:
        yield f"For comparison, we searched for the network with {', and with '.join(others)}."


def _listed(options: Mapping[str, object]) -> str:
    given = ((name, value) for name, value in options.items() if value is not None)
    return ", ".join(f"{name} = {_value(value)}" for name, value in given)


def _value(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)
