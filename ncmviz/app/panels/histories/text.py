"""What the Histories view says."""

from ncmviz.app.panels.histories.controls import stepper
from ncmviz.app.widgets.html_view import button, select
from ncmviz.coalescent.histories.listing import Histories
from ncmviz.coalescent.scores import ncm_probabilities
from ncmviz.figures.page import MDC, NCM, term
from ncmviz.figures.plots.histories import HistoryPage
from ncmviz.figures.svg import plain
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import count_resolutions
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress
from ncmviz.text import amount, chance, is_short, percent

_MAX_OPTIONS = 100


def summary(page: HistoryPage, whole: Histories, tree: Tree, progress: Progress) -> str:
    """`page` is of the whole gene tree's histories, or of one resolution's."""
    if whole.gene_tree != tree:
        return _partial_summary(page.found, tree, progress)
    found, ties = page.found, page.found.mdc_optimal.count
    total = chance(found.probability)
    if found.fraction and is_short(found.fraction):
        total = f"{found.fraction} ≈ {total}"
    scope = "its only " + term("history")
    if found.count > 1:
        scope = f"all {found.count:,} {term('histories')}"
    if found is not whole:
        share = plain(percent(found.probability / whole.probability))
        scope += f" of this resolution, which hold {share} of the whole"
    elif len(whole.by_resolution) > 1:
        scope += f" of {len(whole.by_resolution):,} resolutions"
    lineages = term("extra lineages") if found.mdc_cost != 1 else "extra lineage"
    listed = page.start + len(page.ranked)
    rest = ""
    if listed < found.count:
        share = plain(percent(found.remaining(listed) / found.probability))
        rest = f" The {found.count - listed:,} after these bars hold {share}."
    return (
        f"{NCM} sums {scope}: P(g) = <b>{total}</b>. {MDC} keeps just one, with "
        f"<b>{found.mdc_cost}</b> {lineages}{f' ({ties:,} tie)' * (ties > 1)}.{rest}"
    )


def _partial_summary(found: Histories, tree: Tree, progress: Progress) -> str:
    genes = GeneTrees.from_frequencies({tree: 1}, species_of=found.species_of)
    total = ncm_probabilities([found.network], genes, tau=found.tau, progress=progress).item()
    return (
        f"{NCM} sums over {count_resolutions(tree):,} resolutions, too many to list: "
        f"<b>{chance(total)}</b>. Below, g is the partly resolved tree that is drawn, with "
        f"{found.count:,} {term('histories')} and P(g) = <b>{chance(found.probability)}</b>."
    )


def averages(total: float, mdc_cost: float) -> str:
    return (
        f"Weighing every {term('history')} of every locus by its probability, {NCM} expects "
        f"<b>{amount(total)}</b> {term('extra lineages')}. {MDC} counts only the cheapest "
        f"histories, and finds <b>{amount(mdc_cost)}</b>."
    )


def steps(page: HistoryPage, index: int) -> str:
    history, found = page.listed[index], page.found
    marks = [
        f"{plain(percent(history.probability / found.probability))} of P(g)",
        *['<span class="ncm-ncm">● likeliest</span>'] * page.is_likeliest(history),
        *['<span class="ncm-mdc">□ MDC-optimal</span>']
        * (history.extra_lineages == found.mdc_cost),
    ]
    rank = page.start + min(index, len(page.ranked) - 1)
    name = f"<b>{page.name(index)}</b>"
    return (
        stepper(name, "step", "history", back=rank > 0, forward=rank + 1 < found.count)
        + f'<span aria-live="polite">{" · ".join(marks)}</span>'
        + '<span class="ncm-pushed ncm-note">Use ← →, or go to'
        + button("the likeliest", "likeliest", classes="ncm-quiet")
        + button("MDC's", "cheapest", classes="ncm-quiet")
        + "</span>"
    )


def tree_picker(trees: list[tuple[Tree, float]], place: int) -> str:
    """A long list is cut to the gene trees near the chosen one."""
    first = max(place - _MAX_OPTIONS // 2, 0)
    options = (
        (number, f"{newick(tree)[:-1]} × {amount(weight)}")
        for number, (tree, weight) in enumerate(trees[first : first + _MAX_OPTIONS], first)
    )
    label = term("Gene tree", "Most frequent first, with its number of loci. Use ↑ and ↓ to step.")
    picker = select(label, "tree", options, place)
    return stepper(picker, "next tree", "gene tree", back=place > 0, forward=place + 1 < len(trees))


def resolution_picker(whole: Histories, found: Histories) -> str:
    parts = whole.by_resolution
    if len(parts) == 1:
        return ""
    options = [(-1, f"all {len(parts):,}")] + [
        (number, f"{percent(part.probability / whole.probability)} {newick(part.gene_tree)[:-1]}")
        for number, part in enumerate(parts)
    ]
    meaning = "A polytomy stands for every binary tree that resolves it. NCM sums over them all."
    chosen = parts.index(found) if found in parts else -1
    picker = select(term("Resolution", meaning), "resolution", options, chosen)
    return f'<span class="ncm-stepper ncm-resolutions">{picker}</span>'
