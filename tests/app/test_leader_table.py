import asyncio

from ncmviz.app.panels.compare.leader_table import LeaderTable
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import parse_network
from ncmviz.progress import silent
from ncmviz.state.cache import scored
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State


def test_fits_to_other_data_are_forgotten_even_if_the_table_was_out_of_sight():
    async def play():
        state = State(Scene(parse_network("((A,B),C);")))
        table = LeaderTable(state)
        markup = table.widget.children[-1]

        async def is_fit_on_offer():
            while state.activity.running:
                await asyncio.sleep(0.01)
            return 'data-action="fit"' in markup.html

        async def load(text):
            state.update(data=DataSet(read_gene_trees(text), ""), reticulations=0)
            await is_fit_on_offer()
            scene = state.scene
            table.show(scene.ranking, scored(scene.network, scene.genes, scene.tau, silent), {})

        await load("((A,B),C); ((A,C),B);")
        assert await is_fit_on_offer()
        table._act("fit", "")
        assert not await is_fit_on_offer()
        await load("((B,C),A);")
        assert await is_fit_on_offer()

    asyncio.run(play())
