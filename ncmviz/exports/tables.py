"""Results as CSV text: rankings, histories, the scores of each locus, and accuracy studies."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ncmviz.arrays import Ints
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, as_loss
from ncmviz.coalescent.histories.listing import Histories
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.resampling import locus_scores
from ncmviz.coalescent.scores import score_both
from ncmviz.errors import check_count
from ncmviz.exports.csv_text import columns_csv, csv_text
from ncmviz.exports.pins import read_pins
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.score_table import ScoreTable
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.accuracy.results import Accuracy
from ncmviz.tabular import Cell, Columns
from ncmviz.ties import ranks

_MAX_ROWS = 1_000_000


def ranking_csv(board: ScoreTable, *, top: int = 1000, progress: Progress = silent) -> str:
    """The `top` networks under each criterion, likeliest first, with their ranks among the board's.

    Args:
        board: A `landscape`.
        top: How many to take under each criterion.

    Returns:
        CSV text.

    >>> from ncmviz.inference.landscape import landscape
    >>> print(ranking_csv(landscape("((A,B),C);", reticulations=0), top=1), end="")
    ... # doctest: +ELLIPSIS
    "network","reticulations","tau","ncm_log_likelihood","ncm_rank","mdc_cost","mdc_rank","among",...
    "((A,B),C);",0,inf,-0.405465108108,1,0.0,1,3,1.0
    """
    check_count(top, "The number of networks", least=1, most=_MAX_ROWS)
    chosen = np.union1d(*(board.top(criterion, top) for criterion in CRITERIA))
    chosen = chosen[np.argsort(-board.log_likelihoods[chosen], kind="stable")]
    networks: list[str] = []
    reticulations = []
    for index in chosen.tolist():
        progress(0.8 * len(networks) / len(chosen))
        network = board.candidates[index]
        networks.append(str(network))
        reticulations.append(len(network.reticulations))
    idle = part(progress, 0.8, 0.8)
    columns: Columns = {
        "network": networks,
        "reticulations": reticulations,
        "tau": [board.tau] * len(chosen),
        "ncm_log_likelihood": board.log_likelihoods[chosen],
        "ncm_rank": _ranks(board, "ncm", chosen, idle),
        "mdc_cost": board.mdc_costs[chosen],
        "mdc_rank": _ranks(board, "mdc", chosen, idle),
        "among": [len(board)] * len(chosen),
        "prior_mean": [float(board.prior_mean)] * len(chosen),
    }
    return columns_csv(columns, part(progress, 0.8, 1))


def histories_csv(histories: Histories, *, top: int = 1000, progress: Progress = silent) -> str:
    """The `top` likeliest histories of a gene tree, and the lineages that leave each edge in them.

    Args:
        histories: The result of `histories`.
        top: How many to list.

    Returns:
        CSV text.

    >>> from ncmviz.coalescent.histories.listing import histories
    >>> print(histories_csv(histories("((A,B),C);", "((A,B),C);")).splitlines()[1])
    1,"((A,B),C);",0.5,0.75,0,"A","B","C","(A,B)"
    """
    check_count(top, "The number of histories", least=1, most=_MAX_ROWS)
    return columns_csv(histories.columns(top), progress)


def locus_scores_csv(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    pins: Iterable[tuple[str, NetworkLike]] = (),
    progress: Progress = silent,
) -> str:
    """What each locus adds to both scores, of the network and of each named pin.

    The columns sum to the totals. A table of frequencies gets a row for each topology instead.

    Args:
        network: The network.
        genes: The gene trees.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        pins: Other networks, as pairs of a name and a network.

    Returns:
        CSV text.

    >>> print(locus_scores_csv("((A,B),C);", "((A,B),C); ((A,C),B);"), end="")
    "locus","weight","ncm_log_likelihood","mdc_cost"
    "1",1.0,-0.405465108108,0.0
    "2",1.0,-1.79175946923,1.0
    """
    genes, named = read_gene_trees(genes), read_pins(pins)
    networks = [read_network(network), *(pin for _, pin in named)]
    scores = score_both(networks, genes, Prior(tau, prior_mean), progress=part(progress, 0, 0.8))
    both = np.stack([scores.log_probabilities, scores.costs], axis=1)
    by_topology = np.vstack([np.ones(len(genes.topologies)), *both])
    if genes.by_locus is None:
        unit, names = "gene_tree", [newick(tree) for tree in genes.topologies]
        columns = by_topology * genes.weights
    else:
        unit, names = "locus", list(genes.by_locus.names)
        columns = locus_scores(by_topology, genes)

    def row(number: int) -> tuple[str | float, ...]:
        progress(0.8 + 0.2 * number / len(names))
        return (names[number], *columns[:, number].tolist())

    header = [unit, "weight"]
    for suffix in ("", *(f" {name}" for name, _ in named)):
        header += [f"ncm_log_likelihood{suffix}", f"mdc_cost{suffix}"]
    return csv_text(header, map(row, range(len(names))))


def accuracy_csv(results: Accuracy | Iterable[Accuracy]) -> str:
    """A row for each data set and criterion. `network` is the first of its tied optima.

    Args:
        results: From `accuracy` or `run_experiments`.

    Returns:
        CSV text.

    >>> from ncmviz.studies.accuracy.run import accuracy
    >>> print(accuracy_csv(accuracy("((A,B):2,C);", loci=50, replicates=1)).splitlines()[1])
    "","","common",50,1,"ncm",0.0,1.0,1,"((A,B),C);","","((A,B):2,C);"
    """

    def lines(result: Accuracy) -> Iterator[tuple[Cell, ...]]:
        experiment = result.experiment
        panel = experiment.scenario, experiment.setting, experiment.mechanism
        for number, replicate in sorted(result.replicates.items()):
            truth = experiment.gamma, str(experiment.truth_of(number))
            for (criterion, loci), trial in replicate.items():
                outcome = trial.distance, trial.correct, len(trial.optima)
                first = str(result.first_optimum(trial))
                yield (*panel, loci, number + 1, criterion, *outcome, first, *truth)

    header = ["scenario", "setting", "mechanism", "loci", "replicate", "criterion"]
    header += ["distance", "correct", "ties", "network", "gamma", "truth"]
    several = [results] if isinstance(results, Accuracy) else results
    return csv_text(header, (line for result in several for line in lines(result)))


def _ranks(board: ScoreTable, criterion: CriterionName, chosen: Ints, progress: Progress) -> Ints:
    """In blocks, since the scores may be hundreds of millions."""
    scores, better = board.scores(criterion), np.zeros(len(chosen), np.int64)
    losses = as_loss(scores[chosen], criterion)
    for block in np.array_split(scores, len(scores) // _MAX_ROWS + 1):
        progress(0)
        better += ranks(losses, among=as_loss(block, criterion)) - 1
    return better + 1
