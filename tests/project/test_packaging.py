import json
import os
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest

from tests.browser.drivers.app import served

ROOT = Path(__file__).parents[2]


def test_conda_and_pip_have_the_same_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    lines = (ROOT / "binder/environment.yml").read_text().split("dependencies:\n")[1].splitlines()
    conda = {line.removeprefix("  - ") for line in lines}
    python = "python" + project["project"]["requires-python"].removeprefix(">")
    to_build = {python, "pip", "editables", *project["build-system"]["requires"]}
    assert conda - to_build == set(project["project"]["dependencies"])
    assert (ROOT / "binder/environment.yml").samefile(ROOT / "environment.yml")


@pytest.mark.slow
def test_a_wheel_works_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        path.relative_to(ROOT).as_posix()
        for path in ROOT.glob("ncmviz/**/*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert sources <= set(zipfile.ZipFile(wheel).namelist())

    # An environment with this one's libraries, but not its link to the checkout.
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    (packages,) = home.glob("lib/python*/site-packages")
    install = ["--python", python, "install", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    (packages / "libraries.pth").write_text(str(Path(pytest.__file__).parents[1]))
    # Kernels hold for any copy of their source, so the checkout's need not be compiled again.
    for kernel in ROOT.glob("ncmviz/**/*.kernel"):
        copy = packages / kernel.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)
    environment = os.environ | {"JUPYTER_PATH": str(Path(sys.prefix, "share/jupyter"))}
    options = {"cwd": tmp_path, "env": environment}

    def output(*command):
        return subprocess.check_output(command, text=True, **options)

    assert output(python, "-c", "import ncmviz; print(ncmviz.__file__)").startswith(str(home))
    assert (home / "share/jupyter/voila/templates/ncmviz/index.html.j2").exists()
    assert (home / "etc/jupyter/jupyter_server_config.d/ncmviz.json").exists()
    scores = output(home / "bin/ncmviz", "score", "((A,B),C);", "((A,C),B);", "--json")
    assert json.loads(scores) == {
        "log_likelihood": pytest.approx(-1.791759),
        "mdc_cost": 1,
        "loci": 1,
    }
    with served(home / "bin/ncmviz", "--no-browser", **options) as address:
        assert address.startswith(("http://127.0.0.1:", "http://localhost:"))
        assert (
            "application/vnd.jupyter.widget-view" in urllib.request.urlopen(address).read().decode()
        )
