"""The files of a report."""

import io
import os
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ncmviz.analysis.result import Inference
from ncmviz.errors import InputError
from ncmviz.exports.csv_text import columns_csv
from ncmviz.figures.result.figure import draw_result
from ncmviz.formats.replace_file import replace_file
from ncmviz.formats.workspace.file import Workspace, workspace_bytes
from ncmviz.formats.workspace.settings import InferOptions, Pin
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.report.document import report_page
from ncmviz.report.methods import methods, reading_options, references
from ncmviz.report.sections import Subject

PAGE = "report.html"


def write_report(result: Inference, folder: str | os.PathLike[str], *, label: str = "") -> Path:
    """Write report.html, the figure, the network, CSV tables, the methods and a workspace.

    Args:
        result: What `infer` returns.
        folder: Made if need be. A file of the same name is replaced once its successor is whole.
        label: A name for the data, which heads the report.

    Returns:
        The path of report.html.

    >>> from ncmviz.analysis.infer import infer
    >>> result = infer(20 * "((A,B),C);", reticulations=1, bootstrap=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(result, folder).name
    'report.html'
    """
    check_folder(folder)
    files, path = report_files(Subject(result, label)), Path(folder).expanduser()
    # One protected file must not leave the folder with parts of two reports.
    for file in (path / name for name in files):
        if file.is_dir() or (file.exists() and not os.access(file, os.W_OK)):
            raise InputError(f"Cannot replace {str(file)!r}. Choose another folder.")
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        replace_file(path / name, content)
    return path / PAGE


def check_folder(folder: str | os.PathLike[str]) -> None:
    """Refuse a folder that can be neither written nor made. Nothing is left behind."""
    path = Path(folder).expanduser().absolute()
    try:
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write in {str(folder)!r}: {error.strerror}.") from None


def report_files(subject: Subject, progress: Progress = silent) -> dict[str, bytes]:
    """By name. Every result has the same names, so a new report leaves nothing of an old one."""
    result = subject.result
    texts = {
        PAGE: report_page(subject),
        "network.svg": draw_result(result),
        "network_to_scale.svg": draw_result(result, to_scale=True),
        "network.nwk": f"{result.network}\n",
        "methods.txt": "\n\n".join([methods(result, subject.reading), *references(result)]) + "\n",
    }
    tables = result.tables()
    for at, (name, columns) in enumerate(tables.items()):
        texts[f"{name}.csv"] = columns_csv(columns, nth_part(progress, at, 2 * len(tables)))
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    workspace = workspace_bytes(_workspace(subject), progress=part(progress, 0.5, 1))
    return files | {"workspace.json": workspace}


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def _workspace(subject: Subject) -> Workspace:
    result = subject.result
    others = [(f"{row.criterion.upper()}'s choice", row.network) for row in result.criteria]
    others += [(f"As good {n}", row.network) for n, row in enumerate(result.indistinguishable, 1)]
    return Workspace(
        result.fit.identified,
        result.genes,
        pins=tuple(
            Pin(name, other.topology()) for name, other in others if other != result.network
        ),
        reticulations=max(len(result.gene_flow), 1),
        view="result",
        inference=InferOptions._make(result.options[name] for name in InferOptions._fields),
        label=subject.label or Workspace.label,
        credit=subject.credit,
        reading=reading_options(result, subject.reading),
    )
