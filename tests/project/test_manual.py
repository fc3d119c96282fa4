"""The manual's examples run, its links lead somewhere, and it names the whole interface."""

import re
import shlex
from pathlib import Path

import nbclient
import nbformat
import pytest

import ncmviz
from ncmviz.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.slow
def test_command_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(ROOT / "docs/reference.md", "sh")).splitlines()
    assert lines
    for line in lines:
        command, _, target = line.partition(" > ")
        assert main(shlex.split(command)[1:]) == 0, line
        output = capsys.readouterr().out
        assert output, line
        if target:
            Path(target).write_text(output)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text()):
        target = page.parent / file if file else page
        headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
        assert anchor in anchors, f"{file}#{anchor}"


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference.md").read_text()
    for module in (ncmviz, ncmviz.figures):
        for name in module.__all__:
            assert re.search(rf"`(ncmviz\.)?{name}\b", reference), name
            assert name in ("figures", "moves") or callable(getattr(module, name)), name
    assert [name for name in COMMANDS if f"`ncmviz {name}" not in reference] == []


@pytest.mark.slow
def test_the_example_notebook_runs():
    notebook = nbformat.read(ROOT / "notebooks/library.ipynb", 4)
    nbclient.execute(notebook)
    assert "<svg" in notebook.cells[-1].outputs[0].data["image/svg+xml"]
