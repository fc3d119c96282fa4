"""Finding the trees, networks and PhyloNet command of a NEXUS file."""

import re

from ncmviz.formats.limits import Limits
from ncmviz.formats.syntax.newick import COMMENT, QUOTED, unquote
from ncmviz.formats.syntax.phylonet import read_command
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.progress import Progress

IS_NEXUS = re.compile(
    r"(?:[^\n(]*+\n){0,20}?\s*+(#NEXUS|(?=begin\s+(trees|networks|taxa)\s*;))", re.IGNORECASE
)
_TREE_FORM = "NEXUS writes a tree as: Tree name = ((A,B),C);"
_GAP = rf"(?:\s++|{COMMENT})*+"
_REST = rf"""(?:[^;'"\[]++|{COMMENT}|{QUOTED}|[^;])*+"""
_COMMAND = re.compile(rf"(?:\s++|{COMMENT}|#[^\n]*+)*+(\w*+)({_REST})(?:;|\Z)")
_TREE_HEAD = re.compile(rf"{_GAP}\*?\s*+({QUOTED}|[^\s=\[(]*+)({_GAP}=?{_GAP})(?=\()")
_WORDS = re.compile(rf"{COMMENT}|({QUOTED}|[^\s,\[]++)")
_COMMENTS = re.compile(COMMENT)
# A taxon map, <A:a1; B:b1>, has semicolons that end no command.
_PHYLONET_COMMAND = re.compile(rf"(?:[^;<\[]++|{COMMENT}|<[^<>]*+>|[^;])*+")


def scan_nexus(file: TreeFile, limits: Limits, progress: Progress) -> None:
    text = file.text
    header = IS_NEXUS.match(text)
    position = header.end() if header else 0
    block, block_name, steps = 0, "", 0
    taxa: dict[str, str] = {}
    commands: list[tuple[int, str]] = []
    while position < len(text) and (command := _COMMAND.match(text, position)):
        steps += 1
        if steps % 2048 == 0:
            limits.check_trees(len(file))
            progress(position / len(text))
        keyword, position = command[1].lower(), command.end()
        if keyword in ("tree", "utree", "network") and block_name != "phylonet":
            head = _TREE_HEAD.match(text, *command.span(2))
            if not head:
                raise file.error(_TREE_FORM, command.start(1), tree=len(file))
            marks = head[2] if "[" in head[2] else ""
            marks += "[&U]" if keyword == "utree" else ""
            file.add(head.end(), command.end(2), unquote(head[1]), marks, block)
        elif keyword == "begin":
            block, block_name = block + 1, "".join(_words(command[2])).lower()
            file.translations[block] = taxa
            if block_name == "networks":
                file.network_blocks.add(block)
        elif keyword in ("end", "endblock"):
            block_name = ""
        elif keyword == "taxlabels":
            labels = _words(command[2])
            taxa = {str(n): label for n, label in enumerate(labels, 1)}
            taxa |= {label: label for label in labels}
        elif keyword == "translate":
            words = _words(command[2])
            if len(words) % 2 or "" in words:
                raise file.error(
                    "TRANSLATE takes pairs of a key and a name. Quote names that have spaces.",
                    command.start(1),
                )
            file.translations[block] = dict(zip(words[::2], words[1::2], strict=True))
        elif block_name == "phylonet":
            whole = _PHYLONET_COMMAND.match(text, command.start(1))
            assert whole  # it can match nothing
            commands.append((whole.start(), _COMMENTS.sub(" ", whole[0])))
            position = whole.end() + 1
        elif block_name in ("trees", "networks", "") and "(" in _COMMENTS.sub("", command[2]):
            raise file.error(_TREE_FORM, command.start(1), tree=len(file))
    for offset, words_of_command in commands:
        if "(" in words_of_command:
            file.command = read_command(words_of_command, offset, file, limits)
            break


def _words(text: str) -> list[str]:
    return [unquote(word) for word in _WORDS.findall(text) if word]
