"""Loading gene trees: examples, uploads and pasted text, and the choices in reading them."""

from dataclasses import replace
from itertools import count
from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.data.controls import changed, controls, map_editor, question
from ncmviz.app.panels.data.networks import NetworkCard
from ncmviz.app.panels.data.reading import Found, Reading, network_for, read, unpack
from ncmviz.app.panels.data.summary import summary
from ncmviz.app.saving.opening import open_files
from ncmviz.app.widgets.html_view import HtmlView, button
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.upload import Upload, Uploads
from ncmviz.errors import InputError
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.formats.gene_trees.errors import ChoiceNeededError, TooManySpeciesError
from ncmviz.formats.limits import UPLOADED
from ncmviz.inference.effort import MAX_LOCAL_SPECIES
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import looks_unrooted
from ncmviz.progress import Progress, part
from ncmviz.state.examples import EXAMPLES, open_example
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State

_HINT = (
    "Or drop them here: Newick, NEXUS, the output of RAxML, IQ-TREE, MrBayes, BEAST, ms or "
    f"SNaQ, or a taxon map. Zip and gzip work too, up to {UPLOADED.megabytes} MB unpacked."
)
_ADJUSTING = ("keep", "keep_all", "individuals")


class DataPanel(Panel):
    depends_on = ("data",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._readings: dict[DataSet, Reading] = {}
        """How each data set from the latest source was read, so that undo restores the controls."""
        self._asked: tuple[ChoiceNeededError, Reading] | None = None
        """A reading that waits for the user's choice."""
        self._under_way: Reading | None = None
        self._typed_map: str | None = None
        self._draws = count()
        self._summing = state.new_job()
        self._counts = HtmlView(classes="ncm-data-summary")
        self._remarks = HtmlView(classes="ncm-remarks")
        self._controls = HtmlView(on_action=self._act, classes="ncm-column ncm-reading")
        self._map = HtmlView(on_action=self._act, classes="ncm-map")
        self._networks = NetworkCard(state)
        examples = "".join(
            button(title.split(":")[0].split(" (")[0], "example", name, hint=title)
            for name, title in EXAMPLES.items()
        )
        self.body.children = (
            Upload(
                "Choose files…",
                lambda uploads: open_files(state, self.job, uploads),
                hint=_HINT,
                roomy=True,
            ),
            HtmlView(f"Examples {examples}", on_action=self._act, classes="ncm-row ncm-examples"),
            self._networks,
            self._counts,
            self._controls,
            self._map,
            self._remarks,
            JobBar(self._summing),
        )
        state.watch(["data"], self._abandon)
        self.job.observe(self._settle, "running")
        state.uploads.collect(self._open)

    def refresh(self, scene: Scene) -> None:
        def show(parts: tuple[str, str]) -> None:
            self._counts.html, self._remarks.html = parts

        self._summing.start(lambda _: summary(scene.data), show, label="Counting")
        self._draw()

    @property
    def _loaded(self) -> Reading:
        data = self.state.scene.data
        return self._readings.get(data) or Reading.of(data)

    @property
    def _reading(self) -> Reading:
        """What the controls show and act on. Quick changes add up before the first has loaded."""
        settled, latest = self._asked[1] if self._asked else self._loaded, self._under_way
        return (
            latest if latest and self.job.running and latest.source is settled.source else settled
        )

    def _act(self, action: str, value: str) -> None:
        if action == "example":
            self._abandon(self.state.scene)
            open_example(self.state, self.job, value)
        elif action == "abandon":
            self._abandon(self.state.scene)
        elif action == "typed":
            self._typed_map = value
        elif action != "apply":
            self._change(action, value)
        elif self._typed_map is not None:
            self._change("map", self._typed_map)

    def _change(self, action: str, value: str) -> None:
        try:
            wish = changed(self._reading, action, value)
        except InputError as error:
            self.job.problem = str(error)
            self._draw()
            return
        asked = self._asked[0] if self._asked else None
        if isinstance(asked, TooManySpeciesError) and action in _ADJUSTING:
            self._asked = asked, wish
            self._draw()
        else:
            self._read(wish, [])

    def _open(self, uploads: Uploads) -> None:
        current, self._under_way = self._reading, None

        def opened(result: tuple[Reading | None, list[Found]]) -> None:
            reading, found = result
            if found:
                self._networks.offer(found)
            if reading:
                self._read(reading, found)

        self.job.start(lambda progress: unpack(uploads, current, progress), opened, label="Opening")

    def _read(self, wish: Reading, found: list[Found]) -> None:
        scene = self.state.scene
        offered = self._networks.networks
        preferred = [network for network in offered[:1] if not looks_unrooted(network)]
        if wish.source is self._loaded.source or (offered and not found):
            preferred.insert(0, scene.network)
        self._under_way = wish

        def work(progress: Progress) -> tuple[DataSet, Network]:
            data = read(wish, part(progress, 0, 0.9))
            return data, network_for(data.genes, preferred, scene.network)

        def load(result: tuple[DataSet, Network]) -> None:
            data, network = result
            self._asked = self._under_way = None
            # Only the latest files are kept, since they may be large.
            self._readings = {d: r for d, r in self._readings.items() if r.source is wish.source}
            self._readings[data] = replace(wish, report=data.genes.report)
            self._networks.close_unless_about(data.genes.species)
            self.state.load(data, network)

        def fail(error: InputError) -> None:
            self._under_way = None
            if isinstance(error, ChoiceNeededError):
                self._ask(error, wish)
            else:
                self.job.problem = str(error)

        self.job.start(work, load, label="Reading", failed=fail)

    def _ask(self, error: ChoiceNeededError, wish: Reading) -> None:
        options = wish.options
        species = set(error.report.species_of.values())
        if (
            isinstance(error, TooManySpeciesError)
            and options.keep is None
            and len(species) > MAX_LOCAL_SPECIES
        ):
            options = replace(options, keep=[])
        self._asked = error, replace(wish, options=options, report=error.report)

    def _settle(self, change: Any) -> None:
        """However a job ends, the controls then show what is loaded or asked."""
        if not change.new:
            self._draw()

    def _abandon(self, scene: Scene) -> None:
        self._asked = self._under_way = None
        self.job.cancel()
        self._draw()

    def _draw(self) -> None:
        reading, loaded = self._reading, plain(self.state.scene.data.label)
        if self._asked:
            self.sentence.html = (
                f"<b>{plain(reading.label)}</b> needs a choice from you. Until then the scores "
                f"are still those of {loaded}."
            )
            html = question(self._asked[0], reading)
        else:
            self.sentence.html = (
                f"Networks are judged against the {term('gene trees')} of <b>{loaded}</b>. "
                "Bring your own, or try an example."
            )
            html = controls(reading)
        (self.body.add_class if self._asked else self.body.remove_class)("ncm-asking")
        # The number makes the page redraw a control whose new value was refused.
        self._controls.html = f"{html}<!--{next(self._draws)}-->"
        editor = map_editor(reading) if reading.report.species_of else ""
        if editor != self._map.html:
            self._map.html, self._typed_map = editor, None
