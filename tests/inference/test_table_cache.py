import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ncmviz
from ncmviz.inference.exhaustive import disk_cache as cache
from ncmviz.inference.exhaustive import search as exhaustive
from ncmviz.inference.exhaustive import tables
from ncmviz.inference.landscape import landscape
from ncmviz.inference.search import search
from tests.support.search_data import drawn_genes

VALUES = np.arange(1000.0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NCMVIZ_CACHE", str(tmp_path))
    tables._remembered.cache_clear()
    return tmp_path / "tables"


def was_built(name="entry"):
    builds = []

    def build():
        builds.append(name)
        return {"values": VALUES}

    assert (cache.stored(name, ("values",), build)["values"] == VALUES).all()
    return bool(builds)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-40]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"(1000,)", b"(100,) ")),
        lambda path: np.savez(path, other=VALUES),
        lambda path: np.savez(path, values=np.array([{}], object)),
    ],
)
def test_a_damaged_entry_is_rebuilt_once(folder, damage):
    assert (was_built(), was_built()) == (True, False)
    damage(*folder.iterdir())
    assert (was_built(), was_built()) == (True, False)


def test_entries_of_other_code_are_not_read(monkeypatch):
    was_built()
    monkeypatch.setattr(cache, "_version", lambda: "newer")
    assert was_built()


@pytest.mark.parametrize("edited", ["coalescent/engine/sweep.py", "inference/exhaustive/shapes.py"])
def test_an_edit_in_a_sub_package_changes_the_version(tmp_path, edited):
    source, ignored = Path(ncmviz.__file__).parent, shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(source, tmp_path / "ncmviz", ignore=ignored)
    assert cache._version.__wrapped__(copy) == cache._version()
    (copy / edited).write_bytes((copy / edited).read_bytes() + b"# edited")
    assert cache._version.__wrapped__(copy) != cache._version()


@pytest.mark.slow
def test_tables_in_memory_are_bounded_by_bytes():
    def held(load):
        return sum(table.nbytes for table in load.cache.values())

    genes = drawn_genes(0, "ABCDEF", 1)
    scores = landscape(genes, reticulations=1)
    before = held(tables._remembered)
    for tau in np.linspace(0.1, 5, 70):
        scores.at(tau)
    assert tables.MAX_PASSING_BYTES / 2 < held(tables._passing) <= tables.MAX_PASSING_BYTES
    assert held(tables._remembered) == before
    for tau in np.linspace(0.1, 5, 70):
        search(genes, reticulations=1, tau=tau)
    assert tables.MAX_BYTES_IN_MEMORY / 2 < held(tables._remembered) <= tables.MAX_BYTES_IN_MEMORY


def test_the_entries_unused_for_longest_make_room(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 26_000)
    for age, name in enumerate("abc"):
        was_built(name)
        os.utime(*folder.glob(f"*-{name}.npz"), (age, age))
    (folder / "notes.txt").write_text("not ours")
    assert (was_built("a"), was_built("d")) == (False, True)
    assert sorted(path.stem.split("-")[-1] for path in folder.iterdir()) == ["a", "c", "d", "notes"]


def test_writers_can_race(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 50_000)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(was_built, [str(number % 9) for number in range(200)]))
    assert {path.suffix for path in folder.iterdir()} == {".npz"}


def test_an_unusable_folder_costs_only_a_warning(folder, caplog):
    folder.write_text("a file in the way")
    assert (was_built(), was_built()) == (True, True)
    assert caplog.text.count("NCMVIZ_CACHE") == 1


def test_dragging_tau_writes_nothing_and_a_search_keeps_its_table(folder):
    genes = drawn_genes(0, "ABCDE", 1)
    scores = landscape(genes, reticulations=2)
    before = set(folder.iterdir())
    scores.at(0.5).at(0.6)
    assert set(folder.iterdir()) == before
    search(genes, reticulations=2, tau=0.5)
    assert len(set(folder.iterdir()) - before) == 1


def test_common_tables_spare_a_search_the_building(monkeypatch):
    genes = drawn_genes(0, "ABCDEF", 1)
    monkeypatch.setattr(exhaustive, "_COMMON_SIZES", [(6, 1)])
    exhaustive.build_common_tables()
    build, built = tables._build, []
    monkeypatch.setattr(tables, "_build", lambda chunk: built.append(chunk.name) or build(chunk))
    landscape(genes, reticulations=1)
    assert built == ["ncm-inf-1.0-6-0-0", "mdc-inf-1.0-6-0-0"]
