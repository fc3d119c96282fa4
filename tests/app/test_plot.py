import asyncio

import numpy as np

from ncmviz.app.widgets.plot import Plot
from ncmviz.figures.theme import blank_plot, empty_source
from tests.app.headless import on_loop


@on_loop
async def test_only_columns_that_differ_from_the_last_are_sent():
    figure, source, sent = blank_plot(), empty_source("x", "y"), []
    figure.scatter(source=source)
    plot = Plot(figure, description="")
    plot.send = lambda message, buffers=(): sent.append(message["kind"])
    plot._receive(plot, {"kind": "document"}, [])
    for x, patches in ((1.0, 1), (1.0, 1), (2.0, 2), (1.0, 3)):
        source.data = {"x": np.array([x]), "y": np.array([np.nan])}
        await asyncio.sleep(0)
        assert sent.count("patch") == patches
