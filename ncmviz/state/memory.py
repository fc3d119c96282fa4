"""Tidies the process's memory once the user pauses."""

import asyncio
import ctypes
import gc
import os
import sys
from typing import Any

from ncmviz.state.jobs import Activity

_PAUSE_SECONDS = 0.5
_MODULES_OF_A_LIBRARY = 100

# glibc keeps freed pages for reuse, and a Binder server is ended by what it keeps.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def tidy_when_idle(activity: Activity) -> None:
    timer: asyncio.TimerHandle | None = None
    frozen_modules = 0

    def tidy() -> None:
        nonlocal frozen_modules
        # Looking for garbage among the libraries' objects would stall a repaint for 0.2 s. What is
        # frozen is never collected, so a kernel that also holds a user's notebook is left alone.
        has_grown = len(sys.modules) > frozen_modules + _MODULES_OF_A_LIBRARY
        if has_grown and "VOILA_KERNEL_ID" in os.environ:
            frozen_modules = len(sys.modules)
            gc.collect()
            gc.freeze()
        if _trim:
            _trim(0)

    def follow(change: Any) -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        if not change.new:
            timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, tidy)

    activity.observe(follow, "running")
