"""Finding the trees in a text: Newick lists, the output of ms and SNaQ, tables and NEXUS."""

import re

from ncmviz.errors import InputError
from ncmviz.formats.limits import Limits
from ncmviz.formats.sources import TextFile
from ncmviz.formats.syntax.foreign import foreign_format
from ncmviz.formats.syntax.newick import COMMENT, QUOTED
from ncmviz.formats.syntax.nexus import IS_NEXUS, scan_nexus
from ncmviz.formats.syntax.tables import scan_table
from ncmviz.formats.syntax.tree_file import NO_TREE, TreeFile
from ncmviz.phylo.gene_trees import Window
from ncmviz.progress import Progress, silent

_TO_LINE_END = rf"""(?:[^;'"\[\n]++|{COMMENT}|{QUOTED}|[^;\n])*+"""
_TREE = re.compile(
    rf"\s*+((?!#)[^\n()\[;]*+)((?:{COMMENT}[\s=]*+)*+)(\({_TO_LINE_END})(;?)",
)
_PLAIN_LINES = re.compile(r"""\s*+((?:\([^;'"\[\n]*+;\n){2,2048}+)""")
"""Trees that have a line each and nothing else, as most do, which are taken many at a time."""
_NEXT_LINE = re.compile(rf"\n{_TO_LINE_END}")
_ROOT_ON_NEXT_LINE = re.compile(r"\s*+[^\s(),;]*+\s*+(?=;)")
_INERT = re.compile(f"{COMMENT}|{QUOTED}")
_OTHER = re.compile(rf"\s*+(?:(?:{COMMENT}[\s=]*+)++|#[^\n]*+|([^\n]*+))")
# What a tree has and a sentence with brackets has not.
_TREE_LIKE = re.compile(r"\(\(|,\(|\)\)|\)[,:]\S|,[^,()]*+\)[^\s,();]*+;")
# As a Chinese or Japanese keyboard types a tree: with full-width brackets, commas and semicolons.
_WIDE_TREE = re.compile(r"\uff08\uff08|\uff09\uff09|[,\uff0c][^,\uff0c\uff09\n]*+\uff09[;\uff1b]")
_EARLY_TREE = re.compile(
    rf"(?:\s*+(?:#[^\n]*+|{COMMENT}))*+(?:\s*+[^\n]*+){{0,5}}?\s*+"
    rf"(?:[^\n(\t]*+\t|[^\s(\[]*+[ =]*+)(?:{COMMENT}\s*+)*+\((?:[\s'\"]|[^\s,()]*+ *+[,(])"
)
_EARLY_CELL = re.compile(r'#topo1 \(|(?:[^\n]*+\n){1,50}?[^\n(]*[\t,;]"?\([^\s,()]*+[,(]')
_GAP = re.compile(rf"(?:(.*?)[\t ,:]++)??(?:{NO_TREE.pattern})[;\s]*+", re.IGNORECASE)
_COORDINATE = r"(\d{1,15}(?:\.\d{1,20})?)"
# tskit's t0^9900, then chr1:0-9900 and the columns of a BED file.
_WINDOW = re.compile(rf"(?:t|(\S+?)[:\t]){_COORDINATE}(?:[-^\t]|\.\.){_COORDINATE}")
_CHECK_EVERY = 50_000
"""Characters between two reports of progress."""


class NoGeneTreesError(InputError):
    """The input holds no gene trees, though it may hold networks or a taxon map."""


def scan(source: TextFile, limits: Limits, progress: Progress = silent) -> TreeFile:
    """Find the trees of a file without parsing them.

    >>> from ncmviz.formats.limits import ON_DISK
    >>> file = scan(TextFile("", "My trees\\ngene1\\t((A,B),C);\\n(A,\\n(B,C))"), ON_DISK)
    >>> file.names, file.newick(0), file.prose
    (['gene1', ''], '((A,B),C)', ['My trees'])
    """
    file = TreeFile(source.name, source.text)
    if not ("(" in file.text or "\uff08" in file.text) or foreign_format(file.text):
        return file
    if IS_NEXUS.match(file.text):
        file.is_nexus = True
        scan_nexus(file, limits, progress)
    elif file.text.startswith("(") or not scan_table(file, limits, progress):
        _scan_lines(file, limits, progress)
    if file and not any(file.windows) and _WINDOW.fullmatch(file.names[0]):
        _read_windows(file)
    return file


