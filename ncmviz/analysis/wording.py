"""An inference in words."""

from collections.abc import Sequence

from ncmviz.analysis.arrows import arrow_text
from ncmviz.analysis.records import Evidence, GeneFlow
from ncmviz.text import chance, counted, number, percent


def p_text(p_value: float) -> str:
    """
    >>> p_text(0.01234), p_text(0.00025)
    ('p = 0.012', 'p < 0.001')
    """
    return "p < 0.001" if p_value < 0.001 else f"p = {chance(p_value, digits=2)}"


def answer(table: Sequence[Evidence], loci_differ: bool) -> str:
    count = next(row.reticulations for row in table if row.chosen)
    if len(table) == 1:
        return "Only trees were tried, so gene flow was not tested."
    p_values = [p_text(row.p_value) for row in table if row.p_value is not None]
    if not count:
        sentences = [f"There is no evidence of gene flow ({p_values[0]})."]
    else:
        reticulations = counted(count, "reticulation")
        sentences = [
            f"There is gene flow: {reticulations} ({' and '.join(p_values[:count])}).",
            f"There is no evidence of another ({p_values[count]})."
            if len(p_values) > count
            else "No more were tried, so there may be others.",
        ]
    if loci_differ:
        sentences.append(
            "The loci differ in their branch lengths"
            + (", so γ is only approximate." if count else ", but that is not gene flow.")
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
    words = (
        f"{arrow_text(flow.donor, flow.recipient, flow.unsampled_donor)}: γ = {flow.gamma:.2f} "
        f"(95% interval {low:.2f} to {high:.2f})."
    )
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
