"""A workspace: all that the app shows, as one JSON file. docs/keeping.md defines the format.

Stored work must open for ever. Any change to what a field means, and any new field, takes a new
version, with the reader of the old one kept and a sample of each in tests/data.
"""

from __future__ import annotations

import json
import math
import os
import re
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from ncmviz.errors import InputError
from ncmviz.formats.limits import ON_DISK, UPLOADED, Limits
from ncmviz.formats.networks import parse_network
from ncmviz.formats.schema import Field, load_json
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.workspace.genes import (
    GENE_KEYS,
    genes_from_json,
    genes_to_json,
    parse_topology,
)
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import MAX_RETICULATIONS, Network
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, silent

FORMAT, VERSION = "ncmviz workspace", 1
EXAMPLE_NAMES = ("I", "II", "III", "IV", "figure_7", "mosquitoes", "yeasts")
"""The data that a workspace may name instead of holding. What each name means never changes."""
MAX_PINS = 1000

_KEYS = ("network", "tau", "reticulations", "pins", "lesson", "data")
_VIEW_KEYS = ("view", "gene_tree", "rival", "individuals")
_MAX_SAMPLED = 32
_INFINITY = "infinity"
_LONGEST_LABEL, _LONGEST_CREDIT = 1000, 5000
_OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')


@dataclass(frozen=True, eq=False)
class Workspace:
    """A problem and how it is being looked at. It has either `genes` or an `example`."""

    network: Network
    genes: GeneTrees | None = None
    _: KW_ONLY
    example: str | None = None
    """The name of built-in data, which brings its own label and credit."""
    label: str = "Your gene trees"
    credit: str = ""
    tau: float = math.inf
    pins: tuple[tuple[str, Network], ...] = ()
    """Networks kept for comparison, each with its name."""
    reticulations: int = 1
    """Candidates have at most this many."""
    view: str = "compare"
    gene_tree: Tree | None = None
    """The gene tree whose histories are open."""
    second: Network | None = None
    """The network that the Direction tab compares with."""
    individuals: tuple[tuple[str, int], ...] = ()
    """How many the Direction tab samples from a species, where that is not 1."""
    lesson: dict[str, Any] | None = None
    """The steps of a lesson, as JSON that the lesson's reader checks."""

    def __post_init__(self) -> None:
        if (self.genes is None) == (self.example is None):
            raise InputError("A workspace needs either gene trees or the name of an example.")


def read_workspace(source: Workspace | str | os.PathLike[str]) -> Workspace:
    """A workspace from a file, which may be gzipped, or from JSON text.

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
    """Write a file that the app's Open… and `ncmviz FILE` take."""
    content = workspace_bytes(workspace)
    try:
        Path(path).expanduser().write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}.") from None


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
    top.allow_only("format", "version", *_KEYS, *_VIEW_KEYS)
    if top["lesson"].given and not isinstance(top["lesson"].value, dict):
        raise top["lesson"].refusal("an object in braces")
    return Workspace(
        network=top["network"].parsed(parse_network),
        tau=_tau(top["tau"].otherwise(_INFINITY)),
        pins=tuple(map(_pin, top["pins"].otherwise([]).items(most=MAX_PINS))),
        reticulations=top["reticulations"].otherwise(1).whole(least=0, most=MAX_RETICULATIONS),
        view=top["view"].otherwise("compare").text(),
        gene_tree=top["gene_tree"].parsed(parse_topology) if top["gene_tree"].given else None,
        second=top["rival"].parsed(parse_network) if top["rival"].given else None,
        individuals=tuple(
            (species, count.whole(least=0, most=_MAX_SAMPLED))
            for species, count in top["individuals"].otherwise({}).members()
        ),
        lesson=top["lesson"].value,
        **_data(top["data"], limits, progress),
    )


def workspace_bytes(workspace: Workspace, *, progress: Progress = silent) -> bytes:
    """The content of a workspace file: a line for each field, with the bulk at the end."""
    stored = settings_to_json(workspace) | {"data": data_to_json(workspace, progress)}
    # A file's name, and so a locus's, need not be Unicode.
    return (_laid_out(stored, "") + "\n").encode(errors="replace")


def settings_to_json(workspace: Workspace) -> dict[str, Any]:
    """Every field but the data."""
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "network": str(workspace.network),
        "tau": _INFINITY if math.isinf(workspace.tau) else float(workspace.tau),
        "reticulations": int(workspace.reticulations),
        "pins": [{"name": name, "network": str(network)} for name, network in workspace.pins],
        "view": workspace.view,
        "gene_tree": workspace.gene_tree and newick(workspace.gene_tree),
        "rival": workspace.second and str(workspace.second),
        "individuals": dict(workspace.individuals),
        "lesson": workspace.lesson,
    }
    return {key: value for key, value in stored.items() if value not in (None, [], {})}


def data_to_json(workspace: Workspace, progress: Progress = silent) -> dict[str, Any]:
    if workspace.genes is None:
        return {"example": workspace.example}
    about = {
        "label": workspace.label[:_LONGEST_LABEL],
        "credit": workspace.credit[:_LONGEST_CREDIT],
    }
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


def _tau(field: Field) -> float:
    if field.value == _INFINITY:
        return math.inf
    if isinstance(field.value, str):
        raise field.refusal(f'a number above 0, or "{_INFINITY}"')
    return field.positive(most=math.nextafter(math.inf, 0))


def _pin(field: Field) -> tuple[str, Network]:
    field.allow_only("name", "network")
    return field["name"].text(), field["network"].parsed(parse_network)


def _data(data: Field, limits: Limits, progress: Progress) -> dict[str, Any]:
    if data["example"].given:
        data.allow_only("example")
        if data["example"].value not in EXAMPLE_NAMES:
            raise data["example"].refusal(f"one of {', '.join(EXAMPLE_NAMES)}")
        return {"example": data["example"].value}
    data.allow_only("example", "label", "credit", *GENE_KEYS)
    return {
        "label": data["label"].otherwise(Workspace.label).text(most=_LONGEST_LABEL),
        "credit": data["credit"].otherwise("").text(most=_LONGEST_CREDIT),
        "genes": genes_from_json(data, limits, progress),
    }


def _laid_out(value: Any, indent: str, key: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = (f"{_laid_out(k, '')}: {_laid_out(v, inner, k)}" for k, v in value.items())
    elif isinstance(value, list) and value and key in ("pins", "notes", "trees", "steps"):
        lines = (_laid_out(item, inner) for item in value)
    else:
        return json.dumps(value, ensure_ascii=False)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
