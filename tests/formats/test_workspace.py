import copy
import json
import math
import random
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncmviz.coalescent.prior import MAX_PRIOR_MEAN, MIN_PRIOR_MEAN
from ncmviz.coalescent.scores import log_likelihood
from ncmviz.errors import InputError
from ncmviz.formats.limits import Limits
from ncmviz.formats.workspace.file import (
    EXAMPLE_NAMES,
    Workspace,
    parse_workspace,
    read_workspace,
    workspace_bytes,
    write_workspace,
)
from ncmviz.formats.workspace.link import read_link
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import join, newick
from ncmviz.state.examples import example, example_data
from ncmviz.state.scene import Scene
from ncmviz.state.workspace import scene_of, shortened, workspace_of
from tests.support.generated import random_network, random_tree
from tests.support.hostile import hostile_workspace

DATA = Path(__file__).parents[1] / "data"
SAMPLE = json.loads((DATA / "workspace_v1.json").read_text(encoding="utf-8"))


def changed(**fields):
    return json.dumps(SAMPLE | fields)


def with_data(**fields):
    return changed(data=SAMPLE["data"] | fields)


def by_locus(genes):
    loci = genes.by_locus
    entries = zip(loci.locus, loci.topology, loci.weight, strict=True)
    return {(loci.names[locus], genes.topologies[tree]): share for locus, tree, share in entries}


# Never edit the samples or this test: they stand for the files and links that people hold.
@pytest.mark.parametrize(
    "opened",
    [
        lambda: read_workspace(DATA / "workspace_v1.json"),
        lambda: read_link((DATA / "link_v1.txt").read_text()),
    ],
    ids=["file", "link"],
)
def test_version_1_still_opens(opened):
    scene = scene_of(opened())
    genes = scene.data.genes
    assert str(scene.network) == "((A:2,((B:1,C:1):1)#H1:0::0.3):1,(#H1:0::0.7,'D d':2):1);"
    assert (scene.tau, scene.reticulations, scene.view) == (0.75, 2, "histories")
    assert [(p.name, str(p.network)) for p in scene.pins] == [("The tree", "((A,(B,C)),'D d');")]
    assert scene.gene_tree == genes.topologies[1] == ((("B", "C"), "D d"), ("a1", "a2"))
    assert scene.data.label == "Sample of version 1"
    assert scene.data.credit == "Made up, to use every field."
    assert genes.species_of == {"B": "B", "C": "C", "D d": "D d", "a1": "A", "a2": "A"}
    assert genes.weights.tolist() == [2.25, 3, 0.75]
    assert list(genes.by_locus.names) == ["adh", "cox1", "ef1α", "pooled", "heavy"]
    assert by_locus(genes)["pooled", (("B", "a1"), "C", "D d")] == 0.75
    assert "Rooted on O" in genes.summary()


def test_version_1_keeps_what_the_direction_tab_compares():
    scene = scene_of(parse_workspace(changed(rival="((A,B),(C,'D d'));", individuals={"B": 2})))
    again = scene_of(parse_workspace(workspace_bytes(workspace_of(scene)).decode()))
    assert (str(again.second), again.individuals) == ("((A,B),(C,'D d'));", (("B", 2),))


# Nor these: links name the examples. Other data needs another name.
EXAMPLE_MARKS = {
    "I": (15, 1000, 452.62889825),
    "II": (945, 1000, 491.336801068),
    "III": (105, 1000, 544.110353547),
    "IV": (945, 1000, 520.603388409),
    "figure_7": (3, 3, 4.16614491702),
    "mosquitoes": (374, 228, 10939.3633215),
    "yeasts": (17, 106, 3534.43596897),
}


@pytest.mark.parametrize("name", sorted({*EXAMPLE_NAMES, *EXAMPLE_MARKS}))
def test_an_example_keeps_its_meaning(name):
    genes = scene_of(parse_workspace(changed(data={"example": name}))).data.genes
    marks = np.array([zlib.crc32(newick(tree).encode()) / 2**32 for tree in genes.topologies])
    if loci := genes.by_locus:
        checksum = (marks[loci.topology] * loci.weight) @ (loci.locus + 1)
    else:
        checksum = marks @ genes.weights
    assert (len(marks), genes.loci, checksum) == pytest.approx(EXAMPLE_MARKS[name], rel=1e-10)

    made = example(name)
    saved = parse_workspace(workspace_bytes(workspace_of(Scene(made.network, made.data))).decode())
    assert saved.genes.topologies == genes.topologies
    assert shortened(saved).example == name


