"""Hands files from the header's Open… to the Data panel, which may not have been built yet."""

from collections.abc import Callable
from typing import Any


class PendingUploads:
    def __init__(self) -> None:
        self._reader: Callable[[Any], None] | None = None
        self._waiting: Any = None

    def deliver(self, uploads: Any) -> None:
        if self._reader:
            self._reader(uploads)
        else:
            self._waiting = uploads

    def collect(self, reader: Callable[[Any], None]) -> None:
        """Give `reader` what is waiting, and all later deliveries."""
        self._reader, waiting, self._waiting = reader, self._waiting, None
        if waiting is not None:
            reader(waiting)
