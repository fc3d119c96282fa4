"""Loading gene trees: examples, uploads and pasted text, and the choices in reading them."""

from dataclasses import replace
from itertools import count
from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.data.choices import changed
from ncmviz.app.panels.data.controls import controls, map_editor, map_question, question
from ncmviz.app.panels.data.networks import NetworkCard
from ncmviz.app.panels.data.reading import (
    MapPreview,
    Reading,
    Unpacked,
    network_for,
    read,
    unpack,
)
from ncmviz.app.panels.data.summary import summary
from ncmviz.app.saving.opening import open_files
from ncmviz.app.widgets.controls import button
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.upload import Upload, Uploads
from ncmviz.errors import InputError
from ncmviz.figures.glossary import term
from ncmviz.formats.gene_trees.errors import ChoiceNeededError, MapNeededError, TooManySpeciesError
from ncmviz.formats.gene_trees.inventory import Inventory
from ncmviz.formats.limits import UPLOADED
from ncmviz.inference.effort import MAX_LOCAL_SPECIES
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.state.examples import EXAMPLES, open_example
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State

_HINT = (
    "Or drop them here: gene trees in Newick, NEXUS or a table, a taxon map, or your species "
    f"tree or network. Compressed files work too, up to {UPLOADED.megabytes} MB unpacked."
)
_FIRST_RULE = "{species}_*"
_ADJUSTING = ("keep", "keep_all", "individuals")


