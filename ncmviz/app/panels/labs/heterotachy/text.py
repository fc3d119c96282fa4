"""What the heterotachy lab says about its results, as HTML."""

from collections.abc import Sequence

import numpy as np

from ncmviz.app.widgets.html_view import button
from ncmviz.figures.drawings.partition import partition_svg
from ncmviz.figures.page import term
from ncmviz.heterotachy.accuracy import HeterotachyAccuracy
from ncmviz.heterotachy.design import MODELS, PARTITIONS, HeterotachyDesign
from ncmviz.heterotachy.infinite_sites import (
    InfiniteSites,
    Thresholds,
    count_verdicts,
    describe_threshold,
)
from ncmviz.heterotachy.methods import METHODS, credit
from ncmviz.heterotachy.patterns import TREES, Floats
from ncmviz.heterotachy.site_scores import MAX_CONFLICTING_SITES, SitePatternScores
from ncmviz.text import tau_text

_PARSIMONY = '<b class="ncm-mdc">parsimony</b>'
_LIKELIHOOD = '<b class="ncm-ncm">likelihood</b>'


def why_sentence(inner: float, outcome: InfiniteSites, thresholds: Thresholds) -> str:
    def choice(method: str) -> str:
        winners = outcome.winners[method]
        if len(winners) == len(TREES):
            return "ties all three trees"
        if len(winners) > 1:
            return f"ties {' with '.join(winners)}{' (both wrong)' * (TREES[0] not in winners)}"
        return f"picks {winners[0]} ({'true' if winners[0] == TREES[0] else 'wrong'})"

    return (
        f"With infinitely many sites and r = {inner:.3f}, {_PARSIMONY} {choice('parsimony')} and "
        f"{_LIKELIHOOD} {choice('likelihood')}.<br>The true tree wins {_where(thresholds)}."
    )


def why_note(design: HeterotachyDesign, outcome: InfiniteSites) -> str:
    patterns = term(
        "three patterns",
        "The bases at A, B, C and D: in xxyy, A and B share one base, and C and D another.",
    )
    faulty = term(
        "Eq. 1",
        "Kolaczkowski & Thornton's mixture, as Spencer, Susko & Roger write it. With two equal "
        "partitions it gives (P₁² + P₂²)/(P₁ + P₂).",
    )
    correct = term("Eq. 2", "ρ P(x | b₁) + (1 − ρ) P(x | b₂), with one ρ for all sites.")
    total = outcome.posterior_weighted_total
    verdict = "so it is no likelihood" if total > 1 + 1e-9 else "as no two partitions differ here"
    return (
        f"<div><h3>Why a method errs</h3>Parsimony heeds only these {patterns}, and follows the "
        "commonest. Long edges match by chance, which favours the tree that joins them. Standard "
        "likelihood allows for that, but with one set of lengths for all sites.</div>"
        "<div><h3>A mixture, right and wrong</h3>Over all patterns the correct mixture "
        f"({correct}) sums to <b>{design.frequencies(0).sum():.3f}</b>. Weighting each site "
        f"by its own posterior ({faulty}) gives “probabilities” that sum to "
        f"<b>{total:.3f}</b>, {verdict}.</div>"
    )


def accuracy_sentence(results: Sequence[HeterotachyAccuracy], figure: int | None) -> str:
    first = results[0]
    if figure == 1:
        tally = count_verdicts(result.thresholds for result in results)
        return (
            f"Of the {len(results)} pairs of partitions: {tally}.<br>"
            "Each title names the method with the lower exact threshold."
        )
    if figure in (2, 3):
        return "<br>".join(
            f"{result.design.name if figure == 2 else 'All six'}, {MODELS[result.design.model]}: "
            f"the true tree wins {_where(result.thresholds)}."
            for result in results
        )
    found = ", ".join(
        f"{METHODS[method].lower()} {fractions[0]:.0%}"
        for method, fractions in first.correct.items()
    )
    return (
        f"Correct trees at r = {first.inner[0]:g}: {found}.<br>"
        f"With infinitely many sites the true tree wins {_where(first.thresholds)}."
    )


