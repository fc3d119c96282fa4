import pytest

from ncmviz.app.saving.sharing import SERVER_VARIABLE, destination
from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.file import Workspace
from ncmviz.formats.workspace.link import read_link, share_link

CLASS = {SERVER_VARIABLE: "http://10.0.0.7:8866/?token=secret"}
HUB = {"JUPYTERHUB_SERVICE_PREFIX": "/user/a/", "JUPYTERHUB_API_TOKEN": "secret"}
BINDER = HUB | {"BINDER_PERSISTENT_REQUEST": "v2/gh/o/r/1"}
APP = "user/a/voila/render/app.ipynb"


@pytest.mark.parametrize(
    ("page", "base", "environment", "start", "readers"),
    [
        ("http://127.0.0.1:8866/", "/", CLASS, "http://10.0.0.7:8866/#", "entering the token"),
        ("http://lab.example:80/", "/", CLASS, "http://lab.example:80/#", "who can reach"),
        (f"https://h/{APP}", "/user/a/", HUB, "https://h/hub/user-redirect/", "if app.ipynb is"),
        (f"https://h/{APP}", "/user/a/", BINDER, "https://mybinder.org/v2/", "Binder session"),
        ("http://localhost:8888/lab", "/", {}, "http://localhost:8888/voila/", "computer only"),
        ("vscode-webview://1a2b/index.html", "", {}, "http://127.0.0.1:8866/#", 'ncmviz "LINK"'),
        ("https://editor.example/frame", "", {}, "http://127.0.0.1:8866/#", 'ncmviz "LINK"'),
    ],
)
def test_a_link_leads_where_the_card_says(page, base, environment, start, readers):
    target = destination(page, base, environment)
    link = share_link(Workspace(parse_network("((A,B),(C,D));"), example="I"), app=target.address)
    assert link.startswith(start) and read_link(link).example == "I"
    assert readers in target.readers and "secret" not in repr(target)
    assert target.offers_token == (environment is CLASS)


def test_only_the_commands_own_token_can_be_included():
    own = destination("http://127.0.0.1:8866/", "/", CLASS, with_token=True)
    assert own.address == CLASS[SERVER_VARIABLE] and "holds the token" in own.readers
    assert "secret" not in repr(destination(f"https://h/{APP}", "/user/a/", HUB, with_token=True))