class DataPanel(Panel):
    depends_on = ("data", "network")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._asked: tuple[ChoiceNeededError, Reading] | None = None
        """A reading that waits for the user's choice."""
        self._under_way: Reading | None = None
        self._typed_map: str | None = None
        self._draws = count()
        self._preview: MapPreview | None = None
        """A map or a rule that waits to be accepted."""
        self._counts = HtmlView(classes="ncm-data-summary")
        self._remarks = HtmlView(classes="ncm-remarks")
        self._summing = self.new_slot(self._counts, self._remarks)
        self._controls = self.view("ncm-column ncm-reading")
        self._map = self.view("ncm-map")
        self._networks = NetworkCard(state)
        self.actions = {
            "example": self._open_example,
            "read": self._change,
            "load": lambda _: self._read(self._reading),
            "abandon": lambda _: self._abandon(state.scene),
            "typed": self._type_map,
            "apply": self._apply_typed_map,
            "preview": self._preview_rule,
            "map_file": self._preview_file,
            "accept": self._accept_preview,
        }
        examples = self.view("ncm-row ncm-examples")
        examples.show(
            "Examples ",
            [
                button(title.split(":")[0].split(" (")[0], "example", name, hint=title)
                for name, title in EXAMPLES.items()
            ],
        )
        self.body.children = (
            Upload(
                "Choose files…",
                lambda uploads: open_files(state, self.job, uploads),
                hint=_HINT,
                roomy=True,
            ),
            examples,
            self._networks,
            self._counts,
            self._controls,
            self._map,
            self._remarks,
            JobBar(self._summing.job),
        )
        state.watch(["data"], self._abandon)
        self.job.observe(self._settle, "running")
        state.uploads.collect(self._open)

    def refresh(self, scene: Scene) -> None:
        def show(parts: tuple[Markup, Markup]) -> None:
            self._counts.html, self._remarks.html = parts

        data = scene.data
        key = "data summary", data.genes, data.credit
        self._summing.run(key, lambda _: summary(data), show, label="Counting")
        self._networks.draw()
        self._draw()

    @property
    def _reading(self) -> Reading:
        """What the controls show and act on. Quick changes add up before the first has loaded."""
        settled, latest = (
            self._asked[1] if self._asked else Reading.of(self.state.scene.data),
            self._under_way,
        )
        return (
            latest if latest and self.job.running and latest.source is settled.source else settled
        )

    def _open_example(self, name: str) -> None:
        self._abandon(self.state.scene)
        open_example(self.state, self.job, name)

    def _type_map(self, text: str) -> None:
        self._typed_map = text

    def _apply_typed_map(self, _: str) -> None:
        if self._typed_map is not None:
            self._change("map", self._typed_map)

    def _preview_rule(self, rule: str) -> None:
        reading = self._reading
        self._preview = MapPreview.of(reading, rule or reading.report.proposed_rule or _FIRST_RULE)
        self._draw()

    def _preview_file(self, name: str) -> None:
        reading = self._reading
        for file in reading.source.treeless if isinstance(reading.source, Inventory) else ():
            if file.name == name:
                self._preview = MapPreview.of(reading, file.text, name)
        self._draw()

    def _accept_preview(self, _: str) -> None:
        if self._preview:
            self._change("map", self._preview.text)

    def _change(self, action: str, value: str) -> None:
        try:
            wish = changed(self._reading, action, value)
        except InputError:
            self._draw()
            raise
        asked = self._asked[0] if self._asked else None
        if isinstance(asked, TooManySpeciesError) and action in _ADJUSTING:
            self._asked = asked, wish
            self._draw()
        else:
            self._read(wish)

    def _open(self, uploads: Uploads) -> None:
        current, self._under_way = self._reading, None

        def opened(found: Unpacked) -> None:
            reading, self._preview = found.reading, found.preview
            if reading and found.is_one_tree:
                self._networks.offer(found.networks, lambda: self._read(reading))
                return
            if found.networks:
                self._networks.offer(found.networks)
            if reading:
                self._read(reading, brings_network=bool(found.networks))

        self.job.start(lambda progress: unpack(uploads, current, progress), opened, label="Opening")

    def _read(self, wish: Reading, *, brings_network: bool = False) -> None:
        state, scene = self.state, self.state.scene
        is_same = wish.source is Reading.of(scene.data).source
        preferred = self._networks.networks[:1]
        if is_same or (preferred and not brings_network and not self._asked):
            preferred.insert(0, scene.network)
        self._under_way = wish

        def work(progress: Progress) -> tuple[DataSet, Network]:
            data = read(wish, scene.data, part(progress, 0, 0.9))
            return data, network_for(data.genes, preferred, scene.network)

        def load(result: tuple[DataSet, Network]) -> None:
            data, network = result
            self._asked = self._under_way = self._preview = None
            species = data.genes.species
            self._networks.close_unless_about(species)
            if not is_same:
                state.load(data, network)
            elif species == scene.data.genes.species:
                state.reread(data, state.scene.network)
            elif set(species) <= set(scene.network.species):
                state.reread(data, network)
            else:
                state.reread(data, state.last_network_on(species) or network)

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
        reading = replace(wish, options=options, report=error.report)
        self._asked, self._preview = (error, reading), None
        if isinstance(error, MapNeededError):
            self._preview_rule("")

    def _settle(self, change: Any) -> None:
        """However a job ends, the controls then show what is loaded or asked."""
        if not change.new:
            self._draw()

    def _abandon(self, scene: Scene) -> None:
        self._asked = self._under_way = self._preview = None
        self.job.cancel()
        self._draw()

    def _draw(self) -> None:
        reading, loaded = self._reading, self.state.scene.data.label
        error = self._asked[0] if self._asked else None
        if error:
            self.sentence.show(
                "Reading ",
                tag("b", reading.label),
                f" needs a choice from you. Until then the scores are still those of {loaded}.",
            )
        else:
            self.sentence.show(
                ["Networks are judged against the ", term("gene trees"), " of ", tag("b", loaded)],
                ". Bring your own, or try an example.",
            )
        if self._preview:
            why = error.question if isinstance(error, MapNeededError) else ""
            content = map_question(self._preview, reading, why)
        else:
            content = question(error, reading) if error else controls(reading)
        is_asking = error or self._preview
        (self.body.add_class if is_asking else self.body.remove_class)("ncm-asking")
        # HTML that has not changed is not redrawn, so a field would keep a value that was refused.
        self._controls.show(content, tag("span", hidden=True, data_draw=next(self._draws)))
        editor = map_editor(reading) if reading.report.species_of and not self._preview else html()
        if editor != self._map.html:
            self._map.html, self._typed_map = editor, None
