"""Compiled kernels are kept on disk, whoever owns the install and whatever befalls the files."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from ncmviz import compiled

SOURCE = """
from ncmviz.compiled import lean_kernel

@lean_kernel
def scaled(x):
    return FACTOR * x

@lean_kernel
def outer(x):
    return scaled(x) + 1
"""
NOBODY = 65534


@pytest.fixture
def folder(monkeypatch):
    """Has an `install` and a user's `cache`. Unlike `tmp_path`, any user can enter it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "install").mkdir()
        (folder / "cache").mkdir()
        (folder / "cache").chmod(0o777)
        (folder / "install/toy.py").write_text(SOURCE)
        monkeypatch.setattr(compiled, "user_cache_path", lambda _: folder / "cache")
        yield folder


def run(folder, factor=2):
    """What a new process would get from outer(10), and whether it would have to compile."""
    module = {"__name__": __name__, "FACTOR": factor}
    source = folder / "install/toy.py"
    exec(compile(source.read_text(), source, "exec"), module)
    outer = module["outer"]
    return outer(10), bool(outer.stats.cache_misses)


@contextmanager
def read_only(*folders):
    modes = {path: path.stat().st_mode for top in folders for path in (top, *top.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    is_root = os.geteuid() == 0
    if is_root:
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)
        for path, mode in modes.items():
            path.chmod(mode)


def test_a_read_only_install_is_used_as_it_stands(folder):
    assert run(folder) == (21, True)
    with read_only(folder / "install"):
        assert run(folder) == (21, False)
    assert not list((folder / "cache").iterdir())


def test_what_a_read_only_install_lacks_is_compiled_once(folder):
    run(folder)
    with read_only(folder / "install", folder / "cache"):
        assert [run(folder, 3), run(folder, 3)] == [(31, True), (31, True)]
    with read_only(folder / "install"):
        assert [run(folder, 3), run(folder, 3)] == [(31, True), (31, False)]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-99], lambda data: data[:999] + b"?" * 9 + data[1008:]],
    ids=["emptied", "cut", "overwritten"],
)
@pytest.mark.slow
def test_damaged_files_heal(folder, damage):
    run(folder)
    for path in folder.rglob("*.kernel"):
        path.write_bytes(damage(path.read_bytes()))
    assert [run(folder), run(folder)] == [(21, True), (21, False)]


def test_a_kernel_follows_its_callees_and_their_constants_but_not_comments(folder):
    source = folder / "install/toy.py"
    run(folder)
    assert run(folder, 3) == (31, True)
    source.write_text(SOURCE.replace("FACTOR * x", "FACTOR + x"))
    assert run(folder, 3) == (14, True)
    source.write_text("# A remark.\n" + source.read_text())
    assert run(folder, 3) == (14, False)
    assert len(list(folder.rglob("*.kernel"))) == 2


@pytest.mark.slow
def test_every_cached_kernel_runs_without_the_compiler():
    script = "import sys, ncmviz.warm as w; w.warm(); print('numba.np.linalg' in sys.modules)"
    # The first run compiles whatever is outdated.
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert outputs[-1].split()[-1] == "False"
