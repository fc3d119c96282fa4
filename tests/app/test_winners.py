"""The three winners, their fits and claims, and the prior's mean."""

import pytest

import ncmviz
from ncmviz.app.panels.compare.claims import claims
from ncmviz.coalescent.fitting import fit as fitting
from ncmviz.formats.workspace.file import parse_workspace, workspace_bytes
from ncmviz.inference import effort
from ncmviz.inference.results import climbs_sentence
from ncmviz.state import fits, ranking
from ncmviz.state.fits import Fitted
from ncmviz.state.scene import DataSet
from ncmviz.text import amount
from tests.app.headless import Screen, on_loop, winners

WEAK_FLOW = ncmviz.read_network("((A:2,(B:1)#H1:1::0.88):1,(C:2,(#H1:0::0.12,D:1):1):1);")


def tell_prior(screen, **message):
    control = screen.part("tau")
    control._receive(control, message, [])
    return control


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("((A,B),C);", "A tree: no species receives genes from another."),
        ("((a,(b)#H1:::0.2),(#H1,c));", "b receives 20% of its genes from a."),
        ("((A,(B)#H1:::0.999),(#H1,C));", "B receives next to none of its genes from C."),
        ("(((A,(B)#H1:::0.7),C),#H1);", "B receives 30% of its genes from an unsampled outgroup."),
        (
            "(((A,(B)#H1:::0.7),#H1),C);",
            "The gene flow into B cannot be told from a longer branch here.",
        ),
        (
            "((A,((B,C))#H1:::0.499),(#H1,D));",
            "The ancestor of B and C receives half of its genes from A, and half from D.",
        ),
    ],
)
def test_a_claim_names_the_minor_parent(text, expected):
    network = ncmviz.read_network(text)
    assert claims(Fitted(0, network, network)) == [expected]


def test_a_share_that_the_data_leave_open_is_not_given():
    network = ncmviz.read_network("((A,(B)#H1:::0.7),(#H1,C));")
    assert "%" not in claims(Fitted(0, network, network.topology()))[0]


@on_loop
async def test_ml_referees_when_tau_turns_ncm_round():
    screen, truth = await Screen().open(), ncmviz.scenario("I")
    assert winners(screen) == [truth] * 3 and "worse" not in screen.text("view-winners")
    assert screen.text("winners").count("✓ The true network") == 3
    ncm, mdc, ml = winners(await screen.change(tau=0.8))
    assert ncm != truth == mdc == ml
    assert "ML agrees with MDC. The proved optimum of NCM fits" in screen.text("sentence")
    genes = screen.state.scene.genes
    gap = ncmviz.fit(ml, genes).log_likelihood - ncmviz.fit(ncm, genes).log_likelihood
    assert f"✗ Not the true network Fits worse by {amount(gap)} " in screen.text("winners")
    assert "Not proved" in screen.text("winners").partition("ML maximum likelihood")[2]


@pytest.mark.slow
@on_loop
async def test_the_truth_follows_a_rename_and_a_reload_and_does_not_compete():
    screen = await Screen().open()
    genes = ncmviz.expected_gene_trees(WEAK_FLOW, loci=2000)
    screen.state.load(DataSet(genes, "Weak", truth=WEAK_FLOW), ncmviz.read_network("(A,B,C,D);"))
    screen.state.rename("B", "Z")
    again = await Screen().open(await screen.stored())
    for one in (screen, again):
        last = one.text("winners").partition("ML maximum likelihood")[2]
        assert "Z receives 12% of its genes from D. ✓ The true network" in last
    assert winners(await screen.change(reticulations=0))[2].reticulations == ()
    await screen.change(network=ncmviz.read_network("((A,Z),C);"))
    assert "true" not in screen.text("view-winners")


@pytest.mark.slow
@on_loop
async def test_a_search_by_ml_is_saved_and_never_proved(monkeypatch):
    monkeypatch.setattr(fits, "_LARGEST_UNASKED", 0)
    screen = await Screen().open()
    assert "no search yet" in screen.text("winners")
    await screen.click("search", "ml")
    expected = ncmviz.search(screen.state.scene.genes, reticulations=1, criterion="ml")
    saved = workspace_bytes(screen.explorer.workspace).decode()
    (record,) = parse_workspace(saved.replace('"proved": false', '"proved": true')).searches
    assert (record.criterion, record.proved, record.candidates) == ("ml", False, expected.fitted)
    again = await Screen().open(await screen.stored())
    assert f"Not proved: a search fitted {expected.fitted} networks" in again.text("winners")


@pytest.mark.slow
@on_loop
async def test_a_local_search_says_how_long_it_takes_and_how_many_climbs_agreed(monkeypatch):
    monkeypatch.setattr(ranking, "_UNASKED", 0)
    monkeypatch.setattr(ranking, "LONG_SECONDS", 0)
    monkeypatch.setattr(effort, "PROOF_SECONDS", 0)
    screen, labels = await Screen().open(), []
    screen.state.ranker.searching.observe(lambda change: labels.append(change.new), "label")
    await screen.click("search", "ncm")
    assert labels[-1].startswith("Searching by NCM, for about")
    expected = ncmviz.search(screen.state.scene.genes, reticulations=1, exhaustive=False)
    words = climbs_sentence(expected.climbs_agreeing, expected.climbs)
    assert words in screen.text("winners")
    again = await Screen().open(await screen.stored())
    assert words in again.text("winners")
    # They climbed under another prior.
    assert words not in (await again.change(tau=1.0)).text("winners").partition("MDC minimise")[0]


@on_loop
async def test_a_searchs_winner_stands_where_the_full_fit_is_refused(monkeypatch):
    def refuse(network, genes, progress):
        raise ncmviz.InputError("Too large.")

    monkeypatch.setattr(fitting, "fit", refuse)
    screen = await Screen().open()
    assert winners(screen)[2] == ncmviz.scenario("I") and "receives" not in screen.text("winners")
    await screen.change(view="compare", view_options={"compare.rank_by": "ml"})
    assert screen.text("leaders").endswith("569.9 –")


@pytest.mark.slow
@on_loop
async def test_fitting_the_mean_undoes_a_reversal_and_is_saved():
    truth = ncmviz.scenario("I", times=(2, 2, 2, 2))
    screen = await Screen(truth.topology(), ncmviz.expected_gene_trees(truth, loci=1000)).open()
    assert winners(screen)[0] != truth
    control = tell_prior(screen, fit=True)
    mean = (await screen.settle()).state.scene.prior_mean
    assert mean > 1 and winners(screen)[0] == truth and "Fitted" in control.shown["remark"]
    assert (await Screen(screen.explorer.workspace).open()).state.scene.prior_mean == mean
    for bad in ("0", "inf", "nan", "1e9", "fit"):
        assert "from 0.001 to" in tell_prior(screen, name="prior_mean", text=bad).shown["problem"]
        assert screen.state.scene.prior_mean == mean


@pytest.mark.slow
@on_loop
async def test_a_views_setting_is_checked_saved_and_left_alone_by_undo():
    screen = await (await Screen().open()).change(view="compare")
    await screen.click("example", "figure_7")
    await screen.click("compare.rank_by", "ml")
    await screen.click("compare.rank_by", "best")
    assert "must be one of ncm, mdc, ml" in screen.text("view-compare")
    screen.state.undo()
    again = await Screen().open(await screen.stored())
    assert "ML ▾" in again.text("leaders")
    assert "NCM ▾" in (await again.change(view_options={"compare.rank_by": 3})).text("leaders")
