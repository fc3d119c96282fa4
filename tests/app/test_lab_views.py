import re

import pytest

from ncmviz.app.panels.labs.accuracy.design import Design
from ncmviz.app.panels.simulated import MECHANISM_TEXTS
from ncmviz.coalescent.prior import Prior
from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.link import read_link, share_link
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.state.site_design import site_design
from ncmviz.state.workspace import shortened, workspace_of
from tests.app.headless import on_loop
from tests.app.view_driver import View


@pytest.mark.parametrize(
    ("name", "action", "value"),
    [("consistency", "tree", "((((A,B),C),D),E);"), ("agreement", "species", 6)],
)
@pytest.mark.slow
@on_loop
async def test_an_old_result_fades_when_its_successor_is_cancelled(name, action, value):
    view = await View(name)
    assert view.sentence and not view.is_faded
    await view.do(action, value).cancel()
    assert view.is_faded and not view.sentence and "Stopped" in view.text
    scene = view.state.scene
    await view.click_plot(0.1, 0.1)
    assert view.state.scene.data is scene.data


@pytest.mark.slow
@on_loop
async def test_infinite_data_that_tie_the_truth_with_its_reversals_are_not_said_to_find_it():
    view = await View("accuracy")
    assert "With unlimited loci NCM is misled, and MDC finds the truth" in view.sentence
    assert view.sentence.startswith("MDC finds the truth most often")
    await view.do("truth", "own")
    assert "With unlimited loci each of NCM and MDC finds the truth" in view.sentence
    await view.edit("((A,(B)#H1),(#H1,C));").do("truth", "own")
    assert "ties the truth with 2 reversals" in view.sentence


@pytest.mark.slow
@on_loop
async def test_a_study_that_the_user_started_goes_on_while_hidden():
    view = await View("accuracy")
    panel = view.do("seed", 1).panel
    view.update(view="simulate")
    assert panel.job.running
    await view
    assert not view.update(view="accuracy").panel.job.running
    assert view.panel.result.experiment.seed == 1


@pytest.mark.slow
@on_loop
async def test_the_fitted_prior_corrects_the_papers_case_but_not_unequal_edges():
    view = await View("accuracy")
    assert "every t = 2" in view.text and "Examples have t = 1" in view.text
    await view.do("study", "Fit the prior")
    assert re.search(r"corrects (\d\d) of NCM's \1 errors\.", view.sentence)
    assert "NCM-fit in 100%" in view.sentence

    await view.do("study", "Unequal edges")
    corrected, errors = re.search(r"corrects (\d+) of NCM's (\d+)", view.sentence).groups()
    assert 2 * int(corrected) < int(errors)
    result = view.panel.result
    assert result.correct("ml")[-1] > result.correct("ncm-fit")[-1]
    # Each data set has a truth of its own, which must come with it.
    wrong = next(value for value in view.values("open") if not value.startswith("0 "))
    await view.do("open", wrong)
    assert view.state.scene.data.truth == result.experiment.truth_of(int(wrong.split()[0]))


@pytest.mark.parametrize("truth", ["I", "5", "own"])
@pytest.mark.parametrize("mechanism", MECHANISM_TEXTS)
def test_every_choice_of_truth_and_mechanism_makes_an_experiment(truth, mechanism):
    design = Design(gamma="0.1", mechanism=mechanism, doubled="B").with_choice("truth", truth)
    experiment = design.experiment(parse_network("((A,B),C);"), Prior(3, 2))
    assert (experiment.tau, experiment.prior_mean) == (3, 2)
    assert len(experiment.data_set(5, 1).individuals) == {"I": 5, "5": 5, "own": 4}[truth]
    assert f'value="{experiment.mechanism}" selected' in design.controls(experiment)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "action", "value"),
    [
        ("histories", "tree", 0),
        ("histories", "open", 1),
        ("histories", "histories.page", "average"),
        ("gene_trees", "order", "count"),
        ("direction", "direction.evidence", "ncm"),
        ("consistency", "turn", "consistency"),
        ("ordering", "turn", "ordering"),
        ("agreement", "size", 4),
        ("accuracy", "replicates", 5),
        ("simulate", "source", "prior"),
        ("heterotachy", "page", "bridge"),
    ],
)
@on_loop
async def test_views_follow_the_priors_mean(name, action, value):
    def numbers(view):
        return re.findall(r"\d[\d.]*", view.text)

    view = await View(name)
    before = numbers(await view.do(action, value))
    moved = numbers(await view.update(prior_mean=0.2))
    fresh = await View(name, prior_mean=0.2)
    assert before != moved
    # An open history is followed to its new rank, which a fresh view cannot know.
    assert action == "open" or moved == numbers(await fresh.do(action, value))


