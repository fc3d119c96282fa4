import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.drivers.app import App, served
from tests.browser.drivers.keeping import kept

COMMAND = (
    *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
    *("--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
)
SESSION = "jupyterapp.shell.currentWidget.sessionContext"


@pytest.fixture
def lab(browser, tmp_path, monkeypatch):
    """JupyterLab with app.ipynb open and run, beside a copy named other.ipynb."""
    for name in ("app.ipynb", "other.ipynb"):
        shutil.copy(Path(__file__).parents[2] / "app.ipynb", tmp_path / name)
    for name in ("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    with served(*COMMAND, cwd=tmp_path) as address:
        app = App(
            browser, address.replace("/lab?", "/lab/tree/app.ipynb?"), width=1700, height=1000
        )
        run_all(app.page)
        yield app.settle()
        app.close()
    assert [fault for fault in app.faults if not fault.startswith("console")] == []


def run_all(page):
    page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]:visible")
    page.wait_for_selector(".jp-Cell .cm-line:has-text('explore'):visible")
    page.evaluate("jupyterapp.restored")
    page.evaluate(f"{SESSION}.ready")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def test_the_notebook_runs_in_jupyterlab(lab):
    assert lab.rank("ncm") == "rank 1 of 243"
    assert lab.type_tau(1).rank("ncm") == "rank 3 of 243"
    assert lab.type_network("(((B,C),A),D);").score("mdc") == 1030.2
    sources = lab.plot_data(lab.view("compare").locator(".ncm-plot"))
    assert any(source["x"] and round(source["x"][0], 1) == 1030.2 for source in sources)


def test_two_notebooks_in_one_tab_keep_separate_work(lab):
    page, tau = lab.page, lab.page.locator(".ncm-tau > input:visible")

    def show(path):
        page.evaluate(f"void jupyterapp.commands.execute('docmanager:open', {{path: '{path}'}})")
        page.wait_for_function(f"{SESSION}?.path === '{path}'")

    kept(lab.type_tau(2), tau=2)
    show("other.ipynb")
    run_all(page)
    page.wait_for_selector(".ncm-winner svg:visible")
    expect(tau).to_have_value("∞")
    tau.fill("3")
    tau.press("Enter")
    kept(lab, tau=3)

    show("app.ipynb")
    page.evaluate(f"{SESSION}.restartKernel()")
    run_all(page)
    page.wait_for_selector(".ncm-notice:has-text('as you left it'):visible")
    expect(tau).to_have_value("2")
    kept(lab, tau=3)
