"""`ncmviz compare`: three verdicts on whether gene trees can tell two networks apart."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ncmviz.cli.options import add_prior_mean_option, add_tau_option, sample
from ncmviz.cli.progress_bar import progress_bar

if TYPE_CHECKING:
    from ncmviz.studies.direction.compare import Comparison

_SHOWN_TREES = 5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("truth", metavar="TRUTH", help="a file or Newick text; verdict 3 uses its lengths and γ")
    add("other", metavar="OTHER", help="a network on the same species, such as a reversal")
    add_tau_option(parser)
    add_prior_mean_option(parser)
    add("--individuals", type=sample, metavar="N|A=2,B=3", help="from each species (default: 1)")
    add(
        "--loci",
        metavar="N",
        type=int,
        default=1000,
        help="the size of each simulated sample, past 7 individuals (default: 1000)",
    )
    add("--seed", metavar="S", type=int, default=0, help="for those samples (default: 0)")
    add("--json", action="store_true", help="write JSON")


def run(arguments: Namespace) -> None:
    from ncmviz.phylo.defaults import DEFAULTS_NOTE
    from ncmviz.studies.direction.compare import compare

    with progress_bar("Comparing") as progress:
        comparison = compare(
            arguments.truth,
            arguments.other,
            tau=arguments.tau,
            prior_mean=arguments.prior_mean,
            individuals=arguments.individuals,
            loci=arguments.loci,
            seed=arguments.seed,
            progress=progress,
        )
    if comparison.mimicry.assumed:
        print(f"TRUTH is incomplete. {DEFAULTS_NOTE}", file=sys.stderr)
    print(_as_json(comparison) if arguments.json else _as_text(comparison))


def _as_json(comparison: Comparison) -> str:
    distributions, mimicry = comparison.distributions, comparison.mimicry
    return json.dumps(
        {
            "same_displayed_trees": comparison.displayed.same,
            "total_variation": distributions.total_variation,
            "total_variation_error": distributions.error,
            "least_kl": mimicry.least_kl,
            "least_kl_error": mimicry.error,
            "loci_needed": None if mimicry.same else mimicry.loci_needed,
            "fitted": str(mimicry.fit.identified),
        }
    )


def _as_text(comparison: Comparison) -> str:
    from ncmviz.phylo.trees import newick

    lines = [str(comparison), "", "The closest fit, without the numbers that are not identified:"]
    lines.append(f"   {comparison.mimicry.fit.identified}")
    verdict = comparison.distributions
    if not verdict.same:
        lines += ["", "The gene trees that differ most under NCM:", "   TRUTH      OTHER"]
        rows = zip(verdict.trees[:_SHOWN_TREES], verdict.first, verdict.second, strict=False)
        lines += [f"   {first:<10.4g} {second:<10.4g} {newick(t)}" for t, first, second in rows]
    return "\n".join(lines)