@on_loop
async def test_a_lesson_can_hide_the_heterotachy_labs_results():
    view = await View("heterotachy", hidden=frozenset({"results"}))
    assert "Make your prediction" in view.sentence
    assert not any(words in view.text for words in ("wrong", "0.224", "picks", "Neither"))
    await view.do("page", "bridge")
    assert "<table" not in view.markup
    await view.do("page", "why").update(hidden=frozenset())
    assert "picks AC|BD (wrong)" in view.sentence


@on_loop
async def test_the_ordering_follows_tau_the_network_and_clicks():
    view = await View("ordering")
    assert "Drag τ below 0.424" in view.sentence
    await view.update(tau=0.1)
    assert "6 pairs" in view.sentence and "MDC prefers the first" in view.text
    (kept,) = (data for data in view.sources("size") if len(data["x"]) > 9)
    await view.click_plot(kept["x"][0], kept["y"][0])
    assert "This tree is in order with all others" in view.text
    await view.edit("((A,B),C);")
    assert "Among the 3 gene trees" in view.sentence and "No pair is out of order" in view.text


@pytest.mark.slow
@on_loop
async def test_one_set_is_not_called_sets():
    view = await View("agreement")
    await view.do("species", 3)
    assert "of the 1 set of 3 gene trees" in view.sentence


@on_loop
async def test_a_typed_mixture_outlasts_an_edit_and_is_credited():
    view = await View("simulate", network=parse_network("((A,B):1,C);"))
    view.do("source", "mixture").do("second", "((A,B):0.25,C);").do("share", "0.3")
    await view.edit("((A,B):2,C);").do("individuals:B", 2).do("run")
    credit = view.state.scene.data.credit
    assert "0.25" in view.text
    assert "):0.25" in credit and "share of 0.3" in credit and "2 of B" in credit
    assert "0.25" not in view.do("suggest").text
    await view.update(tau=2).do("source", "prior").do("run")
    assert "τ = 2" in view.state.scene.data.credit


@on_loop
async def test_the_form_of_a_simulation_travels_in_a_link():
    view = await View("simulate", network=parse_network("((A,'B=1+b'):1,C);"))
    view.do("source", "mixture").do("second", "((A,'B=1+b'):0.25,\nC);").do("share", "0.3")
    await view.do("individuals:B=1+b", 2).do("loci", 70).do("seed", 5).do("run")
    stored = read_link(share_link(shortened(workspace_of(view.state.scene))))

    other = await View("simulate", network=stored.network)
    await other.update(view_options=stored.settings["view_options"])
    assert 'value="70"' in other.markup and "0.25" in other.text
    await other.do("run")
    assert other.state.scene.data.credit == view.state.scene.data.credit


@on_loop
async def test_simulated_data_depend_on_the_seed_and_the_mechanism():
    view = await View("simulate")
    await view.edit("((('<b>A',B):0.3,C):0.3,D);").do("loci", "many").do("run")
    assert "must be a number" in view.text and view.state.scene.data.label == "Scenario I"

    async def simulated(action="run"):
        genes = (await view.do(action)).state.scene.genes
        return dict(zip(genes.topologies, genes.weights, strict=True))

    view.do("loci", 300)
    first = await simulated()
    assert sum(first.values()) == 300 and "&lt;b&gt;A" in view.markup
    assert await simulated("again") != first
    view.do("seed", 1)
    assert await simulated() == first

    view.do("individuals:B", 2)
    earlier = [await simulated()]
    for source in ("uniform", "prior", "mixture"):
        view.do("source", source)
        earlier.append(await simulated())
        assert earlier[-1] not in earlier[:-1] and "B_2" in view.markup


