"""A workspace: all that the app shows, as one JSON file. docs/keeping.md defines the format.

Stored work must open for ever. Any change to what a field means, and any new field, takes a new
version, with the reader of the old one kept and a sample of each in tests/data.
"""

import json
import os
import re
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from ncmviz.errors import InputError, check_count, shown
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.limits import ON_DISK, UPLOADED, Limits
from ncmviz.formats.networks import parse_network, read_network
from ncmviz.formats.replace_file import replace_file
from ncmviz.formats.schema import Field, load_json
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.workspace.genes import GENE_KEYS, genes_from_json, genes_to_json
from ncmviz.formats.workspace.reading import options_from_json, options_to_json
from ncmviz.formats.workspace.searches import (
    MAX_SEARCHES,
    SearchRecord,
    search_from_json,
    search_to_json,
)
from ncmviz.formats.workspace.settings import (
    MAX_PINS,
    SETTING_KEYS,
    Pin,
    Settings,
    choices_from_json,
    choices_to_json,
    prior_mean_from_json,
    view_options_from_json,
)
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import MAX_RETICULATIONS, Network
from ncmviz.progress import Progress, silent

FORMAT, VERSION = "ncmviz workspace", 2
"""Version 2 only adds fields, so one reader serves both."""
EXAMPLE_NAMES = ("I", "II", "III", "IV", "figure_7", "mosquitoes", "yeasts")
"""The data that a workspace may name instead of holding. What each name means never changes."""

MAX_RENAMES = 50

_WORK_KEYS = (*SETTING_KEYS, "searches", "data")
_LONGEST_LABEL, _LONGEST_CREDIT = 1000, 5000
_OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')


@dataclass(frozen=True, eq=False, repr=False)
class Workspace(Settings):
    """A problem and how it is being looked at. It has either `genes` or an `example`.

    Args:
        network: The network in the editor, in any form that `read_network` takes.
        genes: The gene trees, in any form that `read_gene_trees` takes.
        tau: Where the prior on lengths is cut off.
        prior_mean: The mean of that prior before the cut.
        pins: Pairs of a name and a network that is kept for comparison.
        reticulations: The most that a candidate has.
        view: The key of the open view.
        view_options: The views' own small settings, by key.
        gene_tree: The gene tree whose histories are open.
        second: The network that the Direction tab compares with.
        individuals: Pairs of a species and how many the Direction tab samples from it.
        inference: What the Result tab was asked to infer.
        example: The name of built-in data, which brings its own label and credit.
        label: The data's name.
        credit: A sentence on where the data comes from.
        truth: The network that the gene trees were simulated from.
        reading: The options with which the gene trees were read.
        renames: The species that were renamed, as (old, new) in order. They apply to an
            `example`, and `genes` have had them already.
        searches: What searches of this data have found.
        lesson: The open lesson and the place in it, as JSON that the lesson's reader checks.
        before_lesson: The work that was open when the lesson began.

    >>> Workspace("((A,B),C);", "((A,B),C); ((A,C),B);", tau=2).network
    <Network ((A,B),C);>
    """

    genes: GeneTrees | None = None
    _: KW_ONLY
    example: str | None = None
    label: str = "Your gene trees"
    credit: str = ""
    truth: Network | None = None
    reading: ReadOptions | None = None
    renames: tuple[tuple[str, str], ...] = ()
    searches: tuple[SearchRecord, ...] = ()
    lesson: dict[str, Any] | None = None
    before_lesson: Workspace | None = None

    def __post_init__(self) -> None:
        # What is checked here could otherwise be written, and never read again.
        if (self.genes is None) == (self.example is None):
            raise InputError("A workspace needs either gene trees or the name of an example.")
        if self.example is not None:
            Field(self.example, "example").word(*EXAMPLE_NAMES)
        if not (isinstance(self.tau, Real) and self.tau > 0):
            raise InputError(f"τ must be a number above 0, or math.inf; not {self.tau!r}.")
        if not isinstance(self.prior_mean, Real):
            raise InputError(f"The prior's mean must be a number, not {shown(self.prior_mean)}.")
        check_count(self.reticulations, "reticulations", least=0, most=MAX_RETICULATIONS)
        check_count(len(self.pins), "The number of pins", least=0, most=MAX_PINS)
        check_count(len(self.renames), "The number of renames", least=0, most=MAX_RENAMES)
        read: dict[str, Any] = {
            "network": read_network(self.network),
            "second": None if self.second is None else read_network(self.second),
            "prior_mean": prior_mean_from_json(Field(float(self.prior_mean), "prior_mean")),
            "truth": None if self.truth is None else read_network(self.truth),
            "view_options": view_options_from_json(Field(self.view_options, "view_options")),
            "pins": tuple(Pin(name, read_network(network)) for name, network in self.pins),
        }
        if not isinstance(self.genes, GeneTrees | None):
            from ncmviz.formats.gene_trees.read import read_gene_trees

            read["genes"] = read_gene_trees(self.genes)
        vars(self).update(read)

    def __repr__(self) -> str:
        return f"<Workspace of {self.example or self.label}: {self.network}>"


