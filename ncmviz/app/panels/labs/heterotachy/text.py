"""What the heterotachy lab says about its results, as HTML."""

from collections.abc import Sequence

import numpy as np

from ncmviz.app.widgets.controls import answer, button, note
from ncmviz.coalescent.prior import Prior
from ncmviz.figures.drawings.partition import partition_svg
from ncmviz.figures.glossary import term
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
from ncmviz.markup import Markup, html, joined, tag
from ncmviz.text import counted

_PARSIMONY = tag("b", "parsimony", class_="ncm-mdc")
_LIKELIHOOD = tag("b", "likelihood", class_="ncm-ncm")
_BREAK = tag("br")


def why_sentence(inner: float, outcome: InfiniteSites, thresholds: Thresholds) -> Markup:
    def choice(method: str) -> str:
        winners = outcome.winners[method]
        if len(winners) == len(TREES):
            return "ties all three trees"
        if len(winners) > 1:
            return f"ties {' with '.join(winners)}{' (both wrong)' * (TREES[0] not in winners)}"
        return f"picks {winners[0]} ({'true' if winners[0] == TREES[0] else 'wrong'})"

    right = [name for name in ("parsimony", "likelihood") if [*outcome.winners[name]] == [TREES[0]]]
    who = ("Neither method finds", f"Only {''.join(right)} finds", "Both methods find")[len(right)]
    return html(
        answer(f"{who} the true tree."), f" With unlimited sites and r = {inner:.3f}, ",
        _PARSIMONY, f" {choice('parsimony')} and ", _LIKELIHOOD, f" {choice('likelihood')}.",
        _BREAK, "The true tree wins ", _where(thresholds),
    )  # fmt: skip


def why_note(design: HeterotachyDesign, outcome: InfiniteSites) -> Markup:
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
    return tag(
        "div", tag("h3", "Why a method fails"), "Parsimony uses only these ", patterns,
        ", and follows the commonest. Long edges match by chance, which favours the tree that "
        "joins them. Standard likelihood allows for that, but with one set of lengths for all "
        "sites.",
    ) + tag(
        "div", tag("h3", "A mixture, right and wrong"), "Over all patterns the correct mixture (",
        correct, ") sums to ", tag("b", f"{design.frequencies(0).sum():.3f}"),
        ". Weighting each site by its own posterior (", faulty, ") gives “probabilities” that "
        "sum to ", tag("b", f"{total:.3f}"), f", {verdict}.",
    )  # fmt: skip


def accuracy_sentence(results: Sequence[HeterotachyAccuracy], figure: int | None) -> Markup:
    first = results[0]
    if figure == 1:
        tally = count_verdicts(result.thresholds for result in results)
        return html(
            f"Of the {len(results)} pairs of partitions: {tally}.",
            _BREAK,
            "Each title names the method with the lower exact threshold.",
        )
    if figure in (2, 3):
        lines = (
            f"{result.design.name if figure == 2 else 'All six'}, {MODELS[result.design.model]}: "
            "the true tree wins " + _where(result.thresholds)
            for result in results
        )
        return joined(_BREAK, lines)
    found = ", ".join(
        f"{METHODS[method].lower()} {fractions[0]:.0%}"
        for method, fractions in first.correct.items()
    )
    return html(
        f"Correct trees at r = {first.inner[0]:g}: {found}.", _BREAK,
        "With unlimited sites the true tree wins ", _where(first.thresholds),
    )  # fmt: skip


def accuracy_note(result: HeterotachyAccuracy, figure: int | None) -> Markup:
    words = note(
        f"Each point is {counted(result.replicates, 'data set')} of {result.sites:,} sites.",
        _BREAK if figure else " ",
        "Bands are 95% intervals; a tie of k trees counts 1/k.",
        inline=True,
    )
    key = (tag("span", pair, partition_svg(pair)) for pair in PARTITIONS)
    return words + tag("span", key, class_="ncm-partition-key") if figure else words


def bridge_sentence(prior: Prior) -> Markup:
    return html(
        "Give every site its own edge lengths. ", tag("b", "Maximising"),
        " them ranks the trees exactly as ", _PARSIMONY, " does (Tuffley & Steel). ",
        tag("b", "Integrating"), " them out, over the ", term("prior"),
        f" at {prior}, is another criterion.",
    )  # fmt: skip


def bridge_table(scores: SitePatternScores) -> Markup:
    def cells(values: Floats, merits: Floats, shape: str) -> list[Markup]:
        return [
            tag("td", tag("mark", text) if share >= 0.5 else text)
            for text, share in zip(map(shape.format, values), credit(merits), strict=True)
        ]

    rows = (
        tag(
            "tr",
            tag("th", tag("code", scores.patterns[row]), scope="row"),
            cells(scores.changes[row], -scores.changes[row], "{:.0f}"),
            cells(1 / scores.maximised[row], np.log(scores.maximised[row]), "1/{:.0f}"),
            cells(scores.integrated[row], np.log(scores.integrated[row]), "{:#.3g}"),
        )
        for row in np.argsort(-np.ptp(np.log(scores.integrated), axis=1).round(6), kind="stable")
    )
    site = term("Site", "The bases at A, B, C and D. Different letters are different bases.")
    titles = ("Parsimony: changes", "Probability, maximised", "Probability, integrated")
    groups = (tag("th", title, scope="colgroup", colspan=3) for title in titles)
    trees = (tag("th", name, scope="col") for name in (site, *TREES * len(titles)))
    head = tag("thead", tag("tr", tag("td"), groups), tag("tr", trees))
    return tag("table", head, tag("tbody", rows), class_="ncm-table")


def bridge_note(scores: SitePatternScores) -> Markup:
    rows = scores.smallest_conflict()
    example = html(
        f"With this prior it takes more than {MAX_CONFLICTING_SITES} sites for the two to disagree."
    )
    if rows:
        sites = joined(" ", (tag("code", scores.patterns[row]) for row in rows))
        fewest = TREES[scores.changes[rows].sum(axis=0).argmin()]
        likeliest = TREES[np.log(scores.integrated[rows]).sum(axis=0).argmax()]
        picks = f", parsimony picks {fewest} and integration {likeliest}."
        example = html("On the sites ", sites, picks)
    return tag(
        "span", "A ", tag("mark", "marked"), " tree is the one that a site favours, under "
        "Jukes–Cantor. ", example, " In the same way, the integrated ", term("NCM"),
        " likelihood of gene trees is not ", term("MDC"), ".",
    ) + button(
        "See it in Fig. 7", "figure_7", classes="ncm-primary",
        hint="Load the three gene trees of Tidwell & Nakhleh's Fig. 7. Undo brings your data back",
    )  # fmt: skip


def _where(thresholds: Thresholds) -> Markup:
    parsimony, likelihood = map(describe_threshold, thresholds)
    return html(f"at {parsimony} under ", _PARSIMONY, f" and {likelihood} under ", _LIKELIHOOD, ".")
