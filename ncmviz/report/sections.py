"""The answer, and then a section for each question that a reader will ask of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ncmviz.analysis.arrows import arrows
from ncmviz.analysis.result import Inference
from ncmviz.figures.result.charts import TRACK_BINS, draw_null, draw_track, draw_triplet_fit
from ncmviz.figures.result.figure import draw_result, draw_topology, flow_gamma_text, interval_text
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.markup import Content, Markup, joined, tag
from ncmviz.phylo.network import Network
from ncmviz.report.methods import methods, references
from ncmviz.report.parts import (
    first_of,
    flow_name,
    lead,
    p_value,
    remark,
    species,
    support,
    table,
)
from ncmviz.studies.gene_flow.steps import LEVEL
from ncmviz.text import amount, counted, number, percent

_ROWS = 8
_LIKELY = 0.9

Offer = Callable[[Network], Content]
"""What goes beside each further network, such as the app's button that opens it."""


@dataclass(frozen=True)
class Subject:
    """A result, and what a report says or does besides."""

    result: Inference
    label: str = ""
    credit: str = ""
    reading: ReadOptions | None = None
    """By default, the options that the gene trees remember."""
    to_scale: bool = False


def section(key: str, subject: Subject, offer: Offer = lambda _: None) -> Markup:
    return tag("div", SECTIONS[key][1](subject, offer), class_="ncm-report")


def _answer(subject: Subject, offer: Offer) -> Iterator[Content]:
    result = subject.result
    yield lead(result.verdict())
    if result.gene_flow:
        rows = (
            [
                _named(result, at),
                flow_gamma_text(flow),
                interval_text(flow),
                support(flow.support),
                support(flow.direction_support),
            ]
            for at, flow in enumerate(result.gene_flow)
        )
        yield table(["Gene flow", "γ", "95% interval", "Support", "This direction"], rows, "lrrrr")
    if result.passed_over:
        yield tag("p", "The supports leave out some likelier networks: see “How sure?”")
    if result.triplet_fit.misfits:
        yield tag("p", "This network does not explain all of the data: see “Does it fit?”")
    yield tag("figure", draw_result(result, to_scale=subject.to_scale))


def _how_many(subject: Subject, offer: Offer) -> Iterator[Content]:
    result, rows = subject.result, list[list[Content]]()
    for row in result.by_reticulations:
        evidence = "–" if not row.reticulations else "not tested"
        if row.p_value is not None:
            evidence = p_value(row.p_value)
        name: Content = (
            tag("b", row.reticulations, " (chosen)") if row.chosen else row.reticulations
        )
        z = "–" if row.z is None else number(row.z)
        numbers = number(row.log_likelihood), row.parameters, number(row.bic), z, evidence
        rows.append([[name, offer(row.network)], *numbers])
    count = len(result.gene_flow)
    words = f"The data support {counted(count, 'reticulation')}."
    if not count:
        words = "No reticulation passes the test, so the result is a tree."
    if result.p_value_of_more <= LEVEL:
        words = f"The data support more than the {counted(count, 'reticulation')} allowed."
    yield lead(words)
    yield table(["Reticulations", "log L", "Parameters", "BIC", "z", "p"], rows, "lrrrrr")
    histograms = [
        draw_null(result.null_z[row.reticulations], row.z, f"Reticulation {row.reticulations}")
        for row in result.by_reticulations
        if row.z is not None
    ]
    yield tag("div", histograms, class_="ncm-charts ncm-nulls")
    yield remark(
        "Without gene flow between them, the two rarer gene trees of three species are equally "
        "likely, even if every locus has its own branch lengths. So are the two rarer unrooted "
        "trees of four. z measures the asymmetry that the network with one reticulation fewer "
        f"leaves, and a reticulation needs p ≤ {LEVEL}. "
        "The likelihood and BIC do not decide, since they also reward lengths that differ among "
        "loci."
    )


