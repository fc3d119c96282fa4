"""Retake the manual's pictures from the running app: `python -m docs.take_pictures`."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.browser.drivers.app import App, chromium, served

FOLDER = Path(__file__).parent / "pictures"


def take(app, name, selector=".ncm-app"):
    app.page.mouse.move(0, 0)
    app.page.evaluate("document.activeElement.blur()")
    app.settle().page.wait_for_timeout(500)
    picture = Image.open(BytesIO(app.page.locator(selector).screenshot())).convert("RGB")
    # A palette halves the file. This method keeps the pale backgrounds apart from white.
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with served() as address, chromium() as browser:
        app = App(browser, address).settle()
        take(app.type_tau(0.8), "first-screen")
        app.type_tau("inf")
        for view in ("tau", "direction", "heterotachy"):
            app.view(view)
            take(app, view, ".ncm-right")
        app.view("histories")
        app.page.select_option('select[data-action="tree"]', index=3)
        take(app, "histories", ".ncm-right")
        app.example("mosquitoes").view("compare")
        app.page.select_option('[data-action="reticulations"]:visible', "2")
        app.settle().page.click('[data-action="search"]:visible')
        app.settle().page.click(".ncm-leaders tr:has(b:text-is('1')) [data-action=load]")
        take(app, "mosquitoes")
        app.close()
