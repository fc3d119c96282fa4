"""From paths, folders, archives and uploaded bytes to named texts. Nothing is written to disk."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from ncmviz.errors import InputError
from ncmviz.formats.limits import ON_DISK, Limits, check_file_count
from ncmviz.progress import Progress, silent

_MAX_WRAPPINGS = 3
_LONGEST_NAME = 500
_CHUNK = 1 << 22
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
_ZIP = b"PK\x03\x04"
_COMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_RAXML_TREES = re.compile(r"(^|/)RAxML_(?!info|log)[^/]*$")
_NEVER_TREES = re.compile(
    r"(^|/)(\.[^/]*|RAxML_(info|log)\.[^/]*|(LICEN[CS]E|README)[^/]*)$"
    r"|\.(log|err|iqtree|ckp|mldist|model|bestModel|rba|splits\.nex|p|mcmc|reduced|xml|json|html"
    r"|fa|fas|fasta|fna|faa|fastq|aln|phylip|vcf|bam|md|pdf|png|jpe?g|svg|docx|xlsx"
    r"|py|ipynb|r|jl|pl|sh)(\.(gz|bz2|xz))?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TextFile:
    name: str
    """Empty for text that was typed."""
    text: str


@dataclass
class Files:
    """Gathers texts, and stops as soon as they pass the limits."""

    limits: Limits = ON_DISK
    progress: Progress = silent
    texts: list[TextFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Files of a folder or an archive that were not opened: logs, alignments and the like."""
    not_text: list[str] = field(default_factory=list)
    _bytes: int = 0

    def add_text(self, text: str, name: str = "") -> None:
        self.limits.check_bytes(len(text), name or "The text")
        if "\0" in text or (not text.isascii() and _SURROGATE.search(text)):
            self.not_text.append(name or "The text")
        else:
            clean = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
            self.texts.append(TextFile(name, clean))

    def add_path(self, path: str | os.PathLike[str]) -> None:
        """Add a file, or all the files in a folder and its subfolders."""
        try:
            top = Path(path).expanduser()
            if not top.is_dir():
                self._add_file(top, str(path))
                return
            inside = {file.relative_to(top).as_posix(): file for file in _walk(top)}
            for name in sorted(inside, key=_natural_order):
                if self._wants(name):
                    self._add_file(inside[name], name)
        except OSError as error:
            raise InputError(
                f"Cannot read {str(error.filename or path)[:200]!r}: {error.strerror}. "
                "Give the path of a file or folder, or Newick text."
            ) from None

    def add_stream(self, name: str, stream: IO[bytes], wrappings: int = 0) -> None:
        """Add a file that may be compressed, or a zip or tar archive."""
        name, data = name[-_LONGEST_NAME:], io.BytesIO()
        while chunk := stream.read(_CHUNK):
            self._bytes += data.write(chunk)
            self.limits.check_bytes(self._bytes, name)
            self.progress(0.0)
        data.seek(0)
        head = data.read(262)
        data.seek(0)
        if not (head.startswith((_ZIP, *_COMPRESSORS)) or head[257:] == b"ustar"):
            try:
                self.add_text(str(data.getbuffer(), json.detect_encoding(head)), name)
            except UnicodeDecodeError:
                self.not_text.append(name)
            return
        if wrappings == _MAX_WRAPPINGS:
            raise InputError(
                f"{name}: archives may nest at most {wrappings} deep. Unpack it first."
            )
        try:
            for inner_name, inner in self._members(name, head, data):
                self.add_stream(inner_name, inner, wrappings + 1)
        except InputError:
            raise
        except (*_DAMAGED, RuntimeError, ValueError, MemoryError) as error:
            raise InputError(f"{name} cannot be unpacked ({error}). Pack it again.") from None

    def _add_file(self, path: Path, name: str) -> None:
        self.limits.check_bytes(self._bytes + path.stat().st_size, name)
        with path.open("rb") as stream:
            self.add_stream(name, stream)

    def _members(self, name: str, head: bytes, data: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        if magic := next(filter(head.startswith, _COMPRESSORS), None):
            yield re.sub(r"\.(gz|bz2|xz)$", "", name), _COMPRESSORS[magic](data)
        elif head.startswith(_ZIP):
            archive = zipfile.ZipFile(data)
            if {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
                self.not_text.append(name)  # a workbook or a document
                return
            for info in sorted(archive.infolist(), key=lambda info: _natural_order(info.filename)):
                if not info.filename.endswith("/") and self._wants(info.filename):
                    # zipfile unpacks the other methods with no bound on memory.
                    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise zipfile.BadZipFile("only ordinary zip compression is read")
                    yield info.filename, archive.open(info)
        else:
            with tarfile.open(fileobj=data, mode="r:", errors="replace") as tar:
                for member in sorted(tar, key=lambda member: _natural_order(member.name)):
                    if member.isfile() and self._wants(member.name):
                        yield member.name, tar.extractfile(member) or io.BytesIO()

    def _wants(self, name: str) -> bool:
        check_file_count(len(self.texts) + len(self.skipped) + len(self.not_text) + 1)
        if holds_no_trees(name):
            self.skipped.append(name)
            return False
        return True


def holds_no_trees(name: str) -> bool:
    """Whether the name is that of a log, an alignment, a script or a hidden file."""
    # RAxML ends its files with the name of the run, which is often that of the alignment.
    return bool(_NEVER_TREES.search(name)) and not _RAXML_TREES.search(name)


def not_text_error(name: str) -> InputError:
    return InputError(
        f"{name} is not text in UTF-8 or UTF-16, so it is not Newick, NEXUS or a table. If it is "
        "a picture, a workbook or a program's own file, such as tskit's, export its content from "
        "that program as text. If it is text, save it as UTF-8."
    )


def is_path(source: str, *, marks: str) -> bool:
    """Whether a string names a file. Text is known by one of `marks`, unless such a file exists."""
    if any(mark in source for mark in marks + "\n\0") or not source.strip():
        return len(source) < 4096 and os.path.exists(source)  # noqa: PTH110 (Path.exists raises)
    return True


def _walk(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from filter(Path.is_file, (Path(folder, name) for name in names))


def _natural_order(name: str) -> str:
    """A key that puts locus2 before locus10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
