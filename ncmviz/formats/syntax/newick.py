"""The grammar of one Newick or extended Newick tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ncmviz.errors import InputError

MAX_NESTING = 250
MAX_NODES = 20_000

COMMENT = r"\[[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+\]"
QUOTED = r"""(?:'[^'\n]*+')++|"[^"\n]*+\""""
# A line break inside a word is a tree wrapped at a fixed width.
_WORD = r"""[^\s()\[\],;:'"]++(?:\n[^\s()\[\],;:'"]++)*+"""
_TOKEN = re.compile(rf"(?P<comment>{COMMENT})|(?P<quoted>{QUOTED})|(?P<word>{_WORD})|\S")
_TAGGED = re.compile(r"([^#]*+)#?(#.*)")
THETA = re.compile(r"#\d*+\.\d++(?:[eE][-+]?\d++)?")
"""A population size, as BPP writes it after a node."""


class NewickError(InputError):
    """A fault at `offset` in the text of a tree. Readers turn that into a line and a column."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(eq=False, slots=True)
class Node:
    """A node as it was written."""

    offset: int
    children: list[Node] = field(default_factory=list)
    label: str = ""
    tag: str = ""
    """The mark of a reticulation, such as #H1."""
    numbers: list[float | None] = field(default_factory=list)
    """What follows each colon: length, support and γ."""
    comments: str = ""

    def number(self, position: int) -> float | None:
        return self.numbers[position] if position < len(self.numbers) else None

    def preorder(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


def unquote(word: str) -> str:
    if word.startswith("'"):
        return word[1:-1].replace("''", "'")
    return word[1:-1] if word.startswith('"') else word


def parse_newick(text: str) -> Node:
    """The root of a tree whose text has no closing semicolon.

    >>> [node.label or node.tag for node in parse_newick("((A:1,#H1)95,'B c')").preorder()]
    ['', '95', 'A', '#H1', 'B c']
    """
    node = Node(0)
    ancestors: list[Node] = []
    count = 1
    for token in _TOKEN.finditer(text):
        word, offset = token[0], token.start()
        if token.lastgroup == "comment" or (word[0] == "#" and THETA.fullmatch(word)):
            node.comments += word
        elif token.lastgroup:
            _annotate(node, word, offset)
        elif word == ":" and len(node.numbers) < 3:
            node.numbers.append(None)
        elif word == "(" and not (node.children or node.label or node.tag or node.numbers):
            if len(ancestors) == MAX_NESTING:
                raise NewickError(
                    f"Brackets may be nested at most {MAX_NESTING} deep. Keep fewer taxa.", offset
                )
            ancestors.append(node)
        elif word in ",)" and ancestors:
            if not (node.children or node.label or node.tag):
                raise NewickError(f"A name is missing before {word!r}.", offset)
            ancestors[-1].children.append(node)
            if word == ")":
                node = ancestors.pop()
        else:
            raise NewickError(_unexpected(word), offset)
        if word in ("(", ","):
            node = Node(token.end())
            count += 1
            if count > MAX_NODES:
                raise NewickError(
                    f"A tree may have at most {MAX_NODES:,} nodes. Keep fewer taxa or individuals.",
                    offset,
                )
    if ancestors:
        raise NewickError(
            f"The tree ends with {len(ancestors)} '(' still open. Close each with ')'.",
            len(text.rstrip()),
        )
    return node


def _annotate(node: Node, word: str, offset: int) -> None:
    word = word.replace("\n", "")
    if node.numbers and node.numbers[-1] is None:
        try:
            node.numbers[-1] = float(word)
        except ValueError:
            raise NewickError(f"A number must follow ':', not {word[:40]!r}.", offset) from None
        return
    tagged = _TAGGED.fullmatch(word) if "#" in word and word[0] not in "'\"" else None
    label, tag = tagged.groups() if tagged else (unquote(word), "")
    if node.numbers or node.tag or (label and node.label):
        raise NewickError(
            f"A comma is missing before {word[:40]!r}, or a name with spaces needs quotes.", offset
        )
    node.label, node.tag = node.label or label, tag


def _unexpected(mark: str) -> str:
    return {
        "(": "A comma, or the semicolon that ends a tree, is missing before '('.",
        ")": "This ')' closes no '('.",
        ",": "This comma is outside all brackets: a '(' is missing, or a ')' came too early.",
        ":": "At most three numbers may follow a node, as in A:length:support:γ.",
        "[": "This comment is not closed with ']'.",
        "]": "This ']' closes no comment.",
        ";": "A semicolon cannot stand inside a tree.",
    }.get(mark, "This quote is not closed. Write a name such as O'Hara as 'O''Hara'.")
