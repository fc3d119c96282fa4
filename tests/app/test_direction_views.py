import re

import pytest

from ncmviz.formats.networks import parse_network
from ncmviz.state.scene import Pin
from tests.app.headless import markup_of, on_loop
from tests.app.view_driver import View

THREE = "((A,(B)#H1),(#H1,C));"


def ncm_row(view):
    return view.text.split("On the loaded data")[1].split("MDC")[0]


def bars(view):
    return [float(share) for share in re.findall(r"</i>([\d.]+)%", view.markup)]


@pytest.mark.slow
@on_loop
async def test_the_answer_and_its_evidence():
    view = await View("direction")
    assert view.sentence.startswith("Yes, with about 109 loci.")
    assert "KL divergence: 0.0425" in view.text
    assert (
        round(max(map(float, re.findall(r"::([\d.]+)", view.markup.split("closest")[1]))), 2)
        == 0.56
    )
    assert bars(view)[2] == pytest.approx(
        100 * view.state.scene.genes.weights.max() / 1000, abs=0.1
    )
    await view.do("direction.evidence", "displayed")
    assert markup_of(view.part("ncm-direction-evidence")).count('aria-label="Tree') == 4
    assert "are the same" in view.text
    await view.do("direction.evidence", "ncm")
    assert "Total variation: 0.0865" in view.text and bars(view)[:2] == [29.1, 32.8]

    assert "prefers yours" in ncm_row(view)
    await view.update(tau=1)
    assert "prefers the other" in ncm_row(view)

    await view.edit(THREE)
    assert view.sentence.startswith("No, not with any") and "variation: 0." in view.text
    await view.do("individuals:B", 2)
    assert "109 loci" in view.sentence
    await view.do("individuals:B", 6)
    assert re.search(r"Total variation: [\d.]+ ± [\d.]+", view.text)


@pytest.mark.slow
@on_loop
async def test_choosing_the_second_network():
    view = await View("direction")
    assert "Same displayed trees:" not in view.text  # Its look-alikes are its two reversals.
    await view.edit("((A,((B,C),#H1)),(D)#H1);")
    await view.do("second", re.search(r'value="(\d)"[^>]*>[^<]*impossible', view.markup)[1])
    assert "starts at the root" in view.sentence
    assert "ncm-stale" not in view.panel.sentence._dom_classes
    await view.do("paste", "((A,B),C);")
    assert "lacks D" in view.text

    view = await View("direction", "II")
    alike = str(parse_network("(((A,(B,#H1)),(C)#H1),((D)#H2,((#H2,E),F)));"))
    assert f"Same displayed trees: {alike}" in view.text
    await view.do("second", alike).do("direction.evidence", "ncm")
    assert "403 loci" in view.sentence and "0.146" in view.text
    assert f'value="{alike}" selected' in view.markup


@pytest.mark.slow
@on_loop
async def test_the_map_has_the_priors_mean_as_an_axis_and_follows_it():
    view = await View("direction_map")
    assert "NCM picks the wrong direction when edges are longer than 1.95" in view.sentence
    await view.do("t", 2)
    assert "NCM is wrong" in view.text
    await view.update(prior_mean=1.4)
    assert "NCM is right," in view.text and "1.95" not in view.sentence

    await view.do("direction_map.axis", "prior_mean")
    assert "μ = 1," in view.sentence and "1.95" in view.sentence
    await view.click_plot(2, 3)
    await view.do("load")
    scene = view.state.scene
    assert (scene.prior_mean, scene.view, scene.data.truth) == (3, "direction", scene.network)
    assert "prefers yours" in ncm_row(view)


@pytest.mark.slow
@on_loop
async def test_a_reversal_is_found_again_from_the_saved_network_alone():
    view = await View("direction", "II")
    first = view.sentence
    await view.do("second", 3)
    reopened = await View("direction", "II", second=parse_network(str(view.state.scene.second)))
    assert reopened.sentence == view.sentence != first
    assert reopened.text == view.text


@on_loop
async def test_a_tree_inside_the_network_gets_no_support_figure():
    tree = parse_network("((A,(B,C)),D);")
    view = await View("direction", pins=(Pin("Tree", tree),), second=tree)
    assert "%" not in ncm_row(view) and "resampling cannot judge it" in view.text


@pytest.mark.parametrize("name", ["direction", "direction_map", "fit"])
@on_loop
async def test_names_stay_text(name):
    species = "<img src=x onerror=alert(1)>"
    view = await View(name, network=parse_network(f"((A,('{species}')#H1),(#H1,C));"))
    assert species in (view.sentence if name == "direction" else view.text)
    assert "<img" not in view.markup


@on_loop
async def test_fitted_numbers_go_on_the_network_and_a_useless_button_is_not_offered():
    view = await View("fit")
    assert "−1,961.67" in view.sentence
    await view.do("use")
    assert str(view.state.scene.network) == "((A,((B,C):1)#H1:0::0.5):1,(#H1:0::0.5,D):1);"
    assert "Put on my network" not in view.text and "has these numbers" in view.text
    await view.edit("((A,(B)#H1),(#H1,D));")
    assert "γ ?" in view.markup
    await view.edit("(A,B);")
    assert "Put on my network" not in view.text and "identify no number" in view.text
