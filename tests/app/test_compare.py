import asyncio
import re
import threading
from itertools import chain

import pytest

import ncmviz
from ncmviz.app.panels.compare import tau
from ncmviz.coalescent import scores
from ncmviz.phylo import moves
from ncmviz.state import ranking
from ncmviz.state.scene import DataSet
from tests.app.headless import PATIENCE_SECONDS, Screen, click, markup_of, on_loop

TREE = ncmviz.read_network("((A,(B,C)),D);")


def endless(progress):
    while not threading.Event().wait(0.005):
        progress(0.5)


async def until(holds):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not holds():
            await asyncio.sleep(0.005)


@pytest.mark.slow
@on_loop
async def test_mdc_shows_while_ncm_is_pending_and_no_old_score_stands(monkeypatch):
    screen = await Screen(TREE).open()
    old, total_scores, release = screen.text("scores"), scores.total_scores, threading.Event()

    def slow(networks, genes, criterion, *prior, progress):
        while criterion == "ncm" and not release.wait(0.005):
            progress(0)
        return total_scores(networks, genes, criterion, *prior)

    monkeypatch.setattr(scores, "total_scores", slow)
    screen.state.update(data=DataSet(ncmviz.read_gene_trees("((A,B),(C,D));"), "New"))
    assert "1,030.2" in old and "1,030.2" not in screen.text("scores")
    cost = ncmviz.mdc_cost(TREE, "((A,B),(C,D));")
    await until(lambda: f"MDC cost {cost:g}" in screen.text("scores"))
    assert "NCM log L – scoring…" in screen.text("scores")
    release.set()
    assert "scoring" not in (await screen.settle()).text("scores")


@on_loop
async def test_a_stopped_ranking_does_not_claim_to_be_catching_up(monkeypatch):
    monkeypatch.setattr(ranking, "_INSTANT", 0)
    monkeypatch.setattr(ranking, "_PAUSE_SECONDS", 5)
    screen = await Screen().open()
    screen.state.update(tau=1.0)
    await until(lambda: "catching up" in screen.text("sentence"))
    screen.state.ranker.following.stop()
    await screen.settle()
    assert "was stopped" in screen.text("sentence") and "ranking…" not in screen.text("scores")


@on_loop
async def test_fits_belong_to_their_data_and_outlast_a_rename():
    screen = await Screen("((A,B),C);", "((A,B),C); ((A,C),B);").open()
    state = screen.state
    fitted = state.fits.of(state.scene.network).log_likelihood
    state.rename("A", "Z")
    assert state.fits.of(state.scene.network).log_likelihood == fitted
    assert state.fits.of(state.scene.network).network.species == ("B", "C", "Z")
    state.update(data=DataSet(ncmviz.read_gene_trees("((B,C),Z);"), ""))
    assert state.fits.of(state.scene.network) is None
    await screen.settle()


@pytest.mark.slow
@on_loop
async def test_clicking_your_own_row_keeps_lengths_and_other_pins_can_be_removed():
    screen = await (await Screen(ncmviz.scenario("I")).open()).change(view="compare")
    own = screen.state.scene.network
    await screen.click("load", own.topology())
    assert screen.state.scene.network is own
    await screen.click("pin-own")
    await screen.change(network=moves.remove_species(own, "D"))
    assert "Pinned on other species: Pin 1" in screen.text("leaders")
    assert (await screen.click("unpin", "Pin 1")).state.scene.pins == ()


@on_loop
async def test_a_tree_against_a_network_that_holds_it_gets_no_verdict():
    screen = await (await Screen(TREE).open()).change(view="pulls")
    table = screen.text("contributions")
    assert "no verdict" in table and "more than noise" not in table
    assert "best found" not in screen.text("contenders")


