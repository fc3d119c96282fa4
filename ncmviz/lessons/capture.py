"""The screen, written as a lesson's step."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ncmviz.errors import InputError
from ncmviz.lessons.fields import LONGEST_FILE
from ncmviz.phylo.trees import newick
from ncmviz.state.scene import Scene
from ncmviz.state.view_options import VIEW_OPTIONS
from ncmviz.state.workspace import shortened, workspace_of


def step_text(scene: Scene) -> str:
    """TOML that sets all that the scene shows, whatever step comes before. Call it in a job."""
    tree, plain = scene.gene_tree, Scene(scene.network)
    fields = {
        "network": str(scene.network),
        "view": scene.view,
        **{
            name: getattr(scene, name)
            for name in ("tau", "prior_mean", "reticulations")
            if getattr(scene, name) != getattr(plain, name)
        },
        "gene_tree": tree in scene.genes.topologies and newick(scene.open_gene_tree),
        "second": scene.second and str(scene.second),
        "infer": scene.inference is not None,
        "hide": sorted(scene.hidden),
    }
    tables: dict[str, dict[str, Any]] = {
        "pins": {name: str(network) for name, network in scene.comparable_pins},
        "individuals": {s: n for s, n in scene.individuals if s in scene.network.species},
        "view_options": {
            key: scene.option(key) for key in scene.view_options if key in VIEW_OPTIONS
        },
    }
    lines = ["[[step]]", *_data_lines(scene)]
    lines += (f"{key} = {_toml(v)}" for key, v in fields.items() if v or type(v) is int)
    for key, table in tables.items():
        lines += (f"{key}.{_toml(name)} = {_toml(value)}" for name, value in table.items())
    text = "\n".join([*lines, 'text = "Say here what the student should notice."', ""])
    if len(text) > LONGEST_FILE:
        raise InputError(
            f"These gene trees take more than the {LONGEST_FILE:,} characters that a lesson may "
            "have. Keep fewer species or loci."
        )
    return text


def _data_lines(scene: Scene) -> Iterator[str]:
    if not scene.data.renames and (example := shortened(workspace_of(scene)).example):
        yield f"data.example = {_toml(example)}"
        return
    genes, individuals = scene.data.genes, defaultdict(list)
    yield 'data.trees = """'
    for tree, weight in zip(genes.topologies, genes.weights, strict=True):
        yield _toml(f"[&W {weight:.15g}] {newick(tree)}")[1:-1]
    yield '"""'
    for individual, species in sorted(genes.species_of.items()):
        individuals[species].append(individual)
    if any(names != [species] for species, names in individuals.items()):
        yield from (f"data.species.{_toml(s)} = {_toml(names)}" for s, names in individuals.items())
    if label := scene.data.label.strip()[:100]:
        yield f"data.label = {_toml(label)}"


def _toml(value: Any) -> str:
    """Texts, finite numbers, flags and their lists are written in TOML as they are in JSON."""
    return json.dumps(value, ensure_ascii=False)