def read_workspace(source: Workspace | str | os.PathLike[str]) -> Workspace:
    """A workspace from a file, which may be gzipped, or from JSON text.

    Args:
        source: A path, JSON text, or a workspace, which is returned as it is.

    Returns:
        The workspace, for `explore` or for its `network` and `genes`.

    >>> text = '''{"format": "ncmviz workspace", "version": 1, "network": "((A,B),C);",
    ...            "tau": 2, "data": {"trees": ["((A,B),C);", "((A,C),B);"], "loci": [0, 0, 1]}}'''
    >>> workspace = read_workspace(text)
    >>> workspace.tau, workspace.genes
    (2.0, <GeneTrees: 3 loci, 2 topologies, 3 species>)
    """
    if isinstance(source, Workspace):
        return source
    if isinstance(source, str) and not is_path(source, marks="{"):
        return parse_workspace(source, limits=ON_DISK)
    files = Files()
    files.add_path(source)
    if files.not_text:
        raise not_text_error(files.not_text[0])
    if len(files.texts) != 1:
        raise InputError("A workspace is one JSON file, not a folder or an archive. Name the file.")
    return parse_workspace(files.texts[0].text, limits=ON_DISK)


def write_workspace(workspace: Workspace, path: str | os.PathLike[str]) -> None:
    """Write a file that the app's Open… and `ncmviz FILE` take.

    Args:
        workspace: What to write.
        path: Where to. A file that is there is replaced only once the new one is complete.
    """
    replace_file(path, workspace_bytes(workspace))


def is_workspace(content: bytes) -> bool:
    """Whether a file, or its beginning, is meant as a workspace rather than as trees."""
    return bool(_OPENING.match(content))


def is_workspace_file(path: str) -> bool:
    # Only a regular file, since a peek into a pipe would eat the first trees.
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 (is_file raises)
        return False
    with Path(path).open("rb") as file:
        return is_workspace(file.read(1000))


def parse_workspace(
    text: str, *, limits: Limits = UPLOADED, progress: Progress = silent
) -> Workspace:
    """A workspace from JSON text. This never opens a file, so it is safe for a browser's input."""
    limits.check_bytes(len(text), "The workspace")
    return workspace_from_json(load_json(text, limits), limits=limits, progress=progress)


def workspace_from_json(
    stored: Any, *, limits: Limits = UPLOADED, progress: Progress = silent
) -> Workspace:
    top = Field(stored)
    _check_version(top)
    top.allow_only("format", "version", "lesson", "before_lesson", *_WORK_KEYS)
    if top["lesson"].given and not isinstance(top["lesson"].value, dict):
        raise top["lesson"].refusal("an object in braces")
    before = None
    if top["before_lesson"].given:
        top["before_lesson"].allow_only(*_WORK_KEYS)
        before = Workspace(**_work(top["before_lesson"], limits, progress))
    return Workspace(
        **_work(top, limits, progress), lesson=top["lesson"].value, before_lesson=before
    )


