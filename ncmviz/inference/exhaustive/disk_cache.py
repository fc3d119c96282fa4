"""Arrays that are slow to compute, kept in the user's cache folder.

Each entry is one .npz file, whose checksums reveal damage. It is written under another
name and then renamed, so that processes can share the folder without locks.
"""

import hashlib
import logging
import os
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

MAX_BYTES = 2 * 10**9

Arrays = dict[str, NDArray[Any]]

_DAMAGE = (OSError, BadZipFile, EOFError, KeyError, ValueError, RuntimeError, zlib.error)
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    """Where search tables are kept: in $NCMVIZ_CACHE, or else in the user's cache folder."""
    return Path(os.environ.get("NCMVIZ_CACHE") or user_cache_path("ncmviz")) / "tables"


@cache
def _version(package: Path = Path(__file__).parents[2]) -> str:
    """A digest of the code behind the tables, so that outdated ones are never read."""
    sources = sorted([*package.glob("coalescent/**/*.py"), *package.glob("inference/**/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def _path(name: str) -> Path:
    return cache_folder() / f"ncmviz-{_version()}-{name}.npz"


def stored(
    name: str, fields: tuple[str, ...], build: Callable[[], Arrays], *, write: bool = True
) -> Arrays:
    """The entry of that name, built afresh if it is missing or damaged."""
    path = _path(name)
    try:
        # `np.load` would trust a damaged header, and stop short of the checksum.
        with ZipFile(path) as entry:
            arrays = {field: np.load(BytesIO(entry.read(f"{field}.npy"))) for field in fields}
    except _DAMAGE as error:
        _log.debug("Building %s: %s", path, error)
    else:
        with suppress(OSError):  # A read-only cache is still worth reading.
            os.utime(path)
        return arrays
    arrays = build()
    if write:
        try:
            _write(path, arrays)
        except OSError as error:
            _warn(path.parent, error.strerror)
    return arrays


def _write(path: Path, arrays: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _make_room(sum(array.nbytes for array in arrays.values()))
    handle, name = tempfile.mkstemp(prefix="ncmviz-", suffix=".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **arrays)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def _make_room(needed: int) -> None:
    """Delete the entries that have gone unused for longest."""
    entries = []
    for entry in os.scandir(cache_folder()):
        if entry.name.startswith("ncmviz-"):
            with suppress(FileNotFoundError):  # Another process got there first.
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    excess = sum(size for _, size, _ in entries) + needed - MAX_BYTES
    for _, size, path in sorted(entries):
        if excess <= 0:
            break
        Path(path).unlink(missing_ok=True)
        excess -= size


@cache
def _warn(folder: Path, reason: str | None) -> None:
    _log.warning(
        "Search tables cannot be kept in %s (%s), so they will be rebuilt each time. "
        "Set NCMVIZ_CACHE to a folder that you can write to.",
        folder,
        reason,
    )
