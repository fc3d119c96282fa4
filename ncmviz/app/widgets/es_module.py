"""A widget's JavaScript, with the modules that it imports."""

import re
from base64 import b64encode
from pathlib import Path

_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.[^"]+(?=";$)', re.MULTILINE)


def es_module(path: Path) -> str:
    """A widget's module has no address to import from, so its imports become data URLs."""

    def data_url(relative: re.Match[str]) -> str:
        source = es_module(path.parent / relative[0])
        return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"

    return _RELATIVE_IMPORT.sub(data_url, path.read_text(encoding="utf-8"))
