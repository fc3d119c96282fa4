"""Is NCM consistent? The map of wrong trees with infinite data, moving with τ."""

from ncmviz.app.panels.pages import page_switch
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.panels.simulated import load_simulated
from ncmviz.app.widgets.controls import note, select, table
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.glossary import CRITERION_NAMES, term
from ncmviz.figures.plots.winner_map import ConsistencyFigure
from ncmviz.formats.networks import parse_network
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.limits.consistency import CATERPILLAR, JUDGES, Consistency, can_map, consistency

_TREES = (
    CATERPILLAR,
    "((A,B),(C,D));",
    "((((A,B),C),D),E);",
    "(((A,B),(C,D)),E);",
    "(((A,B),C),(D,E));",
)
_LOCI = 1000
_ANOMALY = "It differs from the species tree inside the anomaly zone."
_JUDGE_NAMES = CRITERION_NAMES | {"commonest": term("Commonest gene tree", _ANOMALY)}


class ConsistencyPanel(SettingsPanel):
    depends_on = ("network", "prior", "consistency.tree")
    key = "consistency"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._figure: ConsistencyFigure | None = None
        self.add_settings("tree")
        self._controls, self._side = self.view(), self.view("ncm-column")
        self._plot = Plot(
            description="Where each criterion picks the wrong tree",
            hover=self._hover,
            click=self._click,
        )
        self.results.children = (box(self._plot, self._side, classes="ncm-study-split"),)
        top = box(page_switch(self, "consistency"), self._controls, classes="ncm-row")
        self.body.children = (top, self.results)

    def refresh(self, scene: Scene) -> None:
        tree, asked = self.setting("tree"), self.was_asked()
        options = {text: text for text in (*_TREES, tree)}
        if can_map(scene.network):
            options.setdefault(str(scene.network), "the tree in the editor")
        self._controls.html = select("True tree", "tree", options.items(), tree)

        def compute(progress: Progress) -> tuple[Consistency, Markup, Markup]:
            result = self.state.results.fetch(
                ("consistency", tree), lambda: consistency(parse_network(tree), progress=progress)
            ).at(scene.tau, scene.prior_mean)
            return result, _sentence(result), _side(result)

        self.run(None, compute, self._show, label="Mapping", subject=tree, asked=asked)

    def _show(self, found: tuple[Consistency, Markup, Markup]) -> None:
        result, self.sentence.html, self._side.html = found
        if self._figure:
            self._figure.show(result)
        else:
            self._figure = ConsistencyFigure(result, height=380)
            self._plot.show(self._figure.figure)

    def _hover(self, pointer: Pointer) -> Content:
        if not self.result:
            return None
        result = self.result[0]
        lines: list[Content] = [f"x = {pointer.x:.3g}, y = {pointer.y:.3g}"]
        for judge in JUDGES:
            winners = result.winners(judge, pointer.x, pointer.y)
            pick = "the truth" if result.trees[0] in winners else tag("b", str(winners[0]))
            lines.append((_JUDGE_NAMES[judge], ": ", pick, " (tied)" * (len(winners) > 1)))
        return joined(tag("br"), [*lines, note("Click to open these data.", inline=True)])

    def _click(self, pointer: Pointer) -> None:
        if not self.result:
            return
        truth = self.result[0].truth_at(float(f"{pointer.x:.3g}"), float(f"{pointer.y:.3g}"))
        credit = f"The frequencies expected in {_LOCI:,} loci from {truth}"
        data = DataSet(
            expected_gene_trees(truth, loci=_LOCI), "Expected frequencies", credit, truth=truth
        )
        load_simulated(self.state, data, truth, truth)
        self.state.update(view="compare")


def _sentence(result: Consistency) -> Markup:
    wrong = [CRITERION_NAMES[name] for name in CRITERIA if (result.map.lead(name) < 0).any()]
    if not wrong:
        return html(
            "With unlimited loci, both criteria find this tree all over the map. That does not "
            "make them ", term("consistent"), ": try a caterpillar tree.",
        )  # fmt: skip
    both = len(wrong) > 1
    return html(
        joined(" and ", wrong), " are" if both else " is", " not ", term("consistent"),
        f": even with unlimited loci {'they pick' if both else 'it picks'} a wrong tree where the "
        "map is marked. Drag τ to move NCM's zone.",
    )  # fmt: skip


def _side(result: Consistency) -> Markup:
    truth, labels = result.trees[0], dict(zip(result.edges, "xy", strict=True))
    rows = (
        (_JUDGE_NAMES[judge], "never" if border is None else f"{border:.3g}")
        for judge, border in result.borders.items()
    )
    others = " Other inner edges keep their length, or have 1." * (len(truth.species) > 4)
    return html(
        draw_network(truth, width=220, height=170, highlight=result.edges, labels=labels),
        table(("Where x = y", "wrong below"), rows),
        note(
            "Lengths are in ",
            term("coalescent units"),
            f".{others} Point at the map to see which tree wins, and click to open those data.",
        ),
    )
