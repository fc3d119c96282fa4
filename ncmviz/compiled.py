"""The decorators for compiled code.

Numba checks its cache against the defining file only. After editing a kernel that another
file's kernel calls, run `make kernels`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that the app stays alive."""
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip counting references to its arrays."""
    compiled = numba.njit(function, cache=True, nogil=True, error_model="numpy", _nrt=False)
    return cast(Function, compiled)
