"""Results as CSV text: rankings, histories and the scores of each locus."""

import math
from collections.abc import Iterable
from itertools import islice

import numpy as np

from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories
from ncmviz.coalescent.resampling import locus_scores
from ncmviz.coalescent.scores import extra_lineages, ncm_probabilities
from ncmviz.errors import check_count
from ncmviz.exports.csv_text import csv_text
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.score_table import ScoreTable
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress, part, silent
from ncmviz.ties import tie_margin

_MAX_ROWS = 1_000_000


def ranking_csv(board: ScoreTable, *, top: int = 1000, progress: Progress = silent) -> str:
    """The `top` networks under each criterion, likeliest first, with their ranks among the board's.

    >>> from ncmviz.inference.landscape import landscape
    >>> print(ranking_csv(landscape("((A,B),C);", reticulations=0), top=1), end="")
    "network","reticulations","tau","ncm_log_likelihood","ncm_rank","mdc_cost","mdc_rank","among"
    "((A,B),C);",0,inf,-0.405465108108,1,0.0,1,3
    """
    check_count(top, "The number of networks", least=1, most=_MAX_ROWS)
    chosen = np.union1d(*(board.top(criterion, top) for criterion in CRITERIA))
    chosen = chosen[np.argsort(-board.log_likelihoods[chosen], kind="stable")]
    ncm_ranks = _ranks(-board.log_likelihoods[chosen], board.log_likelihoods, -1, progress)
    mdc_ranks = _ranks(board.mdc_costs[chosen], board.mdc_costs, 1, progress)
    rows: list[tuple[str | float, ...]] = []
    for index, ncm_rank, mdc_rank in zip(chosen, ncm_ranks, mdc_ranks, strict=True):
        progress(len(rows) / len(chosen))
        scored = board[index]
        about = str(scored.network), len(scored.network.reticulations), board.tau
        scores = _short(scored.log_likelihood), ncm_rank, _short(scored.mdc_cost), mdc_rank
        rows.append((*about, *scores, len(board)))
    scores_header = "ncm_log_likelihood", "ncm_rank", "mdc_cost", "mdc_rank"
    return csv_text(("network", "reticulations", "tau", *scores_header, "among"), rows)


def histories_csv(histories: Histories, *, top: int = 1000, progress: Progress = silent) -> str:
    """The `top` likeliest histories of a gene tree, and the lineages that leave each edge in them.

    >>> from ncmviz.coalescent.histories.listing import histories
    >>> print(histories_csv(histories("((A,B),C);", "((A,B),C);")).splitlines()[1])
    1,"((A,B),C);",0.5,0.75,0,"A","B","C","(A,B)"
    """
    check_count(top, "The number of histories", least=1, most=_MAX_ROWS)
    network = histories.network
    edges = sorted(network.edges, key=lambda edge: (len(network.clusters[edge[1]]), edge[1]))

    def row(rank: int, history: History) -> tuple[str | float, ...]:
        progress(rank / min(top, histories.count))
        chance = history.probability
        share = chance / histories.probability if chance else 0.0
        numbers = _short(chance), _short(share), history.extra_lineages
        leaving = (history.passages[edge].leaving for edge in edges)
        lineages = (" ".join(newick(tree)[:-1] for tree in trees) for trees in leaving)
        return (rank, newick(history.gene_tree), *numbers, *lineages)

    header = ["rank", "gene_tree", "probability", "share", "extra_lineages"]
    header += [f"leaving {edge_name(network, edge)}" for edge in edges]
    return csv_text(header, (row(*pair) for pair in enumerate(islice(histories, top), 1)))


def locus_scores_csv(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    pins: Iterable[tuple[str, NetworkLike]] = (),
    progress: Progress = silent,
) -> str:
    """What each locus adds to both scores, of the network and of each named pin.

    The columns sum to the totals. A table of frequencies gets a row for each topology instead.

    >>> print(locus_scores_csv("((A,B),C);", "((A,B),C); ((A,C),B);"), end="")
    "locus","weight","ncm_log_likelihood","mdc_cost"
    "1",1.0,-0.405465108108,0.0
    "2",1.0,-1.79175946923,1.0
    """
    genes, named = read_gene_trees(genes), list(pins)
    networks = [read_network(one) for one in (network, *(pin for _, pin in named))]
    chances = ncm_probabilities(networks, genes, tau=tau, progress=part(progress, 0, 0.6))
    costs = extra_lineages(networks, genes, progress=part(progress, 0.6, 0.8))
    with np.errstate(divide="ignore"):
        both = np.stack([np.log(chances), costs], axis=1).reshape(-1, len(genes.topologies))
    by_topology = np.vstack([np.ones(len(genes.topologies)), both])
    if genes.by_locus is None:
        unit, names = "gene_tree", [newick(tree) for tree in genes.topologies]
        columns = by_topology * genes.weights
    else:
        unit, names = "locus", list(genes.by_locus.names)
        columns = locus_scores(by_topology, genes)

    def row(number: int) -> tuple[str | float, ...]:
        progress(0.8 + 0.2 * number / len(names))
        return (names[number], *map(_short, columns[:, number].tolist()))

    header = [unit, "weight"]
    for suffix in ("", *(f" {name}" for name, _ in named)):
        header += [f"ncm_log_likelihood{suffix}", f"mdc_cost{suffix}"]
    return csv_text(header, map(row, range(len(names))))


def _ranks(losses: np.ndarray, scores: np.ndarray, sign: int, progress: Progress) -> list[int]:
    """`ScoreTable.rank` for many losses in one pass over the scores, which may be millions."""
    bars = np.array([loss - tie_margin(loss) if loss < math.inf else loss for loss in losses])
    better = np.zeros(len(bars), dtype=np.int64)
    for block in np.array_split(scores, len(scores) // _MAX_ROWS + 1):
        progress(0)
        better += np.searchsorted(np.sort(sign * block), bars)
    return (better + 1).tolist()


def _short(value: float) -> float:
    """Without the last digits, in which equal scores differ by rounding."""
    return float(f"{value:.12g}")
