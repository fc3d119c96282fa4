import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Tests, and the programs that they start, leave the user's cached tables alone.
_cache = tempfile.TemporaryDirectory(prefix="ncmviz-test-cache-")
os.environ["NCMVIZ_CACHE"] = _cache.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).with_name("browser")):
            item.add_marker("browser")


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's data sets, which the project does not ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED / "data"
