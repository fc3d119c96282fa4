"""Gives the memory that jobs have freed back to the system, once the user pauses."""

import asyncio
import ctypes
import sys
from typing import Any

from ncmviz.state.jobs import Activity

_PAUSE_SECONDS = 0.5

# glibc keeps freed pages for reuse, and a Binder server is ended by what it keeps.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def trim_when_idle(activity: Activity) -> None:
    timer: asyncio.TimerHandle | None = None

    def follow(change: Any) -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        if _trim and not change.new:
            timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, _trim, 0)

    activity.observe(follow, "running")
