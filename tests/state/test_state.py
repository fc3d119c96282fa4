import math

from ncmviz import read_gene_trees, read_network
from ncmviz.phylo import moves
from ncmviz.state.examples import example, open_example
from ncmviz.state.scene import DataSet, Pin
from ncmviz.state.state import State
from tests.app.headless import on_loop, settle

TREE = read_network("((A,B),(C,D));")


@on_loop
async def test_undo_takes_back_only_what_its_step_set():
    state = State(example("I"))
    state.rename("A", "Z")
    state.update(tau=0.5, reticulations=0)
    state.undo()
    scene = state.scene
    assert (scene.network.species, scene.tau, scene.reticulations) == (tuple("ABCD"), 0.5, 0)
    assert scene.genes is example("I").genes


@on_loop
async def test_an_example_opens_as_published_and_undo_brings_all_back():
    state = State(example("I"))
    state.update(tau=0.5, pins=(Pin("Mine", TREE),), individuals=(("B", 2),), view="tau")
    own = state.scene
    open_example(state, state.new_job(), "figure_7")
    await settle(state)
    scene = state.scene
    assert (scene.tau, scene.pins, scene.individuals, scene.view) == (math.inf, (), (), "tau")
    state.undo()
    assert not state.scene.changes_from(own)


@on_loop
async def test_a_rename_reaches_pins_on_other_species_and_the_selections():
    state = State(example("I"))
    state.pin([TREE])
    state.update(network=moves.remove_species(TREE, "D"))
    state.update(second=read_network("((A,C),B);"), individuals=(("A", 2),))
    state.update(gene_tree=(("A", "C"), "B"))
    state.rename("A", "Z")
    scene = state.scene
    assert scene.pins[0].network == read_network("((Z,B),(C,D));")
    assert (scene.second, scene.individuals) == (read_network("((Z,C),B);"), (("Z", 2),))
    assert scene.open_gene_tree == scene.gene_tree == ("B", ("C", "Z"))


@on_loop
async def test_reading_again_keeps_the_choices_and_the_earlier_network():
    state = State(example("I"))
    state.update(network=TREE, reticulations=2, pins=(Pin("Mine", TREE),))
    state.reread(DataSet(read_gene_trees("((A,B),C);"), ""), read_network("((A,B),C);"))
    assert (state.scene.reticulations, len(state.scene.pins)) == (2, 1)
    assert state.last_network_on("DCBA") is TREE


@on_loop
async def test_a_rename_or_a_return_finds_the_ranking_without_work():
    state = State(example("I"))
    state.update(tau=2.0)
    await settle(state)
    first = state.ranking
    state.rename("A", "Z")
    assert not state.activity.running
    assert [s.network for s in state.ranking.top("ncm", 5)] == [
        moves.rename_species(s.network, "A", "Z") for s in first.top("ncm", 5)
    ]
    state.undo()
    state.update(reticulations=0)
    assert state.ranking is None
    state.update(reticulations=1)
    assert state.ranking is first and not state.activity.running
