"""An inference in words."""

import math
from collections.abc import Sequence

from ncmviz.analysis.arrows import arrow_text
from ncmviz.analysis.records import Evidence, GeneFlow
from ncmviz.studies.gene_flow.steps import LEVEL
from ncmviz.text import chance, counted, number, percent

_LEAST_BLOCKS = math.ceil(-math.log2(LEVEL))
"""With fewer, even signs that all agree are likelier than the level."""
_NEAR_MISS = 0.1
"""Readers expect a level of 0.05, so a p-value below this needs the true level beside it."""


def p_text(p_value: float) -> str:
    """
    >>> p_text(0.01234), p_text(0.00025)
    ('p = 0.012', 'p < 0.001')
    """
    return "p < 0.001" if p_value < 0.001 else f"p = {chance(p_value, digits=2)}"


def answer(
    table: Sequence[Evidence], p_value_of_more: float, loci_differ: bool, blocks: int
) -> str:
    count, sentences = next(row.reticulations for row in table if row.chosen), []
    if count:
        p_values = " and ".join(p_text(row.p_value) for row in table[: count + 1] if row.p_value)
        sentences.append(f"There is gene flow: {counted(count, 'reticulation')} ({p_values}).")
    more, has_more = "more" if count else "gene flow", p_value_of_more <= LEVEL
    if not has_more and blocks < _LEAST_BLOCKS:
        return (
            f"There are too few loci to test for gene flow: the test needs {_LEAST_BLOCKS} "
            f"independent ones at the least, and has {blocks}."
        )
    level = f", above the test's level of {LEVEL}" * (LEVEL < p_value_of_more < _NEAR_MISS)
    sentences.append(
        f"There is {'no ' * (not has_more)}evidence of {more} ({p_text(p_value_of_more)}{level})."
    )
    if has_more:
        # Gene flow that the network lacks can pass for loci that differ, so those go unmentioned.
        return " ".join([*sentences, "Allow more reticulations to find it."])
    if loci_differ:
        sentences.append(
            "The loci differ in their branch lengths"
            + (
                ", so γ and the direction are less sure than their numbers say."
                if count
                else ", and that needs no gene flow to explain it."
            )
        )
    if (by_bic := min(table, key=lambda row: row.bic).reticulations) > count:
        causes = "" if loci_differ else ", errors in the gene trees and flow between sisters"
        sentences.append(
            f"BIC alone would take {counted(by_bic, 'reticulation')}, but lengths that differ "
            f"among loci{causes} can make it do so."
        )
    return " ".join(sentences)


def flow_sentence(flow: GeneFlow) -> str:
    low, high = flow.gamma_interval
    arrow = arrow_text(flow.donor, flow.recipient, flow.unsampled_donor)
    gamma = f"γ = {flow.gamma:.2f}" if flow.gamma_identified else "γ has no single best value"
    words = f"{arrow}: {gamma} (95% interval {low:.2f} to {high:.2f})."
    if flow.support is not None and flow.direction_support is not None:
        either, this_way = percent(flow.support), percent(flow.direction_support)
        words += f" Support {either}, and {this_way} for this direction."
    for other in flow.alternatives[:1]:
        words += (
            " The commonest alternative is "
            f"{arrow_text(other.donor, other.recipient, other.unsampled_donor)} "
            f"({percent(other.support)})."
        )
    return words


def evidence_lines(table: Sequence[Evidence]) -> list[str]:
    lines = [f"Reticulations {'log L':>12} {'BIC':>12}  Evidence of flow"]
    for row in table:
        evidence = "" if row.p_value is None else p_text(row.p_value)
        numbers = f"{row.reticulations:>13} {number(row.log_likelihood):>12} {number(row.bic):>12}"
        lines.append(f"{numbers}  {evidence:<9}{'  ← chosen' * row.chosen}".rstrip())
    return lines
