"""An inference whose species have other names, which needs no new search."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ncmviz.analysis.arrows import arrow_text, arrows
from ncmviz.analysis.records import ResultTable
from ncmviz.analysis.result import Inference
from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.formats.workspace.genes import parse_topology
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import leaves, newick, relabel


def with_names(result: Inference, names: Mapping[str, str], genes: GeneTrees) -> Inference:
    """`names` has each species' new name, and `genes` are the result's gene trees under those."""
    network, nodes = _renamed(result.network, names)

    def edges(old: Iterable[Edge]) -> frozenset[Edge]:
        return frozenset((nodes[parent], nodes[child]) for parent, child in old)

    def row(old: Any) -> Any:
        """In any record, a list is of species."""
        fields = old._asdict()
        for field, value in fields.items():
            if isinstance(value, list):
                fields[field] = sorted(names[name] for name in value)
            elif isinstance(value, Network):
                fields[field] = _renamed(value, names)[0]
            elif field in special:
                fields[field] = special[field](old)
        return old._replace(**fields)

    special: dict[str, Callable[[Any], Any]] = {
        "outgroup": lambda old: names[old.outgroup],
        "node": lambda old: nodes[old.node],
        "edge": lambda old: (nodes[old.edge[0]], nodes[old.edge[1]]),
        "alternatives": lambda old: tuple(map(row, old.alternatives)),
        "gene_flow": lambda old: "; ".join(
            map(str, arrows(_renamed(old.network, names)[0]).values())
        ),
        "reason": lambda old: old.reason.replace(
            str(old.network), str(_renamed(old.network, names)[0])
        ),
    }

    def table[Row: tuple[Any, ...]](old: ResultTable[Row]) -> ResultTable[Row]:
        return replace(old, rows=list(map(row, old)))

    fit, flows = result.fit, list(map(row, result.gene_flow))
    open_edges = map(edges, (fit.unidentified_lengths, fit.unidentified_gammas, fit.endless))
    loci = replace(
        result.loci, arrows=[arrow_text(f.donor, f.recipient, f.unsampled_donor) for f in flows]
    )
    if genes.by_locus is None:
        loci = replace(loci, names=[_tree(text, names, genes) for text in loci.names])
    tables: dict[str, Any] = {
        name: table(part) for name, part in vars(result).items() if isinstance(part, ResultTable)
    }
    fit = Fit(network, fit.log_likelihood, *open_edges)
    return replace(result, genes=genes, fit=fit, gene_flow=flows, loci=loci, **tables)


def _renamed(network: Network, names: Mapping[str, str]) -> tuple[Network, dict[Any, int]]:
    draft = network.draft()
    draft.names.update({leaf: names[name] for leaf, name in draft.names.items()})
    return Network.numbered(draft)


def _tree(text: str, names: Mapping[str, str], genes: GeneTrees) -> str:
    """An individual changes its name only if it was named after its species."""
    tree = parse_topology(text)
    new = {leaf: names.get(leaf, leaf) for leaf in leaves(tree)}
    renamed = relabel(tree, {old: n if n in genes.species_of else old for old, n in new.items()})
    return newick(renamed or tree)
