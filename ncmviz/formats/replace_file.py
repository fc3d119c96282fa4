"""Writing a file so that a failure or a kill midway leaves the old one whole."""

import os
import secrets
import shutil
from pathlib import Path

from ncmviz.errors import InputError


def replace_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file beside the old one, and then move it into its place."""
    given = Path(path).expanduser()
    try:
        if given.exists() and not given.is_file():
            given.write_bytes(content)  # A pipe or a device must not be replaced.
        else:
            _replace(given.resolve(), content)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}.") from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".ncmviz-{secrets.token_hex(6)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # A read-only file stays protected.
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
