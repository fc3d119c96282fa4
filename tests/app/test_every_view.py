import pytest

from ncmviz.state.views import VIEWS
from tests.app.headless import on_loop
from tests.app.view_driver import View


@pytest.mark.slow
@pytest.mark.parametrize("name", VIEWS)
@on_loop
async def test_no_view_shows_its_own_markup_as_text(name):
    view = await View(name)
    assert view.sentence or "<article" in view.markup  # The manual has no headline.
    assert "&lt;/" not in view.markup and "&amp;amp;" not in view.markup
