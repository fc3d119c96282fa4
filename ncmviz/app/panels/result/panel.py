"""The Result tab: one button, and then the sections of the report."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import anywidget

from ncmviz.analysis.infer import MAX_BOOTSTRAP, infer
from ncmviz.analysis.renaming import with_names
from ncmviz.analysis.result import Inference
from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.result.pages import PAGE, page_buttons, turn
from ncmviz.app.widgets.controls import button, field, menu, note, row, select
from ncmviz.app.widgets.es_module import es_module
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.errors import InputError, shown
from ncmviz.figures.glossary import term
from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.settings import InferOptions
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.report.document import report_page
from ncmviz.report.files import PAGE as REPORT
from ncmviz.report.files import report_files, zipped
from ncmviz.report.sections import SECTIONS, Subject, section
from ncmviz.state.scene import MAX_RETICULATIONS, Renames, Scene, name_after
from ncmviz.state.state import State
from ncmviz.state.view_options import Between
from ncmviz.studies.gene_flow.contenders import check_species
from ncmviz.text import counted

_SCALE = "result.to_scale"
_RULES = {
    "reticulations": Between(0, MAX_RETICULATIONS, 0),
    "bootstrap": Between(0, MAX_BOOTSTRAP, 0),
    "seed": Between(0, 2**32 - 1, 0),
    "block": Between(1, 10**9, 1),
}
_ARCHIVE = "report.zip"
_DOWNLOADS = {REPORT: "The report (HTML)", _ARCHIVE: "With figures and tables (ZIP)"}


@dataclass(frozen=True)
class _InferenceRun:
    problem: Hashable
    options: InferOptions
    result: Inference
    renames: Renames
    """Those that the data had when the run began."""


class FileDownload(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("download.js"))


class ResultPanel(Panel):
    """The scene's `inference` is the request. It is saved, and its result is computed again."""

    depends_on = ("genes", "inference", PAGE, _SCALE)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._options = self._requested = InferOptions()
        """What the controls show, and what was last asked for."""
        self._subject: Subject | None = None
        self.actions = {
            "turn": partial(turn, state),
            "set": self._set,
            "infer": self._ask,
            "edit": lambda text: state.update(network=parse_network(text)),
            "download": self._write,
        }
        self._pages, self._controls = self.view(), self.view("ncm-row")
        self._section, self._download = self.view(), FileDownload()
        self._writing = self.new_job()
        self.body.children = (self._section, JobBar(self._writing), self._download)
        self.widget.children = (self._pages, self._controls, *self.widget.children)
        self.job.observe(self._withdraw, "stopped")
        self.job.observe(lambda _: self._draw_waiting(), "running")

    def refresh(self, scene: Scene) -> None:
        self._subject, self._pages.html = None, page_buttons(self.state)
        self._controls.html = self.sentence.html = self._section.html = ""
        genes, problem, options = scene.genes, _problem(scene), scene.inference
        check_species(genes)
        if options is None:
            self.slot.clear()
            last = self.state.results.get(("last inference", problem))
            if last and self.slot.known((problem, last)):
                self.state.update(inference=last)
                return
        else:
            if options != self._requested:
                self._options = self._requested = options

            def work(progress: Progress) -> _InferenceRun:
                result = infer(genes, **options._asdict(), progress=progress)
                return _InferenceRun(problem, options, result, scene.data.renames)

            self.run((problem, options), work, self._show, label="Inferring", asked=True)
        self._draw_waiting()

    def release(self) -> None:
        self._subject = None

    def _show(self, run: _InferenceRun) -> None:
        self.state.results.put(("last inference", run.problem), run.options)
        scene, result = self.state.scene, run.result
        # While the view was hidden, the data may have changed.
        if scene.view != "result":
            return
        if run.renames != scene.data.renames:
            renames = (*run.renames[::-1], *scene.data.renames)
            names = {name: name_after(name, renames) for name in result.network.species}
            result = with_names(result, names, scene.genes)
        data, to_scale = scene.data, bool(scene.option(_SCALE))
        self._subject = Subject(result, data.label, data.credit, data.options, to_scale)
        page, self.sentence.html = str(scene.option(PAGE)), ""
        self._draw_controls()
        self._section.show(
            section(page, self._subject, offer=_edit_button),
            row(_scale_choice(to_scale)) if page == "answer" else None,
        )

    def _draw_waiting(self) -> None:
        """What stands in for a result that is not there, or not yet."""
        scene = self.state.scene
        if self._subject or scene.view != "result" or not self._pages.html:
            return
        self._draw_controls()
        self.sentence.show(None if self.job.running else _question(scene))
        self.sentence.remove_class("ncm-stale")
        self._section.show(_WAITING if self.job.running else _forecast(scene), _contents())

    def _draw_controls(self) -> None:
        options, subject = self._options, self._subject
        is_asked = options == self.state.scene.inference and (subject or self.job.running)
        counts = ((count, str(count)) for count in range(MAX_RETICULATIONS + 1))
        replicates = ((n, f"{n:,}") for n in sorted({0, 100, 1000, options.bootstrap}))
        self._controls.show(
            button("Infer", "infer", classes="" if is_asked else "ncm-primary"),
            select("Reticulations up to", "set:reticulations", counts, options.reticulations),
            select("Replicates", "set:bootstrap", replicates, options.bootstrap),
            field("Seed", "set:seed", options.seed),
            field("Loci in a block", "set:block", options.block or "", placeholder="auto")
            if options.block or self._requested.block
            else None,
            _uses(subject.result) if subject else None,
        )

    def _set(self, name: str, text: str) -> None:
        value = _RULES[name].read(text)
        if value is None and (name != "block" or text.strip()):
            raise InputError(f"The {name} must be {_RULES[name].rule}; not {shown(text)}.")
        self.job.problem = ""
        self._options = self._options._replace(**{name: value})  # type: ignore[arg-type]
        self._draw_controls()

    def _ask(self, _: str) -> None:
        self.state.update(inference=self._options)
        self.refresh(self.state.scene)

    def _withdraw(self, change: Any) -> None:
        """A cancelled run must not start again at the next visit, or after a reload."""
        if change.new:
            self.state.update(inference=None)

    def _write(self, name: str) -> None:
        if not (subject := self._subject):
            return

        def write(progress: Progress) -> bytes:
            if name == _ARCHIVE:
                return zipped(report_files(subject, progress))
            return report_page(subject).encode(errors="replace")

        send = partial(self._download.send, {"name": name})
        self._writing.start(write, lambda file: send([file]), label="Writing")


