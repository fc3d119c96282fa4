"""What a class costs one machine; or, with --binder, the lessons played as Binder serves them."""

import argparse
import statistics
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from benchmarks.timing import print_table
from ncmviz.lessons.catalog import LESSONS
from tests.browser.drivers.app import App, chromium, served
from tests.browser.test_lessons import Student

PAGES = 10


def server_megabytes(word):
    """The memory of the child with a word in its command, and of its kernels; shared pages once."""
    total = 0
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if word in child.cmdline():
                total += sum(p.memory_full_info().pss for p in (child, *child.children(True)))
    return total / 1e6


@contextmanager
def memory_readings(word):
    readings, finished = [], threading.Event()

    def watch():
        while not finished.wait(0.5):
            readings.append(server_megabytes(word))

    threading.Thread(target=watch, daemon=True).start()
    yield readings
    finished.set()


def class_rows(browser):
    with served() as address:
        empty, apps, waits = server_megabytes("ncmviz"), [], []
        yield "The server alone", f"{empty:.0f} MB"
        for _ in range(PAGES):
            start = time.perf_counter()
            apps.append(App(browser, address).settle())
            waits.append(time.perf_counter() - start)
        yield f"Opening each of {PAGES} pages in turn (median)", f"{statistics.median(waits):.1f} s"
        yield (
            "A student, on the first screen",
            f"{(server_megabytes('ncmviz') - empty) / PAGES:.0f} MB",
        )
        for app in apps:
            app.example("mosquitoes")
            for view in ("histories", "direction", "compare"):
                app.view(view)
        used = server_megabytes("ncmviz")
        yield (
            "A student, after the mosquitoes' histories and direction",
            f"{(used - empty) / PAGES:.0f} MB",
        )
        yield f"All {PAGES} pages and the server", f"{used:.0f} MB"
        start = time.perf_counter()
        for app in apps:
            app.page.fill(".ncm-tau > input", "0.5")
            app.page.press(".ncm-tau > input", "Enter")
        for app in apps:
            app.settle()
        yield (
            "All change τ at once, until the last has reranked",
            f"{time.perf_counter() - start:.1f} s",
        )
        yield "Faults", sum(len(app.faults) for app in apps)
        for app in apps:
            app.close()


def binder_rows(browser, checkout, prefix):
    command = (
        *("taskset", "-c", "0", "env", f"PATH={prefix}/bin:/usr/bin:/bin", "binder/start"),
        *("jupyter", "server", "--allow-root", "--ip=127.0.0.1", "--ServerApp.base_url=/user/a/"),
    )
    with served(*command, cwd=checkout) as address, memory_readings("--allow-root") as readings:
        start = time.perf_counter()
        app = App(browser, address.replace("/user/a/", "/user/a/voila/render/app.ipynb")).settle()
        yield "First screen", f"{time.perf_counter() - start:.1f} s"
        student, start = Student(app), time.perf_counter()
        # Homework has other answers for each student.
        for name in (name for name in LESSONS if name != "homework"):
            student.start(name)
            student.play(name)
        yield "The course and the game", f"{time.perf_counter() - start:.0f} s"
        yield "Peak memory of server and kernel", f"{max(readings):.0f} MB"
        yield "Faults", "; ".join(app.faults) or 0
        app.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binder", nargs=2, metavar=("CHECKOUT", "PREFIX"), help="after postBuild")
    binder = parser.parse_args().binder
    with chromium() as browser:
        print_table(
            ["What", "Measured"], binder_rows(browser, *binder) if binder else class_rows(browser)
        )
