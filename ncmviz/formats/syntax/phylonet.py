"""The choice of trees, loci, network and taxon map in a PhyloNet command."""

import re

from ncmviz.formats.limits import Limits
from ncmviz.formats.syntax.newick import unquote
from ncmviz.formats.syntax.tree_file import PhyloNetCommand, TreeFile

_ARGUMENTS = re.compile(r"([^(]*+)\(([^()]*+)\)")
_ITEM = re.compile(r"\{([^{}]*+)\}|([^,{}]++)|([{}])")
_TAXON_MAP = re.compile(r"-(?:a|tm)\s*+<([^<>]*+)>", re.IGNORECASE)


def read_command(command: str, offset: int, file: TreeFile, limits: Limits) -> PhyloNetCommand:
    """Read a command such as `CalGTProb net (g1, {g2-g9}) -a <A:a1,a2; B:b1>`."""
    arguments = _ARGUMENTS.match(command)
    if not arguments:
        raise file.error("The PhyloNet command's list of gene trees needs a closing ')'.", offset)
    number = {name: tree for tree, name in enumerate(file.names)}
    given_map = _TAXON_MAP.search(command)
    named = [number[word] for word in arguments[1].split()[1:] if word in number]
    result = PhyloNetCommand(None, named[0] if named else None, given_map[1] if given_map else None)
    result.is_rooted = not re.match(r"\s*+\w*_UR\b", command, re.IGNORECASE)
    if arguments[2].strip().lower() == "all" and "all" not in number:
        return result
    if len(number) < len(file):
        repeated = next(name for tree, name in enumerate(file.names) if number[name] != tree)
        raise file.error(
            f"Two trees are named {repeated!r}, so the PhyloNet command is ambiguous. Rename one.",
            file.starts[number[repeated]],
        )
    total = 0

    def trees(item: str) -> range:
        nonlocal total
        item = unquote(item.strip())
        ends = [(item, item)]
        ends += [
            (item[:i].strip(), item[i + 1 :].strip()) for i, c in enumerate(item[:200]) if c == "-"
        ]
        for first, last in ends:
            if first in number and last in number and number[first] <= number[last]:
                total += number[last] - number[first] + 1
                limits.check_trees(total)
                return range(number[first], number[last] + 1)
        raise file.error(
            f"The PhyloNet command lists {item[:80]!r}, which is neither a tree of this file "
            "nor a range of them in the file's order.",
            offset,
        )

    result.loci = []
    for group, single, stray in _ITEM.findall(arguments[2]):
        if stray:
            raise file.error("The braces in the PhyloNet command do not pair up.", offset)
        if group:
            result.loci.append([tree for item in group.split(",") for tree in trees(item)])
        elif single.strip():
            result.loci.extend([tree] for tree in trees(single))
    return result