def _problem(scene: Scene) -> Hashable:
    """The gene trees, whatever their species are called now."""
    first = scene.unrenamed
    return first.data.genes, frozenset(first.network.species).intersection(first.data.genes.species)


def _uses(result: Inference) -> Markup:
    return tag(
        "span",
        button("Put in the editor", "edit", result.fit.identified),
        menu("Download", "download", _DOWNLOADS.items()),
        class_="ncm-row ncm-uses",
    )


def _edit_button(network: Network) -> Content:
    hint = "Put this network in the editor"
    return [" ", button("Edit", "edit", network.topology(), classes="ncm-quiet", hint=hint)]


def _scale_choice(to_scale: bool) -> Markup:
    return select("Edges", _SCALE, [(False, "not to scale"), (True, "to scale")], to_scale)


def _question(scene: Scene) -> Content:
    size = f"{counted(scene.genes.loci, 'locus', 'loci')} of {len(scene.genes.species)} species"
    rest = ", between whom, which way, how much, and how sure is that? "
    return ["Is there ", term("gene flow"), rest, tag("b", "Infer"), f" answers from these {size}."]


def _forecast(scene: Scene) -> Markup:
    left_out = len(scene.data.genes.species) - len(scene.genes.species)
    return note(
        "It searches for the likeliest networks, tests each reticulation and resamples the "
        "loci. That takes seconds for five species, and can take minutes for twelve.",
        f" It leaves out the {left_out} species that your network lacks." * bool(left_out),
    )


def _contents() -> Markup:
    entries = (
        tag("div", tag("dt", SECTIONS[key][0]), tag("dd", words))
        for key, words in _CONTENTS.items()
    )
    return tag(
        "div",
        tag("h3", "The result will have these pages"),
        tag("dl", entries),
        class_="ncm-contents",
    )


_CONTENTS = {
    "answer": "The network, and the share of genes that each flow carried.",
    "how_many": "A test of each reticulation, which holds even if lengths differ among loci.",
    "how_sure": "Bootstrap support for each flow, its direction and each clade.",
    "triplets": "The gene trees of each three species, as observed and as fitted.",
    "loci": "The probability that each locus came through a flow.",
    "criteria": "Whether these two criteria choose the same network.",
    "methods": "A paragraph for a paper, with its references.",
}
_WAITING = [
    tag("p", "Searching, testing and resampling…", class_="ncm-sentence"),
    note(
        "You can use the other tabs meanwhile. After a reload, the same result is computed again "
        "from the gene trees and the seed."
    ),
]
