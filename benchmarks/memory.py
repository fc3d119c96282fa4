"""Peak memory while every view is visited, a second each, on data that is slow to score."""

import asyncio
import random
import resource

import ncmviz
from benchmarks.timing import print_table
from ncmviz.phylo.trees import join
from ncmviz.state.views import VIEWS
from tests.app.headless import Screen

NETWORK = "((((A:1,B:1):1,(C:1)#H1:1::0.4):1,((#H1:0::0.6,D:1):1,E:2):1):1,((F:1,G:1):1,H:2):2);"


def collapsed(tree, rng, share):
    if isinstance(tree, str):
        return tree
    children = []
    for child in (collapsed(child, rng, share) for child in tree):
        children += child if isinstance(child, tuple) and rng.random() < share else [child]
    return join(children)


def slow_genes():
    """8 species × 4 individuals at 20 loci, with 70% of the edges collapsed."""
    genes = ncmviz.simulate(NETWORK, loci=20, individuals=dict.fromkeys("ABCDEFGH", 4), seed=1)
    rng = random.Random(1)
    table = {collapsed(tree, rng, 0.7): 1 for tree in genes.topologies}
    return ncmviz.GeneTrees.from_frequencies(table, species_of=genes.species_of)


async def visit():
    screen = Screen(NETWORK, slow_genes())
    screen.load()
    rows = []
    for view in VIEWS:
        screen.state.update(view=view)
        while view not in screen.explorer._views.panels:
            await asyncio.sleep(0.05)
        await asyncio.sleep(1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
        rows.append((view, f"{peak:.0f}", str(screen.state.activity.running)))
    screen.explorer.close()
    return rows


def main():
    print_table(["View", "Peak so far (MB)", "Jobs running"], asyncio.run(visit()))


if __name__ == "__main__":
    main()
