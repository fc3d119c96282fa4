"""Why one network wins: each gene tree's contribution to the lead, and whether that is noise."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.claims import candidate_drawing
from ncmviz.app.panels.compare.contenders import CURRENT, contenders, pair_of, title_of
from ncmviz.app.widgets.controls import button, note, select, unseen
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import MDC, NCM, TABLE_RESAMPLING, term
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.contributions import Pulls, gene_tree_pulls
from ncmviz.studies.lead import FEWEST_LOCI, NESTED_NOTE, REPLICATES, Lead
from ncmviz.text import amount, counted, percent

_SIDES = ("left", "right")
_ROWS_HEIGHT, _LEAF_HEIGHT = 290, 11
_MOST_ROWS = 60
_CONTRIBUTION = (
    "What the loci with this gene tree add to a network's lead: log-likelihood for NCM, and extra "
    "lineages saved for MDC. The bars of a column add up to the lead."
)


@dataclass(frozen=True)
class _Contest:
    options: dict[str, str]
    """The title of each network on offer, by name."""
    names: tuple[str, str]
    pulls: Pulls
    bars: Markup


class ContributionsPanel(Panel):
    depends_on = ("network", "genes", "prior", "pins", "ranking", "pulls.more")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._wanted: tuple[str, str] | None = None
        self._genes: object = None
        self.actions = {
            "left": partial(self._choose, 0),
            "right": partial(self._choose, 1),
            "open": self._open,
            "test": lambda _: state.update(view="result"),
        }
        self._pair, self._bars = self.view("ncm-contenders"), self.view("ncm-contributions")
        self.results.remove_class("ncm-column").add_class("ncm-contest")
        self.results.children = (self._pair, self._bars)
        self.body.children = (self.results,)

    def refresh(self, scene: Scene) -> None:
        if scene.genes is not self._genes:
            self._genes, self._wanted = scene.genes, None
        ranking, wanted = self.state.ranking, self._wanted
        if ranking and ranking.instant and ranking.prior != scene.prior:
            if self.state.ranker.following.running:
                return  # The ranking for this prior is a moment away, and will call again.
            ranking = None

        def work(progress: Progress) -> _Contest | None:
            networks = contenders(scene, ranking)
            if not (names := pair_of(networks, scene, wanted)):
                return None
            first, second = (networks[name] for name in names)
            pulls = self.state.results.fetch(
                ("contributions", first.key, second.key, scene.genes, scene.prior),
                lambda: gene_tree_pulls(
                    first,
                    second,
                    scene.genes,
                    tau=scene.tau,
                    prior_mean=scene.prior_mean,
                    progress=progress,
                ),
            )
            is_current = ranking and ranking.prior == scene.prior
            options = {name: title_of(name, ranking if is_current else None) for name in networks}
            return _Contest(options, names, pulls, _bars(pulls, scene))

        self.run(None, work, self._show, label="Resampling")

    def _show(self, contest: _Contest | None) -> None:
        self.results.layout.display = None if contest else "none"
        if contest is None:
            self.sentence.html = (
                "There is no second network yet. Pin this one under Candidates, and then edit it."
            )
            return
        pulls, titles = contest.pulls, [contest.options[name] for name in contest.names]
        self.sentence.html, self._bars.html = _sentence(pulls, titles), contest.bars
        self._pair.show(
            tag(
                "div",
                select(f"{side.title()} bars favour", side, contest.options.items(), name),
                candidate_drawing(network, 160, 110),
                class_=f"ncm-for-{side}",
            )
            for side, name, network in zip(
                _SIDES, contest.names, (pulls.first, pulls.second), strict=True
            )
        )

    def _choose(self, side: int, name: str) -> None:
        if contest := self.result:
            self._wanted = (contest.names[0], name) if side else (name, contest.names[1])
            self.refresh(self.state.scene)

    def _open(self, side: str, topology: str) -> None:
        if not (contest := self.result):
            return
        state, pulls, own = self.state, contest.pulls, self.state.scene.network
        network, (first, second) = (pulls.first, pulls.second)[_SIDES.index(side)], contest.names
        self._wanted = first, second
        if network != own and CURRENT in contest.names:
            # The editor is about to show the other network, so this one needs a name of its own.
            state.pin([own])
            name = next(pin.name for pin in state.scene.pins if pin.network == own)
            self._wanted = (name, second) if first == CURRENT else (first, name)
        state.set_option("histories.page", "sum")
        state.update(
            network=own if network == own else network,
            view="histories",
            gene_tree=pulls.genes.topologies[int(topology)],
        )


def _sentence(pulls: Pulls, titles: list[str]) -> Markup:
    def verdict(lead: Lead, name: str) -> Content:
        if not lead.total:
            return " ties them"
        side = int(lead.total < 0)
        title = titles[side].replace(f"{name}'s", "its own")
        winner = tag("b", title, class_=f"ncm-for-{_SIDES[side]}")
        return " prefers ", winner, f" by {amount(abs(lead.total))}"

    lead = pulls.ncm if pulls.ncm.total else pulls.mdc
    cause = None
    if lead.total:
        largest = int((lead.pulls * np.sign(lead.total)).argmax())
        loci = counted(float(f"{pulls.genes.weights[largest]:.3g}"), "locus", "loci")
        name = "NCM" if lead is pulls.ncm else "MDC"
        part = amount(abs(lead.pulls[largest]))
        cause = f" One gene tree, at {loci}, contributes {part} to {name}'s choice."
    return html(
        NCM, verdict(pulls.ncm, "NCM"), ", and ", MDC, verdict(pulls.mdc, "MDC"), ".", cause
    )


def _bars(pulls: Pulls, scene: Scene) -> Markup:
    """A row for each of the largest contributions, one for all the others, and their sum."""
    genes, leads, more = pulls.genes, (pulls.ncm, pulls.mdc), scene.option("pulls.more")
    # Each criterion has its own scale, and neither's largest may be left out.
    sizes = np.maximum(*(abs(lead.pulls) / (abs(lead.pulls).max() or 1) for lead in leads))
    order = (-sizes.round(9)).argsort(kind="stable")
    usual = max(_ROWS_HEIGHT // (_LEAF_HEIGHT * len(genes.individuals) + 8), 2)
    count = _MOST_ROWS if more else usual + (len(order) == usual + 1)
    shown, rest = order[:count], order[count:]
    shown = shown[(-pulls.ncm.pulls[shown].round(9)).argsort(kind="stable")]
    groups = [*shown[:, None], *[rest] * bool(len(rest))]
    sums = [[_sum(lead, group) for lead in leads] for group in groups]
    scales = np.abs([*sums, [lead.total for lead in leads]]).max(axis=0)

    def row(label: Content, loci: float, values: list[float], topology: int | None) -> Markup:
        bars = map(_bar, values, scales, strict=True)
        opening = None if topology is None else map(partial(_opener, topology), _SIDES)
        cells = (tag("td", cell) for cell in (amount(loci), *bars, opening))
        return tag("tr", tag("th", label, scope="row"), cells)

    rows = []
    for topology, values in zip(shown.tolist(), sums, strict=False):
        tree = genes.topologies[topology]
        drawing = draw_tree(tree, width=92, height=_LEAF_HEIGHT * len(list(leaves(tree))) + 4)
        rows.append(row(drawing, genes.weights[topology], values, topology))
    if len(rest):
        others: Content = f"{len(rest):,} others"
        if not more:
            others = button(others, "pulls.more", True, classes="ncm-quiet", hint="List more")
        rows.append(row(others, genes.weights[rest].sum(), sums[-1], None))
    fewer = button("List fewer", "pulls.more", False, classes="ncm-quiet") if more else None
    head = [
        ("Gene tree", fewer),
        "Loci",
        *(
            (tag("span", term("Contribution", _CONTRIBUTION), " by ", class_="ncm-wordy"), name)
            for name in (NCM, MDC)
        ),
        term("Open", "Open the gene tree's histories in either network."),
    ]
    total = row("Total lead", genes.loci, [lead.total for lead in leads], None)
    noise = tag("tr", tag("th", _resampling(pulls), scope="row", colspan=2), map(_noise, leads))
    table = tag(
        "table",
        tag("thead", tag("tr", (tag("th", cell, scope="col") for cell in head))),
        tag("tbody", rows),
        tag("tfoot", total, noise),
        class_="ncm-table",
    )
    test = button("Test for gene flow", "test", classes="ncm-quiet")
    if pulls.ncm.nested:
        return html(table, note(NESTED_NOTE, test))
    return html(table, note(TABLE_RESAMPLING) if scene.data.may_pool_trees else None)


def _sum(lead: Lead, topologies: np.ndarray) -> float:
    return round(float(lead.pulls[topologies].sum()), 9)


def _bar(value: float, scale: float) -> Markup:
    if not value:
        return tag("div", tag("span", "0", class_="ncm-amount"), class_="ncm-diverging")
    side = int(value < 0)
    content = (
        tag("span", class_="ncm-length", style=f"width:{48 * abs(value) / scale:.1f}%"),
        tag("span", amount(abs(value)), unseen(f" to the {_SIDES[side]}"), class_="ncm-amount"),
    )
    return tag("div", content, class_=f"ncm-diverging ncm-for-{_SIDES[side]}")


def _opener(topology: int, side: str) -> Markup:
    hint = f"Edit the network that {side} bars favour, and open this gene tree's histories in it"
    arrow, classes = "◂▸"[_SIDES.index(side)], f"ncm-quiet ncm-for-{side}"
    return button(arrow, f"open:{side}", topology, classes=classes, hint=hint, aria_label=hint)


def _resampling(pulls: Pulls) -> Markup:
    meaning = (
        f"The loci are resampled {REPLICATES:,} times. That does not allow for having chosen the "
        f"two networks by looking at these same loci. Fewer than {FEWEST_LOCI} loci cannot show "
        "more than noise."
    )
    return term("Is it noise?", meaning)


def _noise(lead: Lead) -> Markup:
    sign = -1 if lead.total < 0 else 1
    low, high = sorted(sign * end for end in lead.interval)
    support = lead.wins if sign > 0 else 1 - lead.wins
    detail = (
        f"95% interval {amount(low)} to {amount(high)}",
        tag("br"),
        f"support {percent(support)}",
    )
    verdict = tag("b", lead.verdict) if lead.clear else lead.verdict
    return tag("td", verdict, note(detail) if lead.pulls.any() else None, class_="ncm-noise")