def accuracy_note(result: HeterotachyAccuracy, figure: int | None) -> str:
    note = (
        f'<span class="ncm-note">Each point is {result.replicates:,} data sets of '
        f"{result.sites:,} sites.<br>Bands are 95% intervals; a tie of k trees counts 1/k.</span>"
    )
    if figure is None:
        return note.replace("<br>", " ")
    key = "".join(f"<span>{pair}{partition_svg(pair)}</span>" for pair in PARTITIONS)
    return f'{note}<span class="ncm-partition-key">{key}</span>'


def bridge_sentence(tau: float) -> str:
    return (
        "Give every site its own edge lengths. <b>Maximising</b> them ranks the trees exactly as "
        f"{_PARSIMONY} does (Tuffley &amp; Steel). <b>Integrating</b> them out, over the "
        f"{term('prior')} at {term('τ')} = {tau_text(tau)}, is another criterion."
    )


def bridge_table(scores: SitePatternScores) -> str:
    def cells(values: Floats, merits: Floats, shape: str) -> str:
        shares = credit(merits)
        texts = [shape.format(value) for value in values]
        return "".join(
            f"<td><mark>{text}</mark></td>" if share >= 0.5 else f"<td>{text}</td>"
            for text, share in zip(texts, shares, strict=True)
        )

    rows = "".join(
        f'<tr><th scope="row"><code>{scores.patterns[row]}</code></th>'
        + cells(scores.changes[row], -scores.changes[row], "{:.0f}")
        + cells(1 / scores.maximised[row], np.log(scores.maximised[row]), "1/{:.0f}")
        + cells(scores.integrated[row], np.log(scores.integrated[row]), "{:#.3g}")
        + "</tr>"
        for row in np.argsort(-np.ptp(np.log(scores.integrated), axis=1).round(6), kind="stable")
    )
    site = term("Site", "The bases at A, B, C and D. Different letters are different bases.")
    titles = ("Parsimony: changes", "Probability, maximised", "Probability, integrated")
    groups = "".join(f'<th scope="colgroup" colspan="3">{title}</th>' for title in titles)
    trees = "".join(f'<th scope="col">{tree}</th>' for tree in TREES * len(titles))
    return (
        f'<table class="ncm-table"><thead><tr><td></td>{groups}</tr>'
        f'<tr><th scope="col">{site}</th>{trees}</tr></thead><tbody>{rows}</tbody></table>'
    )


def bridge_note(scores: SitePatternScores) -> str:
    rows = scores.smallest_conflict()
    example = f"At this τ it takes more than {MAX_CONFLICTING_SITES} sites to part the two."
    if rows:
        sites = " ".join(f"<code>{scores.patterns[row]}</code>" for row in rows)
        fewest = TREES[scores.changes[rows].sum(axis=0).argmin()]
        likeliest = TREES[np.log(scores.integrated[rows]).sum(axis=0).argmax()]
        example = f"On the sites {sites}, parsimony picks {fewest} and integration {likeliest}."
    link = button(
        "See it in Fig. 7", "figure_7", classes="ncm-primary",
        hint="Load the three gene trees of Tidwell & Nakhleh's Fig. 7. Undo brings your data back",
    )  # fmt: skip
    return (
        f"<span>A <mark>marked</mark> tree is the one that a site favours, under Jukes–Cantor. "
        f"{example} In the same way, the integrated {term('NCM')} likelihood of gene trees is not "
        f"{term('MDC')}.</span>{link}"
    )


def _where(thresholds: Thresholds) -> str:
    parsimony, likelihood = map(describe_threshold, thresholds)
    return f"at {parsimony} under {_PARSIMONY} and {likelihood} under {_LIKELIHOOD}"
