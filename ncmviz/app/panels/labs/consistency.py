"""Is NCM consistent? The map of wrong trees with infinite data, moving with τ."""

from __future__ import annotations

from typing import Any

from bokeh.plotting import figure

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.labs.parts import load_simulated
from ncmviz.app.widgets.html_view import HtmlView, box, select, table
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.page import CRITERION_NAMES, term
from ncmviz.figures.plots.consistency import consistency_plot
from ncmviz.figures.svg import plain
from ncmviz.formats.networks import parse_network
from ncmviz.progress import Progress
from ncmviz.state.jobs import Follower
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.limits.consistency import CATERPILLAR, JUDGES, Consistency, can_map, consistency
from ncmviz.text import tau_text

_TREES = (
    CATERPILLAR,
    "((A,B),(C,D));",
    "((((A,B),C),D),E);",
    "(((A,B),(C,D)),E);",
    "(((A,B),C),(D,E));",
)
_LOCI = 1000
_ANOMALY = "The anomaly zone: where the likeliest gene tree is not the species tree."
_JUDGE_NAMES = CRITERION_NAMES | {"commonest": term("Commonest gene tree", _ANOMALY)}


class ConsistencyPanel(Panel):
    depends_on = ("network", "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._tree = CATERPILLAR
        self._shown: tuple[str, Consistency, figure] | None = None
        self._follower = Follower(self.job)
        self._controls = HtmlView(on_action=self._choose, classes="ncm-row")
        self._plot = Plot(
            description="Where each criterion picks the wrong tree",
            hover=self._hover,
            click=self._click,
        )
        self._side = HtmlView(classes="ncm-column")
        self.body.children = (
            self._controls,
            box(self._plot, self._side, classes="ncm-study-split"),
        )

    def refresh(self, scene: Scene) -> None:
        tree, shown = self._tree, self._shown
        options = {text: text for text in (*_TREES, tree)}
        if can_map(scene.network):
            options.setdefault(str(scene.network), "the tree in the editor")
        self._controls.html = select("True tree", "tree", options.items(), tree)

        def work(progress: Progress) -> tuple[Consistency, figure, str]:
            if shown and shown[0] == tree:
                result = shown[1].at(scene.tau)
            else:
                result = consistency(parse_network(tree), tau=scene.tau, progress=progress)
            return result, consistency_plot(result, height=520), _side(result)

        def done(outcome: tuple[Consistency, figure, str]) -> None:
            result, plot, self._side.html = outcome
            if self._shown and self._shown[0] == tree:
                plot = _refilled(self._shown[2], plot)
            else:
                self._plot.show(plot)
            self._shown, self.sentence.html = (tree, result, plot), _sentence(result)

        self._follower.start(tree, work, done)

    def _choose(self, action: str, value: str) -> None:
        self._tree = value
        self.refresh(self.state.scene)

    def _hover(self, pointer: Pointer) -> str:
        if self._shown is None:
            return ""
        result, lines = self._shown[1], [f"x = {pointer.x:.3g}, y = {pointer.y:.3g}"]
        for judge in JUDGES:
            winners = result.winners(judge, pointer.x, pointer.y)
            pick = "the truth" if result.trees[0] in winners else f"<b>{plain(str(winners[0]))}</b>"
            lines.append(f"{_JUDGE_NAMES[judge]}: {pick}{' (tied)' * (len(winners) > 1)}")
        return "<br>".join([*lines, '<span class="ncm-note">Click to open these data.</span>'])

    def _click(self, pointer: Pointer) -> None:
        if self._shown is None:
            return
        truth = self._shown[1].truth_at(float(f"{pointer.x:.3g}"), float(f"{pointer.y:.3g}"))
        credit = f"The frequencies expected in {_LOCI:,} loci from {truth}"
        data = DataSet(expected_gene_trees(truth, loci=_LOCI), "Expected frequencies", credit)
        load_simulated(self.state, data, truth, truth)
        self.state.update(view="compare")


def _refilled(shown: Any, fresh: Any) -> figure:
    """Replacing a figure's data repaints far sooner than replacing the figure."""
    for old, new in zip(shown.renderers, fresh.renderers, strict=True):
        old.data_source.data = dict(new.data_source.data)
    for old, new in zip(shown.legend.items, fresh.legend.items, strict=True):
        old.label = new.label
    return shown


def _sentence(result: Consistency) -> str:
    tau = tau_text(result.tau)
    wrong = [CRITERION_NAMES[name] for name in ("ncm", "mdc") if (result.map.lead(name) < 0).any()]
    if not wrong:
        return (
            f"With infinitely many loci and τ = {tau}, both criteria find this tree all over the "
            "map. That does not make them consistent: try a less balanced tree."
        )
    verb = "pick" if len(wrong) > 1 else "picks"
    return (
        f"With infinitely many loci and τ = {tau}, {' and '.join(wrong)} still {verb} a wrong tree "
        "where the map is marked, so no amount of data would help there. Drag τ to move NCM's zone."
    )


def _side(result: Consistency) -> str:
    truth, labels = result.trees[0], dict(zip(result.edges, "xy", strict=True))
    rows = (
        (_JUDGE_NAMES[judge], "never" if border is None else f"{border:.4f}")
        for judge, border in result.borders.items()
    )
    others = " Other inner edges keep their length, or have 1." * (len(truth.species) > 4)
    return (
        draw_network(truth, width=220, height=170, highlight=result.edges, labels=labels)
        + table(("Where x = y", "wrong below"), rows)
        + f'<div class="ncm-note">Lengths are in coalescent units.{others} Point at the map to see '
        "which tree wins, and click to open those data.</div>"
    )