def begins_as_trees(text: str) -> bool:
    """Whether a tree comes early, as it does not in a log or in notes that merely quote one."""
    return bool(IS_NEXUS.match(text) or _EARLY_TREE.match(text) or _EARLY_CELL.match(text))


def no_trees_error(source: TextFile) -> NoGeneTreesError:
    name = source.name or "The text"
    if what := foreign_format(source.text, treeless=True):
        return NoGeneTreesError(f"{name} {what}")
    cause = "holds no tree" if source.text.strip() else "is empty"
    return NoGeneTreesError(f"{name} {cause}. Give Newick, such as ((A,B),C); or NEXUS.")


def _read_windows(file: TreeFile) -> None:
    """Take coordinates from the names. tskit's trees are one genealogy, weighted by their spans."""
    found = list(map(_WINDOW.fullmatch, file.names))
    file.windows = [w and Window(w[1] or "", int(float(w[2])), int(float(w[3]))) for w in found]
    if all(window and "^" in window[0] for window in found):
        file.pooling = "spans"
        for tree, window in enumerate(filter(None, found)):
            file.marks[tree] += f"[&span={max(float(window[3]) - float(window[2]), 0)}]"


def _scan_lines(file: TreeFile, limits: Limits, progress: Progress) -> None:
    text = file.text
    position = block = next_check = 0
    gaps: dict[int, str] = {}
    while position < len(text):
        if position >= next_check:
            next_check = position + _CHECK_EVERY
            limits.check_trees(len(file) + len(file.prose) + len(gaps))
            progress(position / len(text))
        if plain := _PLAIN_LINES.match(text, position):
            file.add_lines(plain.start(1), plain[1], block)
            position = plain.end()
            continue
        found = _TREE.match(text, position)
        if found and (not found[1] or _is_named_tree(found)):
            start, end = found.span(3)
            if found[1].rstrip().endswith(","):
                raise file.error(
                    "This comma is outside all brackets. Put brackets round the whole tree, or a "
                    "tab between a name and its tree.",
                    found.end(1) - 1,
                    tree=len(file),
                )
            if not found[4]:
                end = _end_of_wrapped_tree(text, start, end, progress)
            file.add(start, end, found[1].strip(" \xa0\t=:,\"'"), found[2], block)
            position = end + 1
            continue
        other = _OTHER.match(text, position)
        assert other  # it can match nothing
        position, line = other.end(), other[1] or ""
        if line.startswith("//"):
            block += 1
            file.pooling = "ms"
        elif len(line) < 200 and (gap := _GAP.fullmatch(line)) and "(" not in line:
            gaps[len(file) + len(gaps)] = gap[1] or ""
        elif _TREE_LIKE.search(line):
            raise file.error(
                "This looks like a tree, but a tree starts with '(', after its name if it has one.",
                other.start(1),
                tree=len(file),
            )
        elif _WIDE_TREE.search(line):
            advice = "This tree has full-width brackets. Type it with a Latin keyboard."
            raise file.error(advice, other.start(1), tree=len(file))
        elif line.strip(" \t,;\"'\x1a"):
            file.prose.append(line.strip()[:80])
    if gaps:
        _number_around(file, gaps)


def _number_around(file: TreeFile, gaps: dict[int, str]) -> None:
    """Let the lines that have no tree keep their numbers, as windows must."""
    names = iter(file.names)
    rows = range(len(file) + len(gaps))
    file.rows = [(gaps[row] if row in gaps else next(names)) or str(row + 1) for row in rows]
    file.names = [file.rows[row] for row in rows if row not in gaps]


def _is_named_tree(found: re.Match[str]) -> bool:
    """Tell `gene1 (A,B,C);` from the title `Gene trees (rooted, 2020)`."""
    return found[1].endswith(("\t", "=", "= ")) or bool(_TREE_LIKE.search(found[3] + found[4]))


def _end_of_wrapped_tree(text: str, start: int, end: int, progress: Progress) -> int:
    """A tree with no semicolon on its first line ends at one, or where its brackets balance."""
    depth = lines = 0
    while True:
        line = _INERT.sub("", text[start:end])
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            rest = _ROOT_ON_NEXT_LINE.match(text, end)
            return rest.end() if rest else end
        following = _NEXT_LINE.match(text, end)
        if not following:
            return end
        start, end = following.span()
        lines += 1
        if lines % 8192 == 0:
            progress(end / len(text))
