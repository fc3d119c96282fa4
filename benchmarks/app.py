"""The app in Chromium: time to first paint, and from an edit or a move of τ to its repaint."""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import ncmviz
from benchmarks.timing import print_table
from tests.browser.drivers.app import App, chromium, served
from tests.support.generated import random_network

MOVES = 21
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

# Acts, and times the last frame in which the page or one of its plots changed because of it.
TIME_TO_REPAINT = """async ({tau, network}) => {
    const app = document.querySelector('.ncm-app');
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
    const field = app.querySelector(network ? '.ncm-newick textarea' : '.ncm-tau [type=range]');
    field.value = network ?? tau;
    field.dispatchEvent(new InputEvent('input', {inputType: 'insertFromPaste'}));
    await new Promise(resolve => setTimeout(resolve, 280));
    const first = painted;
    await app.settled();
    await new Promise(resolve => setTimeout(resolve, 60));

    observer.disconnect();
    app.removeEventListener('ncm-painted', afterFrame);
    for (const plot of plots) plot.repainted.disconnect(note);
    return [first - start, painted - start];
}"""


def repaint_cells(app, *, moves=MOVES):
    """Medians for τ and for edits. Work that goes on after 280 ms is shown in brackets."""
    rng = random.Random(1)
    start = ncmviz.read_network(app.newick)
    edits = (random_network(rng, start.species, 1) for _ in range(moves))
    for actions in (
        [{"tau": tau} for tau in rng.sample(range(100, 290), moves)],
        [{"network": edit.newick(lengths=False, gammas=False)} for edit in edits],
    ):
        times = [app.page.evaluate(TIME_TO_REPAINT, action) for action in actions]
        first, last = map(statistics.median, zip(*times, strict=True))
        yield f"{first:.0f}" + f" ({last:.0f})" * (last > first + 20)
    app.type_network(str(start))
    app.type_tau("inf")


def repaint_rows(browser, address):
    app = App(browser, address).settle()
    for example in ("I", "yeasts", "mosquitoes"):
        for view, title in (("winners", "Winners"), ("compare", "Candidates")):
            app.example(example).view(view)
            yield f"`{example}`, {title}", app.rank("mdc").split()[-1], *repaint_cells(app)
    app.page.select_option('[data-action="reticulations"]:visible', "2")
    app.settle().page.click("[data-action=search]:visible")
    yield (
        "`mosquitoes`, after Find best",
        app.settle().rank("mdc").split()[-1],
        *repaint_cells(app, moves=5),
    )
    app.example("I")
    for view in ("histories", "gene_trees", "pulls", "tau", "direction", "ordering"):
        app.view(view)
        yield f"`I`, view `{view}`", app.rank("mdc").split()[-1], *repaint_cells(app, moves=11)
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


if __name__ == "__main__":
    with chromium() as browser, served() as address:
        bare = bare_seconds(browser)
        ours = paint_seconds(browser, address, HAS_EDITOR, HAS_WINNERS, HAS_FITS)
        names = (
            "Bare Voilà page with one Bokeh plot",
            "First paint: the editor",
            "Scores, and the winners by NCM and MDC",
            "The winner by ML",
        )
        rows = zip(names, (bare, *ours), strict=True)
        print_table(
            ["Page", "Seconds", "Ratio"], ((n, f"{s:.2f}", f"{s / bare:.2f}") for n, s in rows)
        )
        print_table(["Screen", "Candidates", "τ (ms)", "Edit (ms)"], repaint_rows(browser, address))