@pytest.mark.parametrize("more", [False, True])
@pytest.mark.slow
@on_loop
async def test_the_bars_add_up_to_the_lead(more):
    screen = await Screen(TREE).open()
    await screen.change(view="pulls", prior_mean=2.0, view_options={"pulls.more": more})
    bar = r'ncm-amount">([\d,.]+)(?:<span[^>]*> to the (left|right))?'
    bars = re.findall(bar, markup_of(screen.part("contributions")))
    lengths = [float(size.replace(",", "")) * (-1) ** (side == "right") for size, side in bars]
    genes, best = screen.state.scene.genes, ncmviz.scenario("I")
    ours, theirs = (ncmviz.log_likelihood(n, genes, prior_mean=2) for n in (TREE, best))
    leads = ours - theirs, ncmviz.mdc_cost(best, genes) - ncmviz.mdc_cost(TREE, genes)
    assert (len(lengths) == 2 * 16) == more
    for column, lead in enumerate(leads):
        *parts, total = lengths[column::2]
        assert total == pytest.approx(lead, abs=0.5) and sum(parts) == pytest.approx(lead, abs=2)


@on_loop
async def test_what_was_not_searched_is_not_called_best(monkeypatch):
    monkeypatch.setattr(ranking, "_UNASKED", 0)
    screen = await Screen(TREE).open()
    await screen.change(view="compare", view_options={"compare.more": True})
    assert "%" in screen.text("leaders")
    monkeypatch.setattr(
        ranking, "find_best", lambda scene, criteria, progress, *_: endless(progress)
    )
    click(screen.explorer, "search")
    await until(lambda: "%" not in screen.text("leaders"))
    screen.state.ranker.searching.stop()
    assert "MDC's best found" in (await screen.change(view="pulls")).text("contenders")


@pytest.mark.parametrize("limit", [0, 1])
@pytest.mark.slow
@on_loop
async def test_your_network_is_in_the_contest_as_tau_moves(limit):
    screen = await (await Screen().open()).change(view="tau", reticulations=limit)
    traced = screen.explorer._views.panels["tau"].result
    assert screen.state.scene.network in traced.curves.networks[traced.curves.winner(float("inf"))]


@on_loop
async def test_what_the_user_started_stays_in_sight_when_its_view_is_hidden():
    screen = await Screen().open()
    panel = screen.explorer._views.panels["winners"]
    panel.run("study", endless, id, label="Studying", asked=True)
    screen.state.update(view="data")
    assert "Winners: Studying…" in screen.text("elsewhere")
    click(screen.part("elsewhere"), "cancel")
    assert panel.job.stopped and "Stopped" in screen.text("elsewhere")


@pytest.mark.slow
@on_loop
async def test_the_curves_follow_the_mean_before_all_candidates_are_ranked(monkeypatch):
    monkeypatch.setattr(tau, "_FEW_CANDIDATES", 0)
    screen = await (await Screen().open()).change(view="tau")
    panel, release = screen.explorer._views.panels["tau"], threading.Event()
    before, ranked = panel.result.curves, tau.leading_curves

    def held(*arguments, progress):
        release.wait(PATIENCE_SECONDS)
        return ranked(*arguments, progress=progress)

    monkeypatch.setattr(tau, "leading_curves", held)
    screen.state.update(prior_mean=3.0)
    await until(lambda: "Only these networks were followed" in screen.text("tau-scope"))
    early, offer = panel.result.curves, "Check all" in screen.text("tau-scope")
    release.set()
    assert (early.prior_mean, early.candidates, offer) == (3, 0, False)
    assert set(chain(*early.networks)) == set(chain(*before.networks))
    assert "All 243 candidates were ranked" in (await screen.settle()).text("tau-scope")


@on_loop
async def test_neighbours_are_rescored_but_not_rebuilt_as_tau_moves(monkeypatch):
    monkeypatch.setattr(ranking, "_UNASKED", 0)
    screen = await Screen(TREE).open()
    monkeypatch.delattr(ranking, "neighbours")
    table = (await screen.change(tau=0.5)).state.ranking.table
    assert set(table.candidates) == {TREE, *moves.neighbours(TREE, max_reticulations=1)}
    expected = scores.log_likelihoods(table.candidates, screen.state.scene.genes, tau=0.5)
    assert table.log_likelihoods == pytest.approx(expected)
