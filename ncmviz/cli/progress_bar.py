"""A progress bar on stderr, shown only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from ncmviz.progress import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    from tqdm import tqdm

    # Its own lock is shared among processes, for which Python would start another process.
    tqdm.set_lock(RLock())
    shape = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, desc=label, bar_format=shape, disable=None, leave=False, delay=0.3) as bar:
        yield lambda fraction: bar.update(min(fraction, 1.0) - bar.n)