def _how_sure(subject: Subject, offer: Offer) -> Iterator[Content]:
    result = subject.result
    if replicates := result.options["bootstrap"]:
        drawn = "blocks of neighbouring loci" if result.block_length > 1 else "loci"
        yield lead(
            f"Each support is the share of {counted(replicates, 'bootstrap replicate')} that has "
            f"the feature, when the {drawn} are drawn again."
        )
        yield _flow_supports(result)
        yield _clade_supports(result)
    else:
        yield lead("No bootstrap was run, so there are no supports.")
    if result.indistinguishable:
        rows = (
            [
                [_flows_of(rival.network), offer(rival.network)],
                number(-rival.behind),
                support(rival.support),
            ]
            for rival in result.indistinguishable
        )
        yield table(["Networks that fit as well", "Δ log L", "Support"], rows, "lrr")
    yield remark(" ".join(result.notes()))


def _flow_supports(result: Inference) -> Markup | None:
    rows = [
        [
            _named(result, at),
            support(flow.recipient_support),
            support(flow.donor_support),
            support(flow.support),
            support(flow.direction_support),
            _lines(
                [flow_name(a, result.network), f" ({support(a.support)})"]
                for a in flow.alternatives
            ),
        ]
        for at, flow in enumerate(result.gene_flow)
    ]
    header = ["Gene flow", "Recipient", "Donor", "Either way", "This way", "In its place"]
    return table(header, rows, "lrrrrl") if rows else None


def _clade_supports(result: Inference) -> Markup:
    rows = (
        [
            species(row.clade),
            support(row.support),
            [species(row.alternative), f" ({support(row.alternative_support)})"]
            if row.alternative
            else "–",
        ]
        for row in result.clades
    )
    return table(["Clade of the major tree", "Support", "Commonest conflicting clade"], rows, "lrl")


def _does_it_fit(subject: Subject, offer: Offer) -> Iterator[Content]:
    fit, asymmetries = subject.result.triplet_fit, subject.result.asymmetries
    yield lead(fit.verdict())
    residuals = (
        [
            [species(row.pair), " | ", species([row.outgroup])],
            amount(row.observed),
            amount(row.fitted),
            number(row.z, signed=True),
            p_value(row.p_value),
        ]
        for row in fit[:_ROWS]
    )
    worst = table(["Triplet", "Loci", "Fitted", "z", "p"], residuals, "lrrrr")
    yield tag("div", draw_triplet_fit(fit), worst, class_="ncm-charts")
    yield remark(
        "A, B | C joins A and B without C. The worst come first, and squares mark the misfits. "
        "Each p is corrected for its whole table.",
        first_of(_ROWS, len(fit), "triplet_fit"),
    )
    yield tag("h3", "Asymmetries, without any model")
    rows = (
        [
            [species(row.major_pair), f" ({amount(row.major)})"],
            [species(row.excess_pair), f" ({amount(row.excess)})"],
            [species(row.other_pair), f" ({amount(row.other)})"],
            number(row.d, 2),
            p_value(row.p_value),
            "yes" if row.explained else "no",
        ]
        for row in asymmetries[:_ROWS]
    )
    header = ["Commonest pair (loci)", "Second", "Third", "D", "p", "In the network"]
    yield table(header, rows, "lllrrl")
    yield remark(
        "Any tree makes the second and third pairs of a triplet equally likely. D is their "
        "difference over their sum. The last column says if the network displays the first two.",
        first_of(_ROWS, len(asymmetries), "asymmetries"),
    )


