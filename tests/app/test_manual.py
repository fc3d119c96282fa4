import re
from functools import cache
from pathlib import Path

import pytest

from ncmviz.app.panels.manual import page_html as render_page
from tests.app.headless import Screen, on_loop

PAGES = {path.stem for path in (Path(__file__).parents[2] / "docs").glob("*.md")}
page_html = cache(render_page)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_page_fetches_nothing_and_links_only_to_pages_and_headings_that_exist(page):
    markup = page_html(page)
    for target, anchor in re.findall(r'data-value="([^"#]*)#?([^"]*)"', markup):
        assert target in PAGES
        assert not anchor or f'data-anchor="{anchor}"' in page_html(target), (target, anchor)
    assert not re.search(r'src="(?!data:)|href="(?!https://)', markup)


@on_loop
async def test_the_front_door_opens_the_manual_and_its_links_turn_the_page():
    screen = await (await Screen().open()).click("turn", "manual")
    assert screen.text("manual").startswith("A tour")
    assert (await screen.click("page", "keeping")).text("manual").startswith("Keeping")
    assert (await screen.click("page", "../README")).text("manual").startswith("Keeping")