@on_loop
async def test_the_infinite_sites_follow_the_partitions():
    view = await View("heterotachy")
    assert "r > 0.224 under parsimony and r > 0.282 under likelihood" in view.sentence
    assert view.sentence.startswith("Neither method finds") and "sum to 1.404" in view.text
    await view.do("partition", "AC").do("partition", "BD")
    assert "at least one partition" in view.text and view.is_faded
    await view.do("partition", "AD").do("partition", "BD")
    assert "r > 0.120 under parsimony and r > 0.065 under likelihood" in view.sentence
    assert view.sentence.startswith("Only likelihood finds")
    await view.do("AD", "<b>")
    assert "not “<b>”" in view.text
    await view.do("AD", "3")
    assert 'role="alert"' not in view.markup and "r > " in view.sentence
    assert "0.120" not in view.sentence


@pytest.mark.slow
@on_loop
async def test_simulations_figures_and_the_bridge():
    view = await View("heterotachy")
    await view.do("page", 4).cancel()
    assert "Stopped." in view.text
    await view.do("replicates", 5)
    assert len(view.sources("f")) == 4
    await view.do("page", 1)
    assert "in 9, parsimony ahead in 2, likelihood ahead in 4" in view.sentence
    assert len(view.sources("f")) == 30

    await view.do("page", "simulate").do("method", "known").do("longest", 0.8)
    assert [curve["r"][-1] for curve in view.sources("f")] == pytest.approx([0.8] * 3)
    assert [curve["f"][-1] for curve in view.sources("f")] == [1, 1, 1]
    await view.do("sites", 0)
    assert "from 2 to 10,000,000" in view.text

    await view.do("page", "bridge")
    assert "xxyy xyxz xyxz, parsimony picks AB|CD and integration AC|BD" in view.text
    await view.update(tau=0.5)
    assert "τ = 0.5" in view.sentence


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("accuracy", {"replicates": 5, "truth": "own", "doubled": "B", "seed": 1}),
        ("agreement", {"species": 3, "repeats": 1, "size": 5}),
        ("direction_map", {"t": 1.5, "y": 0.3}),
        ("consistency", {"tree": "((A,B),(C,D));"}),
        ("heterotachy", {"partition": "AD", "AC": "3", "model": "k2p+g", "longest": "0.6"}),
        ("heterotachy", {"page": "simulate", "replicates": 5, "method": "known", "resample": ""}),
    ],
)
@on_loop
async def test_a_labs_settings_are_in_a_link(name, choices):
    view = await View(name)
    first = view.text
    for action, value in choices.items():
        await view.do(action, value)
    await view.edit("((A,B),(C,D));" if name == "accuracy" else str(view.state.scene.network))
    linked = read_link(share_link(shortened(workspace_of(view.state.scene))))
    again = await View(name, **{key: v for key, v in linked.settings.items() if key != "view"})
    assert again.text == view.text != first and not again.is_faded


@on_loop
async def test_the_heterotachy_labs_controls_follow_its_settings():
    view = await View("heterotachy")
    assert site_design(view.state.scene) == HeterotachyDesign()
    sliders = view.panel._controls._sliders
    sliders["long"].value = 0.02
    await view.do("AC", "3")
    assert site_design(view.state.scene) == HeterotachyDesign(
        long=0.02, short=0.02, proportions=[3, 1]
    )
    typed_over = view.markup
    await view.update(view_options={})
    assert [slider.value for slider in sliders.values()] == [0.75, 0.05, 0.1]
    assert view.state.scene.view_options == {} and view.markup != typed_over
