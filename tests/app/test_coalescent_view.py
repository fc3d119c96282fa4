"""The Python half of "Watch the coalescent". Its animation is tested in a browser."""

import asyncio
import math
import re
import threading

from ncmviz.coalescent.simulation.locus_model import LocusModel
from ncmviz.formats.networks import parse_network
from ncmviz.text import percent
from tests.app.headless import on_loop
from tests.app.view_driver import View

SWITCH = "coalescent.mechanism"
TRIPLET = "((A:1,B:1):2,C:3);"


class Watching(View):
    def __init__(self, newick=TRIPLET, **fields):
        super().__init__("coalescent", network=parse_network(newick), **fields)

    @property
    def player(self):
        return self.part("ncm-locus-player")

    @property
    def loci(self):
        found = re.search(r"Gene trees of ([\d,]+) loc", self.player.histogram)
        return int(found[1].replace(",", "")) if found else 0

    @property
    def exact(self):
        return re.findall(r"exactly ([\d.]+%)", self.player.histogram)

    def ask(self, request, **message):
        self.player._handle_custom_msg({"request": request, **message}, [])


@on_loop
async def test_the_switch_changes_the_exact_probabilities_and_empties_the_count():
    view = await Watching()
    assert "common mechanism" in view.sentence and "Missing lengths" not in view.text
    assert view.exact[0] == percent(1 - 2 / 3 * math.exp(-2))
    view.ask("thousand")
    assert view.loci == 1000 and "After 1,000 loci" in view.sentence
    await view.do(SWITCH, "prior")
    assert view.state.scene.option(SWITCH) == "prior" and "no common mechanism" in view.sentence
    assert view.loci == 0 and view.exact == ["66.7%", "16.7%", "16.7%"]
    await view.update(prior_mean=3.0)
    assert view.exact[0] == "83.3%"
    await view.update(tau=0.01)
    assert view.exact[0] == "33.7%" and "τ = 0.01" in view.player.film["svg"]


@on_loop
async def test_each_locus_counts_once_and_one_from_before_an_edit_not_at_all():
    view = await Watching()
    serial = view.player.film["serial"]
    for request in ["next", "finish", "finish", "next", "next", "finish"]:
        view.ask(request, serial=serial)
    assert view.loci == 1 and view.player.film["opening"].startswith("Locus 2 ")
    serial = view.player.film["serial"]
    await view.edit("((A:1,B:1):0.1,C:3);")
    view.ask("finish", serial=serial)
    assert view.loci == 0 and view.player.film["opening"].startswith("Locus 1 ")


@on_loop
async def test_the_count_outlasts_what_the_model_ignores_until_it_is_reset():
    view = await Watching()
    view.ask("thousand")
    first = view.player.histogram
    await view.update(tau=0.5)
    await view.update(view="gene_trees")
    await view.update(view="coalescent")
    assert view.player.histogram == first
    view.ask("restart")
    assert view.loci == 0
    view.ask("thousand")
    assert view.loci == 1000 and view.player.histogram != first


@on_loop
async def test_events_are_told_in_the_order_of_time():
    view = await Watching("((A:1,((B:1,C:1):50)#H1:0::1):0.000001,(#H1:0,D:1):1);")
    events = view.player.film["events"]
    assert [event["text"] for event in events[:3]] == [
        "The lineages from B and C coalesce in their ancestral population.",
        "The lineage from (B, C) takes the left parent, with probability γ = 1.",
        "The lineages from A and (B, C) do not coalesce in this population: incomplete lineage "
        "sorting.",
    ]
    assert len(events) == 5 and events[-1]["clock"] == 1


@on_loop
async def test_a_sample_that_is_too_large_is_refused_and_can_be_taken_back():
    view = await Watching("(((((A,B),C),(D,E)),((F,G),H)),(I,(J,'<K>')));")
    assert "Missing lengths" in view.text and "all others" in view.player.histogram
    assert "<K>" not in view.player.film["svg"] + view.player.histogram
    await view.do("sample", "two")
    assert "room for 20" in view.panel.job.problem and view.is_faded
    await view.do("sample", "3 A")
    assert not view.panel.job.problem and view.state.scene.individuals == (("A", 3),)
    assert "A_3" in view.player.histogram


@on_loop
async def test_a_large_sample_shows_its_locus_first_and_loses_no_request(monkeypatch):
    view, go_on, likely_trees = await Watching(), threading.Event(), LocusModel.likely_trees
    monkeypatch.setattr(
        LocusModel, "likely_trees", lambda *given: go_on.wait(60) and likely_trees(*given)
    )
    drawn = asyncio.Event()
    view.player.observe(lambda _: drawn.set(), "film")
    view.edit("((((A,B),C),(D,E)),((F,G),H));")
    await asyncio.wait_for(drawn.wait(), 60)
    film = view.player.film
    assert ">H<" in film["svg"] and not view.exact and not view.is_faded
    view.ask("thousand")
    go_on.set()
    await view
    assert view.exact and view.loci == 1000 and view.player.film["serial"] == film["serial"]
