"""Saving, opening, sharing and exporting, as a user does them."""

import json
from pathlib import Path

from ncmviz.formats.workspace.file import workspace_bytes


def downloaded(app, click):
    """The name and content of the file that a click brings."""
    with app.page.expect_download() as download:
        click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def save(app):
    return downloaded(app, app.page.get_by_role("button", name="Save", exact=True).click)[1]


def export(app, title):
    app.page.click(".ncm-export summary")
    return downloaded(app, app.page.locator(".ncm-export").get_by_text(title).click)[1].decode()


def pictures(app):
    """The title of each picture that Export offers."""
    app.page.click(".ncm-export summary")
    titles = app.page.locator(".ncm-offer > span").all_text_contents()
    app.page.keyboard.press("Escape")
    return titles


def picture(app, number, kind):
    app.page.click(".ncm-export summary")
    button = app.page.locator(".ncm-offer").nth(number).get_by_text(kind, exact=True)
    return downloaded(app, button.click)[1]


def open_file(app, content, name="work.json"):
    buffer = content if isinstance(content, bytes) else workspace_bytes(content)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": buffer}
    app.page.set_input_files(".ncm-header input[type=file]", file)
    app.page.wait_for_selector(".ncm-header .ncm-upload:not([aria-busy])")
    return app.settle()


def share(app):
    app.page.click(".ncm-sharing summary")
    link = app.page.input_value(".ncm-link input")
    app.page.keyboard.press("Escape")
    return link


def kept(app, **expected):
    """Wait until the browser has stored settings with these values."""
    app.page.wait_for_function(
        """expected => Object.entries(sessionStorage).some(([name, record]) =>
            name.startsWith('ncmviz:') && Object.entries(JSON.parse(expected)).every(
                ([key, value]) => JSON.parse(JSON.parse(record).settings)[key] === value))""",
        arg=json.dumps(expected),
    )
    return app


def reload(app):
    app.page.reload()
    return app.settle()
