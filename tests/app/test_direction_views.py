import re

import pytest

from ncmviz.formats.networks import parse_network
from ncmviz.state.scene import Pin
from tests.app.headless import markup_of, on_loop, text_of
from tests.app.view_driver import View

THREE = "((A,(B)#H1),(#H1,C));"


def verdict(view, number):
    return text_of(view.part("ncm-verdicts")).split(f"{number}. ")[1].split(f"{number + 1}. ")[0]


def ncm_row(view):
    return text_of(view.part("ncm-preference")).split("NCM")[1].split("MDC")[0]


@pytest.mark.slow
@on_loop
async def test_the_verdicts_and_their_evidence():
    view = await View("direction")
    assert "Yes." in verdict(view, 1)
    assert "0.0865" in verdict(view, 2)
    assert "109 loci" in verdict(view, 3)
    await view.do("verdict", 0)
    assert markup_of(view.part("ncm-evidence")).count('aria-label="Tree') == 4
    await view.do("verdict", 2)
    assert "γ 0.56" in markup_of(view.part("ncm-evidence"))

    assert "First" in ncm_row(view)
    await view.update(tau=1)
    assert "Second" in ncm_row(view)

    await view.edit(THREE)
    assert "Yes." in verdict(view, 2) and "Yes." in verdict(view, 3)
    await view.do("individuals:B", 2)
    assert "0.0425" in verdict(view, 3)
    await view.do("individuals:B", 6).do("verdict", 1)
    assert "±" in verdict(view, 2)
    assert re.search(r"Total variation: [\d.]+ ± [\d.]+", view.text)


@pytest.mark.slow
@on_loop
async def test_choosing_the_second_network():
    view = await View("direction")
    await view.edit("((A,((B,C),#H1)),(D)#H1);")
    impossible = re.search(r'data-value="(\d)"[^>]*><span[^>]*>Impossible', view.markup)[1]
    await view.do("arrow", impossible)
    assert "starts at the root" in view.sentence
    assert "ncm-stale" not in view.panel.sentence._dom_classes
    await view.do("paste", "((A,B),C);")
    assert "lacks D" in view.text

    view = await View("direction", "II")
    await view.do("paste", "(((A,(B,#H1)),(C)#H1),((D)#H2,((#H2,E),F)));")
    assert "0.146" in verdict(view, 2)
    assert re.search('data-action="second"[^>]*aria-pressed="true"', view.markup)


@on_loop
async def test_a_reversal_is_found_again_from_the_saved_network_alone():
    view = await View("direction", "II")
    first = view.sentence
    await view.do("arrow", 3)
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
