"""The app in Chromium: time to first paint, and from an edit or a move of a slider to its repaint.

Name some views by their keys to time only those, or `start` for the first paint.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import ncmviz
from benchmarks.timing import print_table
from ncmviz.state.views import FULL_WIDTH
from tests.browser.drivers.app import App, chromium, served
from tests.support.generated import random_network

MOVES = 11
VIEWS = (
    "winners", "compare", "tau", "prior", "pulls", "simulate", "gene_trees", "coalescent",
    "histories", "direction", "direction_map", "consistency", "fit", "ordering", "agreement",
    "accuracy", "heterotachy",
)  # fmt: skip
"""All that follow the prior or the network."""
IGNORE_DATA = ("prior", "consistency", "agreement", "accuracy", "heterotachy")
TAU, MEAN = ".ncm-tau [type=range]", ".ncm-tau-mean [type=range]"
NEWICK = ".ncm-newick textarea"
HAS_EDITOR = "document.querySelector('.ncm-editor svg text')"
HAS_PLOT = "!!document.querySelector('.ncm-plot')?.bokeh"
HAS_WINNERS = "document.querySelector('.ncm-winner svg')"
HAS_FITS = "document.querySelector('.ncm-winner-ml svg')"
BARE_PAGE = """
from bokeh.plotting import figure
from ncmviz.app.widgets.plot import Plot
plot = figure()
plot.scatter([*range(100)], [*range(100)])
Plot(plot, description="A plot")
"""

# Acts, and times the last frame in which the page or one of its plots changed because of it: first
# before the fits begin to fill in (or, if the view has faded, once it is back), and then of all.
TIME_TO_REPAINT = """async ([selector, value]) => {
    const app = document.querySelector('.ncm-app');
    const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
    let painted = 0;
    const note = () => { painted = performance.now(); };
    const afterFrame = () => requestAnimationFrame(() => setTimeout(note));
    // The editor's new drawing counts when it arrives, not when it has finished sliding in.
    let drawn = false;
    const observer = new MutationObserver(changes => {
        if (changes.every(({target}) => target.closest?.('.ncm-job'))) return;
        const inEditor = changes.every(({target}) => target.parentElement?.closest('.ncm-editor'));
        if (!inEditor || !drawn) afterFrame();
        drawn ||= inEditor;
    });
    observer.observe(app, {childList: true, subtree: true, characterData: true});
    app.addEventListener('ncm-painted', afterFrame);
    const plots = [...app.querySelectorAll('.ncm-plot')]
        .flatMap(plot => [...(plot.bokeh?.views.query(view => view.repainted) ?? [])]);
    for (const plot of plots) plot.repainted.connect(note);

    const start = performance.now();
    const field = app.querySelector(selector);
    field.value = value;
    field.dispatchEvent(new InputEvent('input', {inputType: 'insertFromPaste'}));
    await sleep(200);
    const isFaded = () => [...app.querySelectorAll('.ncm-stale')].some(e => e.checkVisibility());
    if (isFaded()) {
        let isSettled = false;
        app.settled().then(() => { isSettled = true; });
        while (isFaded() && !isSettled) await sleep(10);
        await sleep(100);
    }
    const first = painted;
    await app.settled();
    await sleep(100);

    observer.disconnect();
    app.removeEventListener('ncm-painted', afterFrame);
    for (const plot of plots) plot.repainted.disconnect(note);
    return [first - start, painted - start];
}"""


def repaint_cell(app, selector, values):
    """The median. Work that goes on after the repaint is shown in brackets."""
    times = [app.page.evaluate(TIME_TO_REPAINT, [selector, value]) for value in values]
    first, last = map(statistics.median, zip(*times, strict=True))
    return f"{first:.0f}" + f" ({last:.0f})" * (last > first + 20)


def repaint_row(app, data, view, *, moves=MOVES):
    """Each row has values of its own, so that it finds no result of another."""
    app.view(view)
    rng, start = random.Random(data + view), ncmviz.read_network(app.newick)
    edits = [str(random_network(rng, start.species, 1).topology()) for _ in range(moves)]
    tau = repaint_cell(app, TAU, rng.sample(range(100, 290), moves))
    app.type_tau("inf")
    mean = repaint_cell(app, MEAN, rng.sample(range(101, 290), moves))
    app.page.evaluate(TIME_TO_REPAINT, [MEAN, 100])
    edit = "–"
    if view not in FULL_WIDTH:
        edit = repaint_cell(app, NEWICK, edits)
        app.type_network(str(start))
    return data, f"`{view}`", tau, mean, edit


def repaint_rows(browser, address, views):
    app = App(browser, address).settle()
    for view in views:
        yield repaint_row(app, "Scenario I", view)
    if "coalescent" in views:
        app.view("coalescent")
        app.type_network("(((((A,B),C),(D,E)),((F,G),H)),(I,J));")
        app.page.select_option('[data-action="sample"]:visible', "two")
        yield repaint_row(app.settle(), "10 species × 2 individuals", "coalescent", moves=5)
        app.page.select_option('[data-action="sample"]:visible', "one")
    for example, among in (("yeasts", ("winners", "compare")), ("mosquitoes", views)):
        app.example(example)
        for view in views:
            if view in among and view not in IGNORE_DATA:
                yield repaint_row(app, example.capitalize(), view)
    if "compare" in views:
        app.view("compare")
        app.page.select_option('[data-action="reticulations"]:visible', "2")
        app.settle().page.click("[data-action=search]:visible")
        data = f"Mosquitoes, {app.settle().rank('mdc').split()[-1]} candidates"
        yield repaint_row(app, data, "compare", moves=5)
    app.close()


def paint_seconds(browser, address, *conditions):
    """Medians over fresh pages, each with a fresh kernel, of the time until each thing shows."""
    runs = []
    for _ in range(5):
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        page, start = context.new_page(), time.perf_counter()
        page.goto(address, wait_until="commit")
        runs.append([])
        for condition in conditions:
            page.wait_for_function(condition, polling=20)
            runs[-1].append(time.perf_counter() - start)
        page.close(run_before_unload=True)
        context.close()
        time.sleep(1)
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def bare_seconds(browser):
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BARE_PAGE)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
        nbformat.write(notebook, Path(folder, "bare.ipynb"))
        command = (sys.executable, "-m", "voila", "bare.ipynb", "--no-browser", "--template=ncmviz")
        with served(*command, "--port=8950", cwd=folder) as address:
            return paint_seconds(browser, address, HAS_PLOT)[0]


def paint_rows(browser, address):
    names = (
        "Bare Voilà page with one Bokeh plot",
        "First paint: the editor",
        "Scores, and the winners by NCM and MDC",
        "The winner by ML",
    )
    bare = bare_seconds(browser)
    ours = paint_seconds(browser, address, HAS_EDITOR, HAS_WINNERS, HAS_FITS)
    for name, seconds in zip(names, (bare, *ours), strict=True):
        yield name, f"{seconds:.2f}", f"{seconds / bare:.2f}"


def main():
    choices = ("start", *VIEWS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("views", nargs="*", default=choices, help=", ".join(choices))
    chosen = parser.parse_args().views
    if unknown := set(chosen).difference(choices):
        parser.error(f"no such view: {', '.join(sorted(unknown))}")
    with chromium() as browser, served() as address:
        if "start" in chosen:
            print_table(["Page", "Seconds", "Ratio"], paint_rows(browser, address))
        if views := [view for view in VIEWS if view in chosen]:
            header = ["Data", "View", "τ (ms)", "Mean (ms)", "Edit (ms)"]
            print_table(header, repaint_rows(browser, address, views))


if __name__ == "__main__":
    main()