def workspace_bytes(workspace: Workspace, *, progress: Progress = silent) -> bytes:
    """The content of a workspace file: a line for each field, with the bulk at the end."""
    stored = settings_to_json(workspace) | bulk_to_json(workspace, progress)
    # A file's name, and so a locus's, need not be Unicode.
    return (_laid_out(stored, "") + "\n").encode(errors="replace")


def settings_to_json(workspace: Workspace) -> dict[str, Any]:
    """The fields that are small and change often."""
    lesson = {"lesson": workspace.lesson} if workspace.lesson else {}
    return {"format": FORMAT, "version": VERSION} | _small_fields(workspace) | lesson


def bulk_to_json(workspace: Workspace, progress: Progress = silent) -> dict[str, Any]:
    """The other fields, which hold gene trees."""
    stored = {"data": _data_to_json(workspace, progress)}
    if before := workspace.before_lesson:
        stored["before_lesson"] = _small_fields(before) | {"data": _data_to_json(before, progress)}
    return stored


def _small_fields(workspace: Workspace) -> dict[str, Any]:
    searches = list(map(search_to_json, workspace.searches[-MAX_SEARCHES:]))
    stored = choices_to_json(workspace) | {"searches": searches}
    return {key: value for key, value in stored.items() if value not in (None, [], {})}


def _data_to_json(workspace: Workspace, progress: Progress) -> dict[str, Any]:
    about: dict[str, Any] = {}
    if workspace.renames:
        about["renames"] = list(map(list, workspace.renames))
    if workspace.genes is None:
        return {"example": workspace.example} | about
    about |= {
        "label": workspace.label[:_LONGEST_LABEL],
        "credit": workspace.credit[:_LONGEST_CREDIT],
    }
    if workspace.truth:
        about["truth"] = str(workspace.truth)
    if workspace.reading:
        about["reading"] = options_to_json(workspace.reading)
    return about | genes_to_json(workspace.genes, progress)


def _check_version(top: Field) -> None:
    if not isinstance(top.value, dict) or top["format"].value != FORMAT:
        raise InputError(
            f'This is not an ncmviz workspace: it lacks "format": "{FORMAT}". '
            "Open a file that ncmviz saved, or gene trees in Newick or NEXUS."
        )
    version = top["version"].whole(least=1, most=1_000_000)
    if version > VERSION:
        raise InputError(
            f"This workspace has format version {version}, and this ncmviz reads up to version "
            f"{VERSION}. Update ncmviz to open it."
        )


def _work(top: Field, limits: Limits, progress: Progress) -> dict[str, Any]:
    searches = tuple(map(search_from_json, top["searches"].otherwise([]).items(most=MAX_SEARCHES)))
    settings = choices_from_json(top).settings
    return settings | {"searches": searches} | _data(top["data"], limits, progress)


def _data(data: Field, limits: Limits, progress: Progress) -> dict[str, Any]:
    renames = tuple(map(_rename, data["renames"].otherwise([]).items(most=MAX_RENAMES)))
    if data["example"].given:
        data.allow_only("example", "renames")
        return {"example": data["example"].word(*EXAMPLE_NAMES), "renames": renames}
    data.allow_only("example", "renames", "label", "credit", "truth", "reading", *GENE_KEYS)
    return {
        "label": data["label"].otherwise(Workspace.label).text(most=_LONGEST_LABEL),
        "credit": data["credit"].otherwise("").text(most=_LONGEST_CREDIT),
        "truth": data["truth"].parsed(parse_network) if data["truth"].given else None,
        "reading": options_from_json(data["reading"]) if data["reading"].given else None,
        "renames": renames,
        "genes": genes_from_json(data, limits, progress),
    }


def _rename(pair: Field) -> tuple[str, str]:
    if len(names := pair.texts(most=2)) != 2:
        raise pair.refusal("an old name and a new one")
    return names[0], names[1]


def _laid_out(value: Any, indent: str, key: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{_laid_out(k, '')}: {_laid_out(v, inner, k)}" for k, v in value.items())
    elif isinstance(value, list) and value and key in ("pins", "notes", "trees", "searches"):
        lines = (_laid_out(item, inner) for item in value)
    else:
        return json.dumps(value, ensure_ascii=False)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
