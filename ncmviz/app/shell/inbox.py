"""Hands uploads to the Data panel, which may not have been built yet."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from ncmviz.app.widgets.upload import Uploads
from ncmviz.state.state import State

_readers: WeakKeyDictionary[State, Callable[[Uploads], None]] = WeakKeyDictionary()
_waiting: WeakKeyDictionary[State, Uploads] = WeakKeyDictionary()


def deliver(state: State, uploads: Uploads) -> None:
    """Open the Data panel, and have it read these files."""
    state.update(view="data")
    if state in _readers:
        _readers[state](uploads)
    else:
        _waiting[state] = uploads


def collect(state: State, reader: Callable[[Uploads], None]) -> None:
    """Give `reader` what is waiting, and all later deliveries."""
    _readers[state] = reader
    if state in _waiting:
        reader(_waiting.pop(state))
