"""Memory of the kernel and the page, after each round of random interactions."""

import argparse

import psutil

from benchmarks.timing import print_table
from tests.browser.drivers.app import App, chromium, served
from tests.browser.drivers.random_user import RandomUser

ROUND = 100


def kernel_megabytes():
    processes = psutil.Process().children(recursive=True)
    kernels = (process for process in processes if "ipykernel" in " ".join(process.cmdline()))
    return f"{max(kernel.memory_info().rss for kernel in kernels) / 1e6:.0f}"


def memory(app):
    """Megabytes of the kernel, before and after it returns freed pages, and of the page's heap."""
    at_once = kernel_megabytes()
    app.page.wait_for_timeout(1000)
    tools = app.context.new_cdp_session(app.page)
    tools.send("HeapProfiler.collectGarbage")
    heap = tools.send("Runtime.getHeapUsage")["usedSize"]
    nodes = tools.send("Memory.getDOMCounters")["nodes"]
    tools.detach()
    return at_once, kernel_megabytes(), f"{heap / 1e6:.0f}", f"{nodes:,}"


def rows(app, rounds):
    yield "0", *memory(app)
    for done in range(1, rounds + 1):
        RandomUser(app, seed=100 + done).wander(ROUND)
        yield f"{done * ROUND:,}", *memory(app)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", nargs="?", type=int, default=8, help=f"of {ROUND} interactions")
    rounds = parser.parse_args().rounds
    with served() as address, chromium() as browser:
        app = App(browser, address).settle()
        header = ["Interactions", "Kernel (MB)", "A second later", "Page heap (MB)", "Page nodes"]
        print_table(header, rows(app, rounds))
        app.close()


if __name__ == "__main__":
    main()
