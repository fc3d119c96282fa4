import shutil
import sys
from pathlib import Path

from tests.browser.driver import App, served


def test_the_notebook_runs_in_jupyterlab(browser, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "app.ipynb", tmp_path)
    for name in ("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    command = (
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *(
            "--expose-app-in-browser",
            "--LabApp.news_url=None",
            "--LabApp.extension_manager=readonly",
        ),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    )
    with served(*command, cwd=tmp_path) as address:
        app = App(
            browser, address.replace("/lab?", "/lab/tree/app.ipynb?"), width=1700, height=1000
        )
        app.page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        app.page.wait_for_selector(".jp-Cell .cm-line:has-text('explore')")
        app.page.evaluate("jupyterapp.restored")
        app.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        app.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        assert app.settle().rank("ncm") == "rank 1 of 243"
        assert app.type_tau(1).rank("ncm") == "rank 3 of 243"
        assert app.type_network("(((B,C),A),D);").score("mdc") == 1030.2
        plot = app.view("compare").locator(".ncm-plot")
        assert any(
            source["x"] and round(source["x"][0], 1) == 1030.2 for source in app.plot_data(plot)
        )
        app.close()
    assert [fault for fault in app.faults if not fault.startswith("console")] == []
