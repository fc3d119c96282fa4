"""From a parsed tree to a network, in each program's way of writing a reticulation."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from ncmviz.formats.syntax.newick import THETA, NewickError, Node
from ncmviz.formats.syntax.roles import BPP_HYBRID
from ncmviz.phylo.draft import Draft, Link
from ncmviz.phylo.network import Network
from ncmviz.text import listed

_NOTED_GAMMA = re.compile(
    r"[&,]\s*+(?:gamma|phi)\s*+=\s*+([-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)", re.IGNORECASE
)
_ROUNDING = 0.011
"""How far from 1 two γ may sum, because programs print them rounded."""


def build_network(
    root: Node, translation: Mapping[str, str], notes: list[str], *, dissolve_parallel: bool = False
) -> Network:
    """The network that a tree spells. Whatever had to be interpreted is added to `notes`."""
    nodes = list(root.preorder())
    _tag_hybrid_lambda(nodes)
    _tag_shared_labels(nodes, notes)
    draft = Draft()
    uses: dict[str, list[Node]] = {}
    links: dict[Node, Link] = {}
    for node in nodes:
        if node.tag:
            uses.setdefault(node.tag, []).append(node)
        elif not node.children:
            draft.names[node] = translation.get(node.label, node.label)
        for child in node.children:
            length = child.number(0)
            length = None if length is None or math.isnan(length) else length
            links[child] = draft.add(node.tag or node, child.tag or child, length=length)
    for tag, both in uses.items():
        if name := _hybrid_leaf(tag, both):
            draft.names[tag] = translation.get(name, name)
        for node, gamma in zip(both, _gammas(tag, both), strict=True):
            links[node].gamma = gamma
    if any(THETA.search(node.comments) for node in nodes):
        notes.append("Ignored the numbers after #, which are population sizes.")
    if negative := [f"{link.length:g}" for link in draft.links if (link.length or 0) < 0]:
        notes.append(
            f"A length cannot be negative ({listed(negative, most=3)}). NCM and MDC ignore lengths."
        )
    return Network.from_draft(draft, dissolve_parallel=dissolve_parallel)


def _tag_hybrid_lambda(nodes: list[Node]) -> None:
    """hybrid-Lambda writes `h1#0.7` at both uses, where 0.7 is the γ of the first."""
    first_tags: dict[str, str] = {}
    for node in nodes:
        if node.label and THETA.fullmatch(node.tag):
            if first_tags.get(node.label) != node.tag:
                node.comments += f"[&gamma={node.tag[1:]}]"
            first_tags.setdefault(node.label, node.tag)
            node.label, node.tag = "", f"#{node.label}"


def _tag_shared_labels(nodes: list[Node], notes: list[str]) -> None:
    """BPP writes a reticulation as a leaf and an inner node of one name."""
    # A number is a support, even where a species is called by one.
    named = [n for n in nodes if n.label and not n.tag and not n.label.replace(".", "").isdigit()]
    inner = {node.label: node for node in named if node.children}
    uses = Counter(node.label for node in named)
    hybrids, species = [], []
    for leaf in named:
        if leaf.children or not (twin := inner.get(leaf.label)):
            continue
        is_marked = len(twin.children) == 1 or BPP_HYBRID.search(leaf.comments + twin.comments)
        if uses[leaf.label] == 2 and is_marked and twin.children != [leaf]:
            hybrids.append(leaf.label)
            leaf.tag = twin.tag = f"#{leaf.label}"
            leaf.label = twin.label = ""
        else:
            species.append(leaf.label)
    if hybrids:
        notes.append(f"Read as reticulations, being both leaf and inner node: {listed(hybrids)}.")
    if species:
        notes.append(
            f"Read as species, though inner nodes have the same names: {listed(species)}. Write a "
            "reticulation with #, as in ((A,(B)#H1),(#H1,C));"
        )


def _hybrid_leaf(tag: str, nodes: list[Node]) -> str | None:
    """Check the uses of a tag, and return the species if it marks a leaf, as in B#H1."""
    offset = nodes[-1].offset
    if len(nodes) != 2:
        times = "once" if len(nodes) == 1 else f"{len(nodes)} times"
        raise NewickError(
            f"{tag} is used {times}; a reticulation is written exactly twice, once below each "
            f"parent, as in ((A,(B){tag}),({tag},C));",
            offset,
        )
    if any(inner.tag == tag for node in nodes for inner in node.preorder() if inner is not node):
        raise NewickError(f"{tag} lies below itself, and a network can have no cycle.", offset)
    if all(node.children for node in nodes):
        raise NewickError(f"Only one of the two uses of {tag} may list its children.", offset)
    if any(node.children for node in nodes):
        return None
    names = {node.label for node in nodes} - {""}
    if len(names) != 1:
        raise NewickError(f"{tag} needs one species or subtree below it, as in (B){tag}.", offset)
    return names.pop()


def _gammas(tag: str, nodes: list[Node]) -> list[float | None]:
    gammas = []
    for node in nodes:
        noted = _NOTED_GAMMA.search(node.comments)
        gamma = float(noted[1]) if noted else node.number(2)
        if gamma is not None and not 0 <= gamma <= 1:
            raise NewickError(f"The γ of {tag} must lie in 0–1, not {gamma:g}.", node.offset)
        gammas.append(gamma)
    first, second = gammas
    if first is None or second is None or math.isclose(first + second, 1):
        return gammas
    if abs(first + second - 1) > _ROUNDING:
        raise NewickError(
            f"The two γ of {tag} must sum to 1, not {first:g} + {second:g}. Give just one of them.",
            nodes[1].offset,
        )
    return [first / (first + second), None]
