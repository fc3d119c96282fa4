"""Time the heterotachy lab, beside IQ-TREE: python -m benchmarks.heterotachy [--full]."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.iqtree import IQTREE, iqtree_log_likelihood, write_alignment
from ncmviz.figures.plots.site_patterns import pattern_columns
from ncmviz.heterotachy.accuracy import heterotachy_accuracy, heterotachy_figure, simulate_counts
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.heterotachy.fitting.fits import fit_trees
from ncmviz.heterotachy.infinite_sites import heterotachy_thresholds, infinite_sites


def report(name: str, target: str, work: Callable[[], object], *, repeats: int = 1) -> float:
    """Print the median wall and CPU times of `work`, and return the wall time."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = statistics.median(walls), statistics.median(cpus)
    print(f"| {name} | {target} | {wall:.3g} | {cpu:.3g} |", flush=True)
    return wall


def slider_step(partitions: str, model: str) -> Callable[[], None]:
    """Move the long length, which unlike r leaves nothing to reuse."""
    lengths = iter(np.linspace(0.4, 1.2, 100))

    def step() -> None:
        design = HeterotachyDesign(partitions, long=next(lengths), model=model)
        heterotachy_thresholds(design)
        infinite_sites(design, 0.1)
        pattern_columns(design, inner=0.1, longest=0.4)

    return step


def time_sliders_in_chromium() -> None:
    from tests.browser.drivers.app import App, chromium, served

    step = """async (handle) => {
        const start = performance.now();
        const painted = new Promise((resolve) => handle.closest(".ncm-panel")
            .addEventListener("ncm-painted", resolve, { once: true }));
        handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
        await painted;
        await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve));
        return (performance.now() - start) / 1000;
    }"""
    with served() as address, chromium() as browser:
        app = App(browser, address).settle()
        panel = app.view("heterotachy")
        for model in ("jc", "k2p+g"):
            panel.locator("select").select_option(model)
            for name in ("Inner edge r", "Long edges"):
                handle = panel.locator(f".widget-slider:has-text('{name}') .noUi-handle")
                walls = []
                for _ in range(11):
                    app.settle()
                    walls.append(handle.evaluate(step))
                wall = statistics.median(walls)
                print(f"| Slider to paint in Chromium: {name}, {model} | 0.1 s | {wall:.3g} | |")
        app.close()


def compare_with_iqtree(seconds_a_data_set: float, data_sets: int) -> None:
    print("\n| Model | IQ-TREE, wall s a data set | Ours | Ratio | Our log L minus IQ-TREE's |")
    print("|---|---|---|---|---|")
    design = HeterotachyDesign("AC+BD")
    counts = np.concatenate(
        [
            simulate_counts(design, inner, sites=10_000, replicates=1, seed=1).sum(axis=1)
            for inner in np.linspace(0.04, 0.4, data_sets)
        ]
    )
    for model, mixture in (("JC", False), ("JC+H2", True)):
        start = time.perf_counter()
        ours = fit_trees(counts, gamma=False, mixture=mixture).log_likelihood.max(axis=1)
        our_time = (time.perf_counter() - start) / data_sets if mixture else seconds_a_data_set
        theirs, walls = [], []
        with tempfile.TemporaryDirectory() as folder:
            for row in counts:
                alignment = write_alignment(Path(folder), design.classes.examples, row)
                start = time.perf_counter()
                theirs.append(iqtree_log_likelihood(alignment, model))
                walls.append(time.perf_counter() - start)
        wall, gaps = statistics.median(walls), ours - theirs
        print(
            f"| {model} | {wall:.3g} | {our_time:.2g} | {wall / our_time:.0f}× "
            f"| {gaps.min():+.4f} to {gaps.max():+.4f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow rows")
    full = parser.parse_args().full
    heterotachy_figure(3, inner=0.1, replicates=1)  # loads the kernels and both models' tables

    print("| Task (one core, kernels loaded) | Target | Wall s | CPU s |\n|---|---|---|---|")
    for partitions, model in (("AC+BD", "jc"), ("all", "k2p+g")):
        name = f"Slider step without drawing, {partitions}, {model}"
        report(name, "0.1 s", slider_step(partitions, model), repeats=15)
    panel = report("One JC panel, 2,000 data sets", "2 s", heterotachy_accuracy, repeats=3)
    for number, target in ((1, "30 s"), (2, ""), (3, ""), (4, "60 s")):
        report(f"Fig. {number}", target, partial(heterotachy_figure, number))
    uneven = HeterotachyDesign("AB+AD+BD", long=1.6, short=0.01, proportions=[1, 3, 6])
    name = "Not tuned to: three uneven partitions, long 1.6, 300 sites"
    report(name, "2 s", partial(heterotachy_accuracy, uneven, sites=300))
    if full:
        time_sliders_in_chromium()
        for design in (uneven, HeterotachyDesign("AC+AD", model="k2p+g")):
            name = f"Not tuned to: the mixture on {design.name}, {design.model}"
            report(name, "", partial(heterotachy_accuracy, design, methods="mixture"))
    if IQTREE is None:
        print("\niqtree2 is not installed, so there is no comparison with it.")
    else:
        compare_with_iqtree(panel / 2000, 20 if full else 5)


if __name__ == "__main__":
    main()
