"""One call from gene trees to a network, with the evidence for each of its parts."""

import math
from concurrent.futures import Executor
from functools import partial

import ncmviz
from ncmviz.analysis.arrows import minor_edges
from ncmviz.analysis.bootstrap import bootstrap as run_bootstrap
from ncmviz.analysis.criteria import criterion_choices
from ncmviz.analysis.intervals import gamma_interval
from ncmviz.analysis.loci import locus_probabilities
from ncmviz.analysis.records import (
    CladeSupport,
    CriterionChoice,
    Evidence,
    ResultTable,
    Rival,
)
from ncmviz.analysis.result import Inference
from ncmviz.analysis.rivals import as_good, first_among_ties, rival_rows
from ncmviz.analysis.supports import clade_supports, gene_flows
from ncmviz.analysis.triplet_fit import asymmetries, triplet_fit
from ncmviz.coalescent.fitting.fit import fit_likelihood
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.effort import MAX_LOCAL_RETICULATIONS
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.gene_flow.blocks import blocks_of
from ncmviz.studies.gene_flow.contenders import Contenders, check_species
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.steps import ReticulationStep, Steps
from ncmviz.studies.gene_flow.two_classes import lengths_differ

MAX_BOOTSTRAP = 10_000


def infer(
    genes: GenesLike,
    *,
    reticulations: int = 2,
    bootstrap: int = 100,
    seed: int = 0,
    block: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Inference:
    """Is there gene flow, between whom, which way, how much, and how sure is that?

    The number of reticulations comes from a test that holds even if every locus has its own
    branch lengths. The network is then the likeliest with that many.

    Args:
        genes: Rooted gene trees of 3 to 12 species.
        reticulations: The most to try.
        bootstrap: How many replicates give the supports. With 0 there are none.
        seed: The same seed gives the same result, with any executor.
        block: How many neighbouring loci to take together, if they are linked. By default,
            windows with coordinates make about 100 blocks, and other loci stand alone.
        executor: Where the replicates run. By default they have a thread for each core.
        progress: Called with the fraction done. It cancels the work by raising.

    Returns:
        An `Inference`, with the `network`, its `gene_flow` and a `verdict()`.

    >>> genes = ncmviz.simulate("(((A,(B)#H1:::0.7):2,(#H1,C):2):1,D);", loci=500, seed=1)
    >>> result = infer(genes, reticulations=1, bootstrap=0)
    >>> [(flow.donor, flow.recipient) for flow in result.gene_flow]
    [(['C'], ['B'])]
    """
    check_count(reticulations, "The number of reticulations", least=0, most=MAX_LOCAL_RETICULATIONS)
    check_count(bootstrap, "The number of replicates", least=0, most=MAX_BOOTSTRAP)
    check_seed(seed)
    if block is not None:
        check_count(block, "The number of loci in a block", least=1, most=10**9)
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"The executor must be a concurrent.futures.Executor, not {type(executor).__name__}. "
            "A Dask client has one from get_executor()."
        )
    genes = read_gene_trees(genes)
    check_species(genes)
    first = part(progress, 0, 0.6 if bootstrap else 1)
    quartets = Quartets(genes, blocks_of(genes, block), part(first, 0, 0.05))
    contenders = Contenders(genes, reticulations, seed, part(first, 0.05, 0.7))
    steps = Steps(quartets, contenders, seed, part(first, 0.7, 0.7))
    for _ in range(reticulations + 1):
        if not steps.test_next().accepted:
            break
    admitted, fitted = partial(steps.admitted, steps.taken[-2]), contenders.fitter.genes
    ranked, outcomes = admitted(), {s.reticulations: s.outcome for s in steps.taken if s.outcome}
    passed_over = contenders.ranked(len(ranked[0].reticulations)).index(ranked[0])
    network = first_among_ties(ranked, contenders)
    blocks = quartets.blocks if fitted is genes else blocks_of(fitted, block)

    waiting = part(first, 0.8, 0.8)
    likelihood = NetworkLikelihood(network, fitted, waiting)
    known = likelihood.climb(likelihood.point_of(network))
    fit = fit_likelihood(likelihood, [known], progress=waiting)
    network = fit.network
    intervals = {
        edge: gamma_interval(likelihood, network, edge, blocks, waiting)
        for edge in minor_edges(network)
    }
    loci_differ = lengths_differ(likelihood, network, blocks, waiting)
    others = as_good(network, ranked, contenders, loci_differ, waiting)
    evidence = _evidence(steps, network, contenders, reticulations)
    choices = list(criterion_choices(network, contenders, part(first, 0.8, 1)))

    # This comes last because it fits more networks, which must not change the rest.
    winners, compared = run_bootstrap(
        contenders,
        admitted,
        blocks,
        replicates=bootstrap,
        seed=seed,
        executor=executor,
        progress=part(progress, 0.6 if bootstrap else 1, 1),
    )
    flows = gene_flows(fit, intervals, winners)
    rivals = rival_rows(network, others, contenders, winners)
    return Inference(
        genes=genes,
        fit=fit,
        gene_flow=flows,
        by_reticulations=ResultTable("the evidence for each number", Evidence, evidence),
        p_value_of_more=outcomes[len(flows) + 1].p_value,
        null_z={count: outcome.null_z for count, outcome in outcomes.items()},
        passed_over=passed_over,
        loci_differ=loci_differ,
        clades=ResultTable(
            "the major tree's clades", CladeSupport, clade_supports(network, winners)
        ),
        indistinguishable=ResultTable("networks that fit as well", Rival, rivals),
        triplet_fit=triplet_fit(network, quartets, seed),
        asymmetries=asymmetries(network, quartets, seed),
        loci=locus_probabilities(
            network, [flow.edge for flow in flows], fitted, part(progress, 1, 1)
        ),
        criteria=ResultTable("what NCM and MDC choose", CriterionChoice, choices),
        contenders=compared,
        blocks=len(quartets.blocks),
        block_length=quartets.blocks.length,
        subsample=contenders.fitter.subsample,
        options={
            "reticulations": reticulations,
            "bootstrap": bootstrap,
            "seed": seed,
            "block": block,
        },
        version=ncmviz.__version__,
    )


def _evidence(steps: Steps, network: Network, contenders: Contenders, most: int) -> list[Evidence]:
    rows, loci = [], contenders.fitter.genes.loci
    for count in range(most + 1):
        step = steps.taken[count] if count < len(steps.taken) else ReticulationStep(count)
        is_chosen = count == len(network.reticulations)
        for best in [network] if is_chosen else steps.admitted(step)[:1]:
            height, parameters = contenders.height(best), len(best.lengths) + count
            row = Evidence(
                reticulations=count,
                log_likelihood=height,
                parameters=parameters,
                bic=parameters * math.log(loci) - 2 * height,
                z=float(step.outcome.z_scores.max()) if step.outcome else None,
                p_value=step.outcome.p_value if step.outcome else None,
                chosen=is_chosen,
                network=best,
            )
            rows.append(row)
    return rows
