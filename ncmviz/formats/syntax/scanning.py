"""Finding the trees in a text: Newick lists, the output of ms and SNaQ, and NEXUS."""

import re

from ncmviz.formats.gene_trees.errors import NoGeneTreesError
from ncmviz.formats.limits import Limits
from ncmviz.formats.sources import TextFile
from ncmviz.formats.syntax.newick import COMMENT, QUOTED
from ncmviz.formats.syntax.nexus import IS_NEXUS, scan_nexus
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.progress import Progress, silent

_TO_LINE_END = rf"""(?:[^;'"\[\n]++|{COMMENT}|{QUOTED}|[^;\n])*+"""
_TREE = re.compile(
    rf"\s*+((?!#)[^\n()\[;]*+)((?:{COMMENT}[\s=]*+)*+)(\({_TO_LINE_END})(;?)",
)
_NEXT_LINE = re.compile(rf"\n{_TO_LINE_END}")
_ROOT_ON_NEXT_LINE = re.compile(r"\s*+[^\s(),;]*+\s*+(?=;)")
_INERT = re.compile(f"{COMMENT}|{QUOTED}")
_OTHER = re.compile(rf"\s*+(?:(?:{COMMENT}[\s=]*+)++|#[^\n]*+|([^\n]*+))")
# What a tree has and a sentence with brackets has not.
_TREE_LIKE = re.compile(r"\(\(|,\(|\)\)|\)[,:]\S|,[^,()]*+\)[^\s,();]*+;")
_EARLY_TREE = re.compile(
    rf"(?:\s*+(?:#[^\n]*+|{COMMENT}))*+(?:\s*+[^\n]*+){{0,5}}?\s*+"
    rf"(?:[^\n(\t]*+\t|[^\s(\[]*+[ =]*+)(?:{COMMENT}\s*+)*+\((?:[\s'\"]|[^\s,()]*+ *+[,(])"
)
_ALIGNMENT = re.compile(r"\A\s*+(>|CLUSTAL|\d+[ \t]+\d+\s*\n\S)|^[ \t]*+matrix\b", re.I | re.M)


def scan(source: TextFile, limits: Limits, progress: Progress = silent) -> TreeFile:
    """Find the trees of a file without parsing them.

    >>> from ncmviz.formats.limits import ON_DISK
    >>> file = scan(TextFile("", "My trees\\ngene1\\t((A,B),C);\\n(A,\\n(B,C))"), ON_DISK)
    >>> file.names, file.newick(0), file.prose
    (['gene1', ''], '((A,B),C)', ['My trees'])
    """
    file = TreeFile(source.name, source.text)
    if "(" in file.text:
        scanner = scan_nexus if IS_NEXUS.match(file.text) else _scan_lines
        scanner(file, limits, progress)
    return file


def begins_as_trees(text: str) -> bool:
    """Whether a tree comes early, as it does not in a log or in notes that merely quote one."""
    return bool(IS_NEXUS.match(text) or _EARLY_TREE.match(text))


def no_trees_error(source: TextFile) -> NoGeneTreesError:
    name = source.name or "The text"
    if _ALIGNMENT.search(source.text[:10_000]):
        return NoGeneTreesError(
            f"{name} is an alignment, and gene trees are needed. Estimate a tree for each locus "
            "first, with IQ-TREE or RAxML for example."
        )
    cause = "holds no tree" if source.text.strip() else "is empty"
    return NoGeneTreesError(f"{name} {cause}. Give Newick, such as ((A,B),C); or NEXUS.")


def _scan_lines(file: TreeFile, limits: Limits, progress: Progress) -> None:
    text = file.text
    position = block = steps = 0
    while position < len(text):
        steps += 1
        if steps % 2048 == 0:
            limits.check_trees(len(file) + len(file.prose))
            progress(position / len(text))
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
            file.add(start, end, found[1].strip(" \t=:,\"'"), found[2], block)
            position = end + 1
            continue
        other = _OTHER.match(text, position)
        assert other  # it can match nothing
        position, line = other.end(), other[1] or ""
        if line.startswith("//"):
            block += 1
            file.is_ms = True
        elif _TREE_LIKE.search(line):
            raise file.error(
                "This looks like a tree, but a tree starts with '(', after its name if it has one.",
                other.start(1),
                tree=len(file),
            )
        elif line.strip(" \t,;\"'\x1a"):
            file.prose.append(line.strip()[:80])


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
