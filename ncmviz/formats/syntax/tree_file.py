"""Where the trees of a file are, before any is parsed."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate

from ncmviz.errors import InputError
from ncmviz.formats.syntax.newick import NewickError
from ncmviz.phylo.gene_trees import Window

NO_TREE = re.compile(r"N/?A|None|NaN|null", re.IGNORECASE)
"""What programs write in place of a tree that they could not estimate."""


@dataclass
class PhyloNetCommand:
    """What a command in a PHYLONET block says about the data."""

    loci: list[list[int]] | None = None
    """The trees of each locus, or None for all trees."""
    network: int | None = None
    taxon_map: str | None = None
    is_rooted: bool = False
    """Whether the command takes its gene trees as rooted, as all but a few do."""


@dataclass(eq=False)
class TreeFile:
    """A text and the places of its trees, in columns because there may be millions."""

    name: str
    text: str
    starts: array[int] = field(default_factory=lambda: array("q"))
    ends: array[int] = field(default_factory=lambda: array("q"))
    names: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    """The comments before each tree, such as [&R] and [&W 0.4]."""
    blocks: array[int] = field(default_factory=lambda: array("i"))
    """The number of each tree's NEXUS block or column, or of the `//` lines that precede it."""
    pooling: str = ""
    """It is "ms" or "weights" if each block is a locus, and "spans" if the whole file is one."""
    is_nexus: bool = False
    is_posterior: bool = False
    columns: dict[int, str] = field(default_factory=dict)
    """The titles of a table's columns that hold trees."""
    rows: list[str] = field(default_factory=list)
    """The name of every row, with a tree or without, if rows can lack one."""
    windows: list[Window | None] = field(default_factory=list)
    """Of each tree, or empty."""
    translations: dict[int, dict[str, str]] = field(default_factory=dict)
    """For each NEXUS block, the names that its trees' leaves stand for."""
    network_blocks: set[int] = field(default_factory=set)
    command: PhyloNetCommand = field(default_factory=PhyloNetCommand)
    prose: list[str] = field(default_factory=list)
    """The lines that are neither trees nor comments."""

    def __len__(self) -> int:
        return len(self.starts)

    def add(self, start: int, end: int, name: str, marks: str, block: int) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.names.append(name)
        self.marks.append(marks)
        self.blocks.append(block)

    def add_lines(self, start: int, lines: str, block: int) -> None:
        """Add the unnamed trees of some lines that each end in a semicolon."""
        sizes = [len(line) + 1 for line in lines.split("\n")[:-1]]
        bounds = list(accumulate(sizes, initial=start))
        self.starts.fromlist(bounds[:-1])
        self.ends.fromlist([bound - len(";\n") for bound in bounds[1:]])
        self.names += [""] * len(sizes)
        self.marks += [""] * len(sizes)
        self.blocks.fromlist([block] * len(sizes))

    def newick(self, tree: int) -> str:
        return self.text[self.starts[tree] : self.ends[tree]]

    def error(self, message: str, offset: int, *, tree: int | None = None) -> InputError:
        """An error that names the file, the tree, the line and the column."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        place = [self.name] if self.name else []
        if tree is not None and (self.name or tree or len(self) > 1):
            place.append(f"tree {tree + 1}")
        where = ", ".join([*place, f"line {line}, column {column}"])
        return InputError(f"{where if self.name else where.capitalize()}: {message}")

    @contextmanager
    def located(self, tree: int) -> Iterator[None]:
        """Give the place of this tree to any fault that is found meanwhile."""
        try:
            yield
        except NewickError as error:
            raise self.error(str(error), self.starts[tree] + error.offset, tree=tree) from None
        except InputError as error:
            if not self.name and len(self) == 1:
                raise
            raise self.error(str(error), self.starts[tree], tree=tree) from None