def test_changed_example_data_is_held_rather_than_named():
    data = example_data("I")
    for genes in (
        data.genes.rename_species("A", "Z"),
        replace(data.genes, weights=data.genes.weights[::-1]),
    ):
        scene = Scene(Network.from_tree(("B", "C")), replace(data, genes=genes))
        assert shortened(workspace_of(scene)).genes is genes


@pytest.mark.parametrize("seed", range(10))
def test_write_then_read_gives_the_same_work(seed, tmp_path):
    rng = random.Random(seed)
    species_of = {name: name[0].upper() for name in ("a1", "a2", "b", "C", "d")}
    trees = [random_tree(rng, rng.sample(sorted(species_of), 4), polytomies=0.3) for _ in range(9)]
    genes = GeneTrees.from_frequencies({t: rng.random() for t in trees}, species_of=species_of)
    network = random_network(rng, "ABCD", seed % 4)
    before = Workspace(network, genes, tau=rng.choice([math.inf, rng.random()]), reticulations=0)
    write_workspace(before, tmp_path / "work.json")
    after = read_workspace(tmp_path / "work.json")
    assert (str(after.network), after.tau, after.reticulations) == (str(network), before.tau, 0)
    assert after.genes.species_of == genes.species_of and after.genes.by_locus is None
    assert log_likelihood(network, after.genes) == log_likelihood(network, genes)


@pytest.mark.parametrize("mean", [MIN_PRIOR_MEAN, MAX_PRIOR_MEAN])
def test_every_prior_mean_can_be_saved(mean):
    work = Workspace("((A,B),C);", example="I", prior_mean=mean)
    assert parse_workspace(workspace_bytes(work).decode()).prior_mean == mean


def test_loci_and_hostile_names_come_back():
    pooled = Workspace(Network.from_tree(("ara", "col")), example_data("mosquitoes").genes)
    for before in (hostile_workspace(lesson={"steps": [{"text": "γ"}]}), pooled):
        after = parse_workspace(workspace_bytes(before).decode())
        assert by_locus(after.genes) == by_locus(before.genes)
        for field in ("network", "label", "credit", "pins", "lesson"):
            assert getattr(after, field) == getattr(before, field)


@given(st.lists(st.text(min_size=1, max_size=6), min_size=3, max_size=3, unique=True))
def test_any_printable_names_come_back(names):
    if all(name.isprintable() for name in names):
        tree = join([join(names[:2]), names[2]])
        before = Workspace(Network.from_tree(tree), GeneTrees.from_frequencies({tree: 1}))
        after = parse_workspace(workspace_bytes(before).decode())
        assert (after.network, after.genes.topologies) == (before.network, (tree,))


