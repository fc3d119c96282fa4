import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import ncmviz
from ncmviz.figures import theme
from ncmviz.figures.plots.contributions import pulls_plot
from ncmviz.studies.contributions import gene_tree_pulls

# Machado, Oliveira & Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(colour, eye):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    seen = np.clip(np.dot(eye, ((rgb + 0.055) / 1.055) ** 2.4), 0, 1)
    x, y, z = np.cbrt(TO_XYZ @ seen / TO_XYZ.sum(axis=1))
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("eye", EYES)
def test_colour_blind_readers_can_tell_the_criteria_apart(eye):
    colours = (lab(colour, EYES[eye]) for colour in (theme.NCM, theme.MDC, theme.ML))
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 20


def test_every_variable_in_the_style_sheets_is_defined():
    package = Path(ncmviz.__file__).parent
    files = (path for kind in ("css", "js", "py") for path in package.rglob(f"*.{kind}"))
    text = theme.css_variables("*") + "".join(path.read_text("utf-8") for path in files)
    used = set(re.findall(r"var\((--ncm-[\w-]+)\)", text))
    assert "--ncm-grid" in used and used <= set(re.findall(r'(--ncm-[\w-]+)[:"]', text))


def test_explained_terms_are_underlined_in_a_way_that_webkit_reads():
    sheets = "".join(p.read_text("utf-8") for p in Path(ncmviz.__file__).parent.rglob("*.css"))
    assert "text-decoration-style: dotted" in sheets
    assert not re.search(r"text-decoration: underline \w", sheets)


def test_axis_titles_keep_their_spacing_in_svg():
    for axis in pulls_plot(gene_tree_pulls("((A,B),C);", "((A,C),B);", "((A,B),C);")).axis:
        assert re.sub(" +", " ", axis.axis_label) == axis.axis_label
