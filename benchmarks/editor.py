"""Time the layout, the drawings and the editor's scene on random networks, and count crossings.

Run as `python -m benchmarks.editor [--full]`.
"""

import argparse
import random
from functools import partial
from statistics import mean, median

from benchmarks.timing import median_seconds, print_table
from ncmviz.app.editor.view_model import view_model
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.layout.place import lay_out
from ncmviz.phylo.network import Network
from tests.support.generated import random_network
from tests.support.graphs import crossing_pairs

SIZES = [(4, 1), (5, 1), (6, 2), (6, 3), (10, 3), (12, 4), (20, 6)]
LARGE_SIZES = [(50, 8), (200, 12)]


def repaint(network: Network) -> None:
    view_model(network, lay_out(network), show_values=False)


def row(species: int, reticulations: int) -> list[object]:
    rng = random.Random(species)
    names = [f"S{number}" for number in range(species)]
    networks = [
        random_network(rng, names, reticulations).with_parameters(lengths={}, gammas={})
        for _ in range(40 if species <= 20 else 3)
    ]
    times = [
        median(median_seconds(partial(work, network), repeats=1) for network in networks)
        for work in (lay_out, partial(draw_network, compact=True), repaint)
    ]
    crossings = mean(len(crossing_pairs(lay_out(network))) for network in networks)
    return [species, reticulations, *(f"{1000 * time:.1f}" for time in times), f"{crossings:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the largest networks")
    sizes = SIZES + LARGE_SIZES * parser.parse_args().full
    print_table(
        ["Species", "Reticulations", "Layout, ms", "Thumbnail, ms", "Editor, ms", "Mean crossings"],
        (row(*size) for size in sizes),
    )


if __name__ == "__main__":
    main()
