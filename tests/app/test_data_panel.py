"""The Data panel, driven without a browser."""

import pytest

from ncmviz.formats.networks import parse_network
from ncmviz.phylo.trees import newick
from tests.app.headless import Screen, markup_of, on_loop, text_of
from tests.formats.test_pipelines import BALANCED, EF, EO, INPUTS, N
from tests.formats.test_reading_files import encoded

pytestmark = pytest.mark.slow


async def upload(screen, *names, **texts):
    files = {name: (INPUTS / name).read_bytes() for name in names} | encoded(texts)
    screen.state.update(view="data")
    screen.state.uploads.deliver(files)
    return await screen.settle()


async def opened(*names, **texts):
    return await upload(await Screen().open(), *names, **texts)


def trees(screen):
    genes = screen.state.scene.data.genes
    return dict(zip(map(newick, genes.topologies), genes.weights.tolist(), strict=True))


def words(screen):
    return text_of(screen.part("view-data"))


@on_loop
async def test_short_edges_have_a_control_only_where_there_are_lengths():
    screen = await opened("genes.nwk")
    assert "Collapse" not in words(screen)
    await upload(screen, "zero_edges.nwk")
    assert "Collapsed 10 inner edges" in words(screen)
    assert 'value="0.00001"' in markup_of(screen.part("reading"))
    await screen.click("read:collapse_length", "0")
    assert trees(screen) == {EF: 6, EO: 10}


@on_loop
async def test_questions_are_answered_in_place():
    screen = await opened("two_tree_columns.csv")
    await screen.click("read:column", "rooted")
    assert trees(screen) == {EF: 1, EO: 1}
    await upload(screen, "reversed_name.nwk")
    assert "'_R_fir' is never in a tree with 'fir'" in words(screen)
    assert "--" not in words(screen)
    await screen.click("read:similar_names", "merge")
    assert screen.state.scene.data.genes.species == ("ash", "elm", "fir", "oak")
    await upload(screen, genes=f"(((elm,fir),(elm,oak)),ash);{BALANCED}")
    await screen.click("read:paralogs", "skip")
    assert trees(screen) == {BALANCED: 1}


@on_loop
async def test_a_rule_is_previewed_before_it_is_used():
    screen = await opened("orthofinder_small.txt")
    assert "3 species: Abies_alba, Ulmus_glabra, Ulmus_minor" in words(screen)
    await screen.click("preview", "{species}_*")
    assert "2 species: Abies, Ulmus" in words(screen)
    await screen.click("preview", "")
    await screen.click("accept")
    assert screen.state.scene.network.species == ("Abies_alba", "Ulmus_glabra", "Ulmus_minor")


@on_loop
async def test_a_table_is_a_map_only_once_it_is_accepted():
    screen = await opened("genes.nwk")
    before = screen.state.scene.data
    await upload(screen, "alignment.phy")
    assert "alignment.phy is an alignment" in words(screen)
    await upload(screen, "traits.csv")
    assert screen.state.scene.data is before
    await upload(screen, "genes.nwk", **{"species.txt": "elm X\nfir X\noak Y\nash Z"})
    await screen.click("map_file", "species.txt")
    await screen.click("accept")
    assert screen.state.scene.network.species == ("X", "Y", "Z")


@on_loop
async def test_the_users_species_tree_is_rooted_and_pruned():
    screen = await opened("unrooted.nwk")
    await screen.click("read:outgroup", "out")
    await screen.change(network=N)
    await upload(screen, "astral_root.tre")
    assert "Pruned out from the network" in words(screen)
    await screen.click("use")
    assert (screen.state.scene.network, trees(screen)) == (parse_network(EF), {EF: 5})
    await screen.click("read:keep_outgroup")
    assert "out" in screen.state.scene.network.species


@on_loop
async def test_changing_ones_mind_loses_no_work():
    screen = await opened("genes.nwk")
    state = screen.state
    state.pin([parse_network(EO)])
    await screen.change(network=N, reticulations=2)
    pins = state.scene.comparable_pins
    await screen.click("read:keep", "fir")
    assert state.scene.network.species == ("ash", "elm", "oak")
    await screen.click("read:keep", "fir")
    assert (state.scene.network, state.scene.comparable_pins) == (N, pins)
    ranking = state.ranking
    await screen.click("read:locus_per", "tree")
    assert (state.scene.reticulations, state.ranking) == (2, ranking)
    state.rename("elm", "Ulmus")
    await screen.settle()
    await screen.click("read:keep", "ash")
    assert state.scene.data.genes.species == state.scene.network.species == ("Ulmus", "fir", "oak")


@on_loop
async def test_the_options_outlast_undo_and_a_reload():
    screen = await opened("raxml_labels.nwk")
    await screen.click("read:outgroup", "out")
    await screen.click("read:collapse", "50")
    await upload(screen, "counted.txt")
    screen.state.undo()
    await screen.settle()
    assert "out ×" in words(screen)
    assert 'value="50"' in markup_of(screen.part("reading"))
    reloaded = await Screen().open(await screen.stored())
    assert "Read with outgroup: out; collapse: 50." in words(reloaded)
    await reloaded.click("read:keep", "elm")
    assert "collapse: 50" in words(reloaded)
    assert "Rooted on out" in words(reloaded)
