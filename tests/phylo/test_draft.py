import pytest

from ncmviz.errors import InputError
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.network import Network


def frozen(links, **options):
    """Links such as "r-A:1::0.3", between nodes that are species if they are capitals."""
    draft = Draft()
    for link in links.split():
        ends, length, _, gamma = (*link.split(":"), "", "", "")[:4]
        parent, child = ends.split("-")
        numbers = {"length": length, "gamma": gamma}
        draft.add(parent, child, **{key: float(text) for key, text in numbers.items() if text})
        if child.isupper():
            draft.names[child] = child
    return str(Network.from_draft(draft, **options))


@pytest.mark.parametrize(
    ("links", "tidied"),
    [
        ("r-x:1 x-y:2 y-A:3 r-B:1", "(A:6,B:1);"),
        ("s-t:1 t-r:1 r-A r-B", "(A,B);"),
        ("r-x:1 x-A:1 x-y y-z r-B:1", "(A:2,B:1);"),
        ("r-x r-y x-A y-B x-h y-h", "(A,B);"),
        ("r-x r-h x-A x-h h-B h-C", "((A,((B,C))#H1),#H1);"),
        ("r-x r-B x-A x-B", "((A,(B)#H1),#H1);"),
        ("r-x r-y:1 y-h:2::0.3 x-A x-h h-B", "((A,(B)#H1:::0.7),#H1:3::0.3);"),
    ],
    ids=[
        "one-child nodes",
        "chain above the root",
        "nameless tips",
        "childless reticulation",
        "reticulation with two children",
        "reticulate leaf",
        "γ of a joined edge",
    ],
)
def test_tidying(links, tidied):
    assert frozen(links) == tidied


def test_parallel_edges_are_refused_or_dissolve_into_the_major_one():
    links = "r-A:1 r-x:1 x-y:2 y-h:3::0.8 x-h:9::0.2 h-B:1"
    with pytest.raises(InputError, match="Parallel edges"):
        frozen(links)
    assert frozen(links, dissolve_parallel=True) == "(A:1,B:7);"


def test_dissolving_one_reticulation_can_dissolve_the_next():
    assert frozen("r-A r-x x-y y-g y-g g-h x-h h-B", dissolve_parallel=True) == "(A,B);"


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ("r-A r-x x-y y-x y-B", "cycle"),
        ("r-A r-h s-h s-B h-C", "one root"),
        ("r-x r-y r-h x-h y-h x-A y-B h-C", "two parents"),
        ("r-A", "2 to 200 species"),
    ],
)
def test_what_is_no_network_is_refused(links, message):
    with pytest.raises(InputError, match=message):
        frozen(links)
