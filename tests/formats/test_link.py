import base64
import random
import tracemalloc
import zlib
from urllib.parse import parse_qs, urlsplit

import pytest

from ncmviz.errors import InputError
from ncmviz.examples.networks import paper_network
from ncmviz.formats.workspace.file import Workspace, workspace_bytes
from ncmviz.formats.workspace.link import (
    MARK,
    LinkTooLongError,
    public_address,
    read_link,
    share_link,
)
from ncmviz.phylo.gene_trees import GeneTrees
from tests.support.generated import random_tree
from tests.support.hostile import hostile_workspace

BINDER = {
    "BINDER_LAUNCH_HOST": "https://binder.example/",
    "BINDER_PERSISTENT_REQUEST": "v2/gh/lab/ncmviz/0a1b",
    "JUPYTERHUB_SERVICE_PREFIX": "/user/x1/",
}
HUB = {"JUPYTERHUB_SERVICE_PREFIX": "/j/user/ann/", "JUPYTERHUB_BASE_URL": "/j/"}


def test_a_link_holds_the_whole_workspace():
    workspace = hostile_workspace(tau=0.3, view="pulls")
    assert workspace_bytes(read_link(share_link(workspace))) == workspace_bytes(workspace)


def test_a_link_to_an_example_is_short():
    assert len(share_link(Workspace(paper_network("6a"), example="mosquitoes"))) < 300


@pytest.mark.parametrize(
    ("page", "base", "environment", "expected"),
    [
        ("/?token=secret#old", "/", {}, "/"),
        ("/apps/ncm/?token=secret", "/apps/ncm/", {}, "/apps/ncm/"),
        ("/j/voila/render/app.ipynb?token=secret", "/j/", {}, "/j/voila/render/app.ipynb"),
        ("/lab/workspaces/auto-x/tree/a%20b/c.ipynb", "/", {}, "/voila/render/a%20b/c.ipynb"),
        ("/notebooks/c.ipynb", "/", {}, "/voila/render/c.ipynb"),
        ("/lab", "/", {}, "/voila/render/app.ipynb"),
        (
            "/j/user/ann/lab/tree/c.ipynb",
            "/j/user/ann/",
            HUB,
            "/j/hub/user-redirect/voila/render/c.ipynb",
        ),
    ],
)
def test_the_public_address(page, base, environment, expected):
    found = public_address(f"https://ann:secret@host.example:81{page}", base, environment)
    assert found == f"https://host.example:81{expected}"


def test_on_binder_a_link_launches_a_new_session():
    page = "https://hub.example/user/x1/voila/render/app.ipynb?token=secret"
    link = share_link(hostile_workspace(tau=2), app=public_address(page, "/user/x1/", BINDER))
    assert link.startswith("https://binder.example/v2/gh/lab/ncmviz/0a1b?urlpath=")
    (onward,) = parse_qs(urlsplit(link).query)["urlpath"]
    assert onward.startswith(f"voila/render/app.ipynb{MARK}")
    assert read_link(f"https://hub.example/user/x2/{onward}").tau == read_link(link).tau == 2


@pytest.mark.parametrize(("trees", "leaves"), [(2000, 9), (3000, 150)])
@pytest.mark.slow
def test_large_data_is_sent_to_a_file(trees, leaves):
    rng, names = random.Random(0), [f"n{number}" for number in range(leaves)]
    table = {(random_tree(rng, names[:9]), *names[9:], "z"): 1 for _ in range(trees)}
    with pytest.raises(LinkTooLongError, match="workspace file instead"):
        share_link(Workspace(paper_network("4a"), GeneTrees.from_frequencies(table)))


def test_a_damaged_link_is_refused():
    rng, link = random.Random(0), share_link(hostile_workspace())
    for _ in range(300):
        at = rng.randrange(link.index("=") + 1, len(link) - 8)
        cut = link[:at] + rng.choice(["", "é" + link[at:], " " + link[at:], link[at + 1 :]])
        with pytest.raises(InputError):
            read_link(cut)


def test_inflation_stops_at_the_limit():
    link = MARK + base64.urlsafe_b64encode(zlib.compress(b" " * 11_000_000, 9)).decode()
    tracemalloc.start()
    with pytest.raises(InputError, match="at most 2 MB"):
        read_link(link)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6_000_000