def _which_loci(subject: Subject, offer: Offer) -> Iterator[Content]:
    result = subject.result
    loci = result.loci
    if not result.gene_flow:
        yield lead("The network has no reticulation for a locus to come through.")
        return
    is_table = result.genes.by_locus is None
    unit, units = ("gene tree", "gene trees") if is_table else ("locus", "loci")
    has_order = any(loci.windows) or (not is_table and (result.options["block"] or 1) > 1)
    yield lead(f"For each {unit}, the probability that some lineage of it came through a flow.")
    for at, chances in enumerate(loci.probabilities.T):
        likely = int((chances > _LIKELY).sum())
        leaders = np.argsort(-chances.round(9), kind="stable")[:_ROWS]
        rows = [[_locus(result, locus), number(chances[locus], 3)] for locus in leaders]
        yield tag(
            "div",
            tag("h3", _named(result, at)),
            tag("figure", draw_track(loci, at)) if has_order else None,
            table([unit.capitalize(), "Probability"], rows, "lr"),
            remark(
                f"Above {_LIKELY}: {counted(likely, unit, units)}, or ",
                percent(likely / len(chances)),
                ".",
                first_of(_ROWS, len(chances), "loci"),
            ),
            class_="ncm-loci",
        )
    if has_order and len(loci.names) > TRACK_BINS:
        yield remark("Each bar of a track is the mean of the loci in its stretch.")
    if result.fit.unidentified_gammas:
        yield remark("The data leave a γ open, so these are for one of several equally good fits.")
    if is_table:
        yield remark("These data are a table of frequencies, which names no loci.")


def _locus(result: Inference, at: int) -> Content:
    name, window = result.loci.names[at], result.loci.windows and result.loci.windows[at]
    if not window or (str(window.start) in name and str(window.end) in name):
        return name
    return f"{name} ({window.chromosome}: {window.start:,} to {window.end:,})"


def _criteria(subject: Subject, offer: Offer) -> Iterator[Content]:
    result = subject.result
    yield lead(
        "The result was fitted as if all loci shared their branch lengths and γ. NCM lets "
        "each locus have its own, and MDC is parsimony. Both were allowed "
        f"{counted(len(result.gene_flow), 'reticulation')}."
    )
    for choice in result.criteria:
        search = "Every candidate was scored." if choice.proved else "Found by a local search."
        words = [choice.reason.replace(str(choice.network), "the network drawn here."), " ", search]
        if choice.agrees:
            yield tag("p", words)
            continue
        drawing = draw_topology(choice.network, like=result.network)
        yield tag(
            "div", tag("div", tag("p", words, offer(choice.network))), drawing, class_="ncm-charts"
        )
    if any(choice.network.reticulations and not choice.agrees for choice in result.criteria):
        yield remark("Neither estimates γ, so either parent of a reticulation may be the arrow.")
    for name in sorted({"ncm", "mdc"} - {choice.criterion for choice in result.criteria}):
        yield tag("p", f"A search by {name.upper()} would be too slow on these gene trees.")


def _methods(subject: Subject, offer: Offer) -> Iterator[Content]:
    yield tag("p", methods(subject.result, subject.reading))
    network = tag("code", subject.result.fit.identified.newick())
    yield tag("p", "The network, with the numbers that the data identify:", tag("br"), network)
    yield remark(subject.credit)
    yield tag("ul", (tag("li", reference) for reference in references(subject.result)))


def _named(result: Inference, at: int) -> Content:
    flow = result.gene_flow[at]
    mark = f"[{at + 1}] " * (len(result.gene_flow) > 1)
    return [mark, flow_name(flow, result.network)]


def _flows_of(network: Network) -> Content:
    if not network.reticulations:
        return str(network.topology())
    return _lines(flow_name(arrow, network) for arrow in arrows(network).values())


def _lines(lines: Iterator[Content]) -> Content:
    return joined(tag("br"), lines) or "–"


SECTIONS: dict[str, tuple[str, Callable[[Subject, Offer], Iterator[Content]]]] = {
    "answer": ("Answer", _answer),
    "how_many": ("How many?", _how_many),
    "how_sure": ("How sure?", _how_sure),
    "triplets": ("Does it fit?", _does_it_fit),
    "loci": ("Which loci?", _which_loci),
    "criteria": ("NCM and MDC", _criteria),
    "methods": ("Methods", _methods),
}
"""Each title, and what writes the section."""
