"""The decorators for compiled code, and its cache on disk.

Numba's own cache will not do: it reads only from folders that it can write to, dies on a damaged
file, and keeps a kernel whose callees or constants have changed in another file.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that the app stays alive."""
    return _compiled(function)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip counting references to its arrays."""
    return _compiled(function, _nrt=False)


def _compiled[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", **options)
    dispatcher._cache = _KernelCache(dispatcher)
    return cast(Function, dispatcher)


class _KernelCache(NullCache):
    """A file for each signature and CPU: beside the source, or else in the user's cache folder.

    A file begins with a digest of its machine code and of all that the code was made from. So one
    check finds it outdated, damaged or half written, and the kernel is then compiled again.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        # Numba's own cache would load all of the compiler here, which takes half a second.
        rtsys.initialize(context)
        for path in self._paths(signature, context.codegen()):
            try:
                digest, _, code = path.read_bytes().partition(b"\n")
            except OSError:
                continue
            if digest == self._digest(signature, code):
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        if result.library.has_dynamic_globals:  # These are addresses in this process.
            return
        code = dumps(result._reduce())
        for path in self._paths(signature, result.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self._digest(signature, code) + b"\n" + code)
                return

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        function = self._dispatcher.py_func
        source = Path(inspect.getfile(function))
        target = repr((signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        variant = hashlib.sha256(target.encode()).hexdigest()[:16]
        name = f"{source.stem}.{function.__name__}.{variant}.kernel"
        return [
            source.with_name("__pycache__") / name,
            user_cache_path("ncmviz") / "kernels" / name,
        ]

    def _digest(self, signature: Any, code: bytes) -> bytes:
        parts = (numba.__version__, np.__version__, signature, self._dispatcher)
        return (
            hashlib.sha256(repr([*_definition(parts, set())]).encode() + code).hexdigest().encode()
        )


def _definition(value: Any, seen: set[Any]) -> Iterator[object]:
    """What numba builds into a kernel: its bytecode, and the kernels and constants it names."""
    if numba.extending.is_jitted(value):
        function = value.py_func
        yield function.__module__, function.__qualname__, sorted(value.targetoptions.items())
        if value not in seen:
            seen.add(value)
            named = tuple(map(function.__globals__.get, _names(function.__code__)))
            enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
            yield from _definition(
                (function.__code__, function.__defaults__, named, enclosed), seen
            )
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _definition(value.co_consts, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple | numba.types.BaseTuple):
        yield len(value), getattr(value, "fields", None)
        for item in value:
            yield from _definition(item, seen)
    elif isinstance(value, int | float | str | frozenset | np.generic | np.dtype):
        yield value
    elif isinstance(value, type):
        yield value.__name__, getattr(value, "_fields", None)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
