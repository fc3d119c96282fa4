"""Memory of the kernel and the page, after each round of random interactions."""

import sys

import psutil

from benchmarks.timing import print_table
from tests.browser.drivers.app import App, chromium, served
from tests.browser.drivers.random_user import RandomUser


def memory(app):
    """Megabytes of the kernel and of the page's heap, and the page's nodes."""
    kernel = max(
        process.memory_info().rss
        for process in psutil.Process().children(recursive=True)
        if "ipykernel" in " ".join(process.cmdline())
    )
    tools = app.context.new_cdp_session(app.page)
    tools.send("HeapProfiler.collectGarbage")
    heap = tools.send("Runtime.getHeapUsage")["usedSize"]
    nodes = tools.send("Memory.getDOMCounters")["nodes"]
    tools.detach()
    return f"{kernel / 1e6:.0f}", f"{heap / 1e6:.0f}", f"{nodes:,}"


def rows(app, rounds, steps):
    yield "0", *memory(app)
    for done in range(1, rounds + 1):
        RandomUser(app, seed=100 + done).wander(steps)
        yield f"{done * steps:,}", *memory(app)


def main():
    rounds, steps = (14, 200) if "--full" in sys.argv else (4, 48)
    with served() as address, chromium() as browser:
        app = App(browser, address).settle()
        header = ["Interactions", "Kernel (MB)", "Page heap (MB)", "Page nodes"]
        print_table(header, rows(app, rounds, steps))
        app.close()


if __name__ == "__main__":
    main()
