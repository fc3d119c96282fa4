import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest

from ncmviz.analysis.arrows import arrows, major_clades
from ncmviz.analysis.records import ResultTable, Rival
from ncmviz.figures.layout.rectangular import lay_out_rectangular
from ncmviz.figures.result.figure import draw_result
from ncmviz.figures.result.placing import Box
from ncmviz.figures.svg import text_width
from ncmviz.formats.networks import parse_network
from tests.report.results import one_pulse, random_fit, result_for

SVG = "{http://www.w3.org/2000/svg}"


def texts(element, x=0.0, y=0.0):
    """Each piece of text with the box that its letters take."""
    if moved := re.fullmatch(r"translate\((.*) (.*)\)", element.get("transform", "")):
        x, y = x + float(moved[1]), y + float(moved[2])
    if element.tag == SVG + "text":
        size = float(element.get("font-size"))
        width = text_width(element.text, size)
        left = x + float(element.get("x")) - width / 2 * (element.get("text-anchor") == "middle")
        base = y + float(element.get("y"))
        yield element.text, Box(left + 0.2, base - 0.75 * size, left + width - 0.2, base)
    for child in element:
        yield from texts(child, x, y)


@pytest.mark.parametrize("seed", range(40))
def test_the_backbone_is_the_major_tree_and_arrows_are_upright(seed):
    network = random_fit(seed, species=4 + seed % 9, reticulations=1 + seed % 4).network
    layout = lay_out_rectangular(network)
    backbone, across = layout.backbone, layout.unscaled()
    clades = {clade for clade in backbone.clades() if 1 < len(clade) < len(network.species)}
    assert clades == major_clades(network).keys()
    assert all(across[parent] < across[child] for parent, child in layout.edges)
    for edge, (tail, head) in layout.arrows.items():
        assert across[tail] == across[head] and layout.rows[tail] != layout.rows[head]
        assert backbone.clades()[head] in (arrows(network)[edge].recipient, frozenset())
        is_unsampled = arrows(network)[edge].unsampled_donor
        assert backbone.clades()[tail] == (set() if is_unsampled else arrows(network)[edge].donor)


@pytest.mark.parametrize("seed", range(10))
def test_known_lengths_are_to_scale(seed):
    fit = random_fit(seed, species=8, reticulations=seed % 4)
    layout, lengths = lay_out_rectangular(fit.network), fit.identified.lengths
    across, unit = layout.scaled(lengths, fit.endless)
    drawn = {edge: (across[b] - across[a]) / unit for (a, b), edge in layout.edges.items()}
    known = lengths.keys() - layout.arrows.keys()
    assert known and {e: drawn[e] for e in known} == pytest.approx({e: lengths[e] for e in known})
    assert all(drawn[edge] > 0 for edge in drawn.keys() - known)


@pytest.mark.parametrize("to_scale", [False, True])
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_no_text_is_lost_cut_off_or_overprinted(seed, to_scale):
    result = result_for(random_fit(seed, species=12, reticulations=4))
    rivals = ResultTable("", Rival, [Rival(result.network, 0.5, 0.25, "")] * 3)
    svg = ElementTree.fromstring(
        draw_result(replace(result, indistinguishable=rivals), to_scale=to_scale)
    )
    found, width, height = list(texts(svg)), float(svg.get("width")), float(svg.get("height"))
    for text, box in found:
        assert min(box) >= 0 and box.right <= width and box.bottom <= height, text
    assert not [(a, b) for (a, one), (b, other) in combinations(found, 2) if one.meets(other)]
    words = [text for text, _ in found]
    assert {name.replace("_", " ") for name in result.network.species} <= set(words)
    assert sum(text == "87" or text.endswith(": 87") for text in words) == len(result.clades)
    for place, flow in enumerate(result.gene_flow, 1):
        assert any(text.startswith(f"[{place}] γ = {flow.gamma:.2f}") for text in words)
    assert "1 more not drawn" in " ".join(words)


def test_a_donor_above_the_root_is_a_dashed_lineage():
    fit = replace(one_pulse().fit, network=parse_network("(((A,(B)#H1:::0.7),C),#H1);"))
    ghost = draw_result(result_for(fit))
    assert "Unsampled or extinct donor" in ghost and ghost.count('dasharray="4 4"') == 2
    assert "dasharray" not in draw_result(one_pulse(), rivals=False)


def test_a_gamma_that_the_data_leave_open_gets_no_number():
    result = one_pulse()
    assert "γ = ?" in draw_result(result) and "fit equally well" in draw_result(result)
    known = result_for(replace(result.fit, unidentified_gammas=frozenset()))
    assert f"γ = {result.gene_flow[0].gamma:.2f}" in draw_result(known)