def test_what_is_not_to_be_had_falls_back():
    text = changed(view="os.system", gene_tree="(X,Y);", reticulations=9)
    scene = scene_of(parse_workspace(text))
    assert (scene.view, scene.gene_tree, scene.reticulations) == ("compare", None, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (changed(version=3, novelty=1), "version 3, and this ncmviz reads up to version 2"),
        (changed(version=True), "version must be a whole number"),
        ('{"cells": []}', "not an ncmviz workspace"),
        (changed()[:-9], "not well-formed JSON"),
        ("[" * 100_000, "not well-formed JSON"),
        (changed(netwrok=""), "Did you mean 'network'"),
        (changed(network=None), "network must be a text .* and is missing"),
        (changed(network="((A,B),C"), "network cannot be read"),
        (changed(tau=0), "tau must be a number above 0"),
        (changed(tau=math.nan), "tau must be a number above 0"),
        (changed(tau=10**400), "tau must be a number above 0"),
        (changed(tau="1"), 'or "infinity"'),
        (changed(pins=[{"name": "\ud800", "network": "(A,B);"}]), r"pins\[0\].name must be"),
        (changed(pins=SAMPLE["pins"] * 1001), "at most 1,000 entries"),
        (changed(individuals={"A": 99}), "individuals.A must be a whole number from 0 to 32"),
        (changed(prior_mean=0), "prior_mean must be a number from 0.001 to 1000"),
        (changed(prior_mean="fit"), "prior_mean must be a number"),
        (changed(view_options={"a.b": [1]}), "view_options.a.b must be a text, a number"),
        (changed(view_options={"a.b": math.nan}), "view_options.a.b must be a text, a number"),
        (changed(view_options=dict.fromkeys(map(str, range(201)), 1)), "at most 200 entries"),
        (changed(inference={"reticulations": 9}), "inference.reticulations must be"),
        (with_data(truth="((A,B"), "data.truth cannot be read"),
        (changed(lesson=[]), "lesson must be an object"),
        (changed(data={"example": "../I"}), "data.example must be one of I, II"),
        (with_data(example="I"), "There is no 'label' in data"),
        (with_data(trees=[]), "one tree or more"),
        (with_data(trees=["(A,B);", "(B,A);"]), r"trees\[1\] must be unlike"),
        (with_data(trees=["(A,A);"]), "'A' appears twice"),
        (with_data(trees=["((A)#H1,(#H1,B));"]), "no reticulation"),
        (with_data(loci=[0, 1, 3, 0, 0]), r"loci\[2\] must be a tree from 0 to 2"),
        (with_data(loci=[0, 1, {"2": -1}, 0, 0]), "above 0"),
        (with_data(loci=[0] * 5), "no locus has tree 1"),
        (with_data(locus_names=["one"]), "a list of 5, one for each locus"),
        (with_data(weights=[1, 1, 1]), "left out when the loci are listed"),
        (with_data(loci=None, weights=[1]), "one for each tree"),
        (with_data(map={"A": ["a1"], "B": ["a1"]}), "to two species"),
        (with_data(map={"A": ["a3"]}), "There is no 'a3'"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_workspace(text)


def test_no_field_is_opened_as_a_path(tmp_path):
    path = tmp_path / "tree.nwk"
    path.write_text("((A,B),C);")
    pins = [{"name": "", "network": str(path)}]
    for text in (
        str(DATA / "workspace_v1.json"),
        changed(network=str(path)),
        changed(gene_tree=str(path)),
        changed(pins=pins),
        changed(data={"trees": [str(path)]}),
    ):
        with pytest.raises(InputError):
            parse_workspace(text)


def test_limits_are_checked_before_the_work():
    small = Limits(megabytes=1, trees=20, leaves=100)
    parse_workspace(changed(), limits=small)
    for text, message in [
        (changed(view="x" * 1_000_000), "at most 1 MB"),
        (changed(lesson={"steps": [[]] * 50}), "too many entries"),
        (with_data(loci=[0, 1, 2] * 7), "at most 20 entries"),
        (with_data(trees=[f"({','.join(map(str, range(101)))});"]), "at most 100 leaves"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_workspace(text, limits=small)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.slow
def test_a_damaged_workspace_opens_or_is_refused():
    rng = random.Random(0)
    odd = [None, True, -1, 0, 2, 1e308, math.inf, 10**30, "", "A", "();", "('',B);", "\0", [], {}]
    odd += [[None], [[]], {"": ["B"]}, {"0": None}, {"example": []}]
    opened = 0
    for _ in range(1200):
        stored = copy.deepcopy(SAMPLE)
        holder, key = rng.choice(list(places(stored)))
        if isinstance(text := holder[key], str) and rng.random() < 0.6:
            at = rng.randrange(len(text))
            holder[key] = text[:at] + rng.choice(["", *"(),;:#'[ \n"]) + text[at + 1 :]
        else:
            holder[key] = rng.choice(odd)
        try:
            workspace = parse_workspace(json.dumps(stored))
        except InputError:
            continue
        opened += 1
        again = workspace_bytes(workspace_of(scene_of(workspace)))
        assert workspace_bytes(parse_workspace(again.decode())) == again
    assert 100 < opened < 1100


def test_files_that_cannot_be_used(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_workspace(tmp_path / "absent.json")
    with pytest.raises(InputError, match="one JSON file"):
        read_workspace(tmp_path)
    with pytest.raises(InputError, match="Cannot write"):
        write_workspace(parse_workspace(changed()), tmp_path / "absent" / "work.json")


def test_a_workspace_takes_text_and_refuses_what_could_not_be_read_back():
    workspace = Workspace("((A,B),C);", "((A,C),B);", pins=(("Other", "((B,C),A);"),))
    again = parse_workspace(workspace_bytes(workspace).decode())
    assert (again.network, again.pins) == (workspace.network, workspace.pins)
    for bad in ({"tau": -1}, {"tau": None}, {"reticulations": -1}, {"genes": None, "example": "V"}):
        with pytest.raises(InputError):
            replace(workspace, **bad)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path, link = tmp_path / "work.json", tmp_path / "link.json"
    path.write_text("old")
    link.symlink_to(path)
    workspace = Workspace("((A,B),C);", example="I")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr("os.fsync", full)
        write_workspace(workspace, link)
    assert path.read_text() == "old" and {*tmp_path.iterdir()} == {path, link}
    write_workspace(workspace, link)
    assert link.is_symlink() and read_workspace(path).example == "I"
